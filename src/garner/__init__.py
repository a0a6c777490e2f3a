"""Garner: capture everything, cite only what was vetted."""

TYPE_CHECKING = False  # the program starts its scan before `typing` loads
if TYPE_CHECKING:
    from typing import Any

    from garner.brain import Brain as Brain
    from garner.errors import GarnerError as GarnerError
    from garner.recall.results import Answer as Answer
    from garner.recall.results import Filters as Filters
    from garner.recall.results import Hit as Hit
    from garner.recall.results import SearchResult as SearchResult
    from garner.rules.constitution import Actor as Actor
    from garner.rules.constitution import Role as Role
    from garner.upkeep.promotion import Promotion as Promotion

# Loaded on first use, so that a command pays only for what it needs.
_HOMES = {
    "Actor": "rules.constitution",
    "Answer": "recall.results",
    "Brain": "brain",
    "Filters": "recall.results",
    "GarnerError": "errors",
    "Hit": "recall.results",
    "Promotion": "upkeep.promotion",
    "Role": "rules.constitution",
    "SearchResult": "recall.results",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    from importlib import import_module

    if name not in _HOMES:
        raise AttributeError(f"module 'garner' has no attribute {name!r}")
    return getattr(import_module(f"garner.{_HOMES[name]}"), name)
