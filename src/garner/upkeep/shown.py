"""Since when `status` has told the owner of each thing. Only ids are kept."""

from collections.abc import Iterable
from datetime import date

import msgspec

from garner.index import memos
from garner.index.space import Space

_MEMO = "shown.json"


def days_shown(space: Space, ids: Iterable[str], day: date) -> dict[str, int]:
    """What has gone is dropped, so that it is new if it comes back."""
    try:
        before = msgspec.json.decode(memos.read(space, _MEMO), type=dict[str, date])
    except ValueError:
        before = {}
    if (first := {one: min(before.get(one, day), day) for one in ids}) != before:
        memos.write(space, _MEMO, msgspec.json.encode(first))
    return {one: (day - since).days for one, since in first.items()}
