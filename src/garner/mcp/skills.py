"""The tool by which agents list, load and propose skills."""

from collections.abc import Callable

from garner.brain import Brain


def tools(brain: Brain) -> list[Callable[..., str]]:
    return []
