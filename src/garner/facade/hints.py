"""Annotations that a program can read, though the facade imports their types only under `if TYPE_CHECKING`.

Those imports are most of Garner, so they are run only when something asks for a method's annotations.
"""

import sys
from collections.abc import Callable
from functools import cache, partial
from types import FunctionType
from typing import Any


def readable[Class: type](cls: Class) -> Class:
    """Make `inspect.signature` and `typing.get_type_hints` work on each method, inherited ones too."""
    for part in cls.__mro__[:-1]:
        for member in vars(part).values():
            method = getattr(member, "__func__", None) or getattr(member, "fget", member)
            if isinstance(method, FunctionType) and method.__annotate__:
                method.__annotate__ = partial(_annotate, method.__annotate__, method.__module__)
    return cls


def _annotate(original: Callable[..., dict[str, Any]], module: str, format: int) -> dict[str, Any]:
    from annotationlib import Format, call_annotate_function

    if format == Format.VALUE:
        _import_types(module)
    return call_annotate_function(original, Format(format))


@cache
def _import_types(name: str) -> None:
    import ast
    import inspect

    module = sys.modules[name]
    for statement in ast.parse(inspect.getsource(module)).body:
        if isinstance(statement, ast.If) and ast.unparse(statement.test) == "TYPE_CHECKING":
            exec(compile(ast.Module(statement.body, []), name, "exec"), vars(module))
