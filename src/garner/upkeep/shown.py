"""Since when `status` has told this machine's owner of each thing. Only ids are kept."""

from collections.abc import Iterable
from datetime import date

import msgspec

from garner.index.space import Space
from garner.store import disk


def days_shown(space: Space, ids: Iterable[str], day: date) -> dict[str, int]:
    """What has gone is dropped, so that it is new if it comes back."""
    file = space.local / "shown.json"
    try:
        before = msgspec.json.decode(file.read_bytes(), type=dict[str, date])
    except FileNotFoundError, ValueError:
        before = {}
    if (first := {one: min(before.get(one, day), day) for one in ids}) != before:
        disk.write_atomically(str(file), msgspec.json.encode(first))
    return {one: (day - since).days for one, since in first.items()}
