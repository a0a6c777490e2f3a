"""The tools by which a person's own agent does the dream pass."""

from collections.abc import Callable

from garner.brain import Brain


def tools(brain: Brain) -> list[Callable[..., str]]:
    return []
