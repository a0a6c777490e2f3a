"""Holding notes against the real machine. Callers refresh the space first."""

from garner.index.space import Space


def passing(space: Space, path: str, line: int) -> bool:
    """Whether the block on this line has checks of its own for this machine, and all of them pass now.

    A URL or a command isn't run for this: its last result counts.
    """
    from garner.upkeep.checks.running import State, states_at

    return states_at(space, path, line) == {State.PASSED}
