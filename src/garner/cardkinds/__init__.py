"""The kinds of card, a module for each family. A module that is added here is found by itself.

Each has `effects(library)`, which gives the `review.deciding.Effect` of each of its kinds. It may also have
`raise_cards(library)`, which runs before cards are shown or decided: it keeps its own rows in `review.cards`
equal to their causes, and must cost next to nothing when nothing has changed.
"""

import pkgutil
from functools import cache
from importlib import import_module
from types import ModuleType

from garner.knowledge.library import Library
from garner.review.deciding import Effect


@cache
def _families() -> list[ModuleType]:
    names = (module.name for module in pkgutil.iter_modules(__path__))
    return [import_module(f"{__name__}.{name}") for name in names if not name.startswith("_")]


def raise_all(library: Library) -> None:
    for family in _families():
        if hasattr(family, "raise_cards"):
            family.raise_cards(library)


def all_effects(library: Library) -> dict[str, Effect]:
    return {kind: effect for family in _families() for kind, effect in family.effects(library).items()}
