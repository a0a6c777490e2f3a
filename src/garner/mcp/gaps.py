"""The tools by which agents say what was missing, and whether an answer helped."""

from collections.abc import Callable

from garner.brain import Brain


def tools(brain: Brain) -> list[Callable[..., str]]:
    return []
