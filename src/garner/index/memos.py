"""Small notes on how a space is used, which are no part of its history. They hold ids and dates, never text."""

from contextlib import suppress

from garner.index.space import Space


def read(space: Space, name: str) -> bytes:
    """Empty if there is none."""
    if common := space.store.common:
        return common.memo(name) or b""
    try:
        return (space.local / name).read_bytes()
    except OSError:
        return b""


def write(space: Space, name: str, data: bytes) -> None:
    """No command fails for want of one, or waits for the disk: a torn one reads as none."""
    if common := space.store.common:
        common.put_memo(name, data)
        return
    with suppress(OSError):
        (space.local / name).parent.mkdir(exist_ok=True)
        (space.local / name).write_bytes(data)
