"""A method's own signature, as types that JSON can carry."""

import functools
import inspect
import operator
import os
from collections.abc import Callable, Iterable, Sequence
from datetime import date
from typing import Any, Union, get_args, get_origin, get_type_hints

import msgspec

_IN_PROCESS_ONLY = ("self", "progress")


def arguments_type(method: Callable[..., object]) -> type[msgspec.Struct]:
    hints = get_type_hints(method)
    fields = [
        (name, _carried(hints[name]), msgspec.NODEFAULT if given.default is given.empty else given.default)
        for name, given in inspect.signature(method).parameters.items()
        if name not in _IN_PROCESS_ONLY
    ]
    name = f"{method.__name__.title().replace('_', '')}Arguments"
    return msgspec.defstruct(name, fields, kw_only=True, forbid_unknown_fields=True)


def result_types(method: Callable[..., object]) -> list[Any]:
    result = get_type_hints(method)["return"]
    return list(get_args(result)) if sum(map(_is_struct, _members(result))) > 1 else [result]


def _carried(hint: Any) -> Any:
    """Where a path or a date may be given as text, it must be. Any iterable is a list."""
    if len(members := _members(hint)) > 1:
        spelt = (date, os.PathLike) if str in members else ()
        return functools.reduce(
            operator.or_, (_carried(one) for one in members if (get_origin(one) or one) not in spelt)
        )
    if get_origin(hint) in (Iterable, Sequence):
        return list.__class_getitem__(_carried(get_args(hint)[0]))
    return _strict(hint) if _is_struct(hint) else hint


@functools.cache
def _strict(struct: type[msgspec.Struct]) -> type[msgspec.Struct]:
    """For a struct of options, where a misspelt one would otherwise be ignored. A result is handed back as it came."""
    fields = msgspec.structs.fields(struct)
    if any(field.required for field in fields):
        return struct
    carried = [(field.name, _carried(field.type), field.default) for field in fields]
    return msgspec.defstruct(f"Given{struct.__name__}", carried, bases=(struct,), forbid_unknown_fields=True)


def _members(hint: Any) -> tuple[Any, ...]:
    return get_args(hint) if get_origin(hint) is Union else (hint,)


def _is_struct(hint: Any) -> bool:
    return isinstance(hint, msgspec.StructMeta)
