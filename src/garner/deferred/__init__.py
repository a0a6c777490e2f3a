"""Loading click and msgspec without the modules that they import and a brief command hardly uses.

Those would take a sixth of a search. The two get stand-ins, which load the real module if it is used after all.
No later import sees a stand-in. This rests on what the libraries import, which `test_deferred.py` checks.
"""

import sys
from importlib import import_module
from types import ModuleType

from garner.deferred import annotations

_LIBRARIES = ("msgspec", "click")


def load_libraries() -> None:
    stand_ins = {name: module for name, module in _stand_ins().items() if name not in sys.modules}
    sys.modules.update(stand_ins)  # type: ignore[arg-type]
    try:
        for library in _LIBRARIES:
            import_module(library)
    finally:
        for name, module in stand_ins.items():
            if sys.modules.get(name) is module:
                sys.modules.pop(name, None)
    if annotations.NAME in stand_ins:
        annotations.withdraw()


def _stand_ins() -> dict[str, ModuleType | None]:
    answers: dict[str, dict[str, object]] = {
        "gettext": {"gettext": str, "ngettext": _english_plural},  # nothing else in Garner is translated
        "inspect": {"cleandoc": _cleandoc},  # click calls it for each option
        "textwrap": {},
        "msgspec.inspect": {},
        "msgspec.toml": {},
        "msgspec.yaml": {},
    }
    if sys.version_info[:2] == (3, 14):  # what `typing` asks of it may change with each release
        answers[annotations.NAME] = annotations.answers()
    # msgspec does without `typing_extensions`, which is of no use to our types.
    return {"typing_extensions": None, **{name: _StandIn(name, known) for name, known in answers.items()}}


class _StandIn(ModuleType):
    def __init__(self, name: str, known: dict[str, object]) -> None:
        super().__init__(name)
        vars(self).update(known)

    def __getattr__(self, attribute: str) -> object:
        if attribute == "__path__":  # `from x import y` asks whether it is a package
            raise AttributeError(attribute)
        if sys.modules.get(self.__name__) is self:
            del sys.modules[self.__name__]
        return getattr(import_module(self.__name__), attribute)


def _english_plural(one: str, several: str, count: int) -> str:
    return one if count == 1 else several


def _cleandoc(text: str) -> str:
    if text.isprintable() and not text.startswith(" "):
        return text  # one line, with nothing to clean
    import inspect

    return inspect.cleandoc(text)
