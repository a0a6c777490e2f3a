"""The tool by which an agent offers a rewrite of a note."""

from collections.abc import Callable

from garner.brain import Brain


def tools(brain: Brain) -> list[Callable[..., str]]:
    return []
