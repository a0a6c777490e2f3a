"""What a brief command needs of `annotationlib`, which with `ast` would take a twentieth of a search.

msgspec reads each struct's annotations through it, and `typing` compiles a forward reference for each of click's,
which only a type checker reads. Anything but those plain cases goes to the real module.
"""

import sys
from collections.abc import Callable
from importlib import import_module
from types import SimpleNamespace

NAME = "annotationlib"

_Annotations = dict[str, object]
_FORMAT = SimpleNamespace(VALUE=1, VALUE_WITH_FAKE_GLOBALS=2, FORWARDREF=3, STRING=4)  # as PEP 749 fixes them


def answers() -> dict[str, object]:
    return {
        "Format": _FORMAT,
        "ForwardRef": _ForwardRef,
        "call_annotate_function": _call_annotate_function,
        "get_annotations": _get_annotations,
    }


def withdraw() -> None:
    """`typing` holds on to the stand-in. It gets the real module once another library asks it for `ForwardRef`."""
    held = vars(sys.modules["typing"])
    if held.get("ForwardRef") is _ForwardRef:
        del held["ForwardRef"]
    look_up = held["__getattr__"]

    def look_up_for_real(attribute: str) -> object:
        if attribute == "ForwardRef":
            held["_lazy_annotationlib"] = import_module(NAME)
        return look_up(attribute)

    held["__getattr__"] = look_up_for_real


def _real(attribute: str) -> Callable[..., _Annotations]:
    if _is_standing_in():
        del sys.modules[NAME]
    found: Callable[..., _Annotations] = getattr(import_module(NAME), attribute)
    return found


def _is_standing_in() -> bool:
    """True only while the libraries load."""
    return getattr(sys.modules.get(NAME), "__dict__", {}).get("ForwardRef") is _ForwardRef


def _call_annotate_function(annotate: Callable[[int], _Annotations], format: int, **options: object) -> _Annotations:
    if format == _FORMAT.FORWARDREF:
        try:
            return annotate(_FORMAT.VALUE)
        except Exception:  # such as a name that is imported only for type checkers
            pass
    return _real("call_annotate_function")(annotate, format, **options)


def _get_annotations(owner: object, **options: object) -> _Annotations:
    if isinstance(owner, type) and not options:
        return dict(getattr(owner, "__annotations__", {}))
    return _real("get_annotations")(owner, **options)


class _LikeTheReal(type):
    def __call__(cls, *arguments: object, **options: object) -> object:
        return super().__call__() if _is_standing_in() else _real("ForwardRef")(*arguments, **options)

    def __instancecheck__(cls, value: object) -> bool:
        """There is no real one until its module is loaded."""
        return NAME in sys.modules and not _is_standing_in() and isinstance(value, sys.modules[NAME].ForwardRef)


class _ForwardRef(metaclass=_LikeTheReal):
    __forward_code__ = None
