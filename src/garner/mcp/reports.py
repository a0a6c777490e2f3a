"""The tool by which an agent has a report rendered."""

from collections.abc import Callable

from garner.brain import Brain


def tools(brain: Brain) -> list[Callable[..., str]]:
    return []
