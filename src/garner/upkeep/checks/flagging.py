"""Marking cited text whose check failed when it last ran. It runs no check, and tells nothing but the lines."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

import msgspec
from msgspec import Struct

from garner.index import database
from garner.rules.receipt import Hit
from garner.upkeep.checks import local

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.recall.read import Reading

_KEY = "checks/failing"


class _Located(Struct, array_like=True):
    generation: int
    digests: list[str]
    lines: dict[str, list[tuple[int, int]]]


def flag(space: Space, citations: Iterable[Hit | Reading]) -> None:
    """In place: the citations were just made, and lie deep inside results of several shapes."""
    failing = _failing_lines(space)
    for cited in citations:
        if cited.space == space.name and cited.path in failing:
            shown = [cited.lines] if isinstance(cited, Hit) else [part.lines for part in cited.parts]
            shared = {(max(a, c), min(b, d)) for a, b in failing[cited.path] for c, d in shown if a <= d and c <= b}
            msgspec.structs.force_setattr(cited, "failing", tuple(sorted(shared)))


def _failing_lines(space: Space) -> dict[str, list[tuple[int, int]]]:
    """Found again whenever a note changes, so that the mark follows its text through edits and renames."""
    now = _Located(space.generation, local.failing(space), {})
    if stored := database.get(space.db, _KEY):
        kept = msgspec.msgpack.decode(stored, type=_Located)
        if (kept.generation, kept.digests) == (now.generation, now.digests):
            return kept.lines
    from garner.upkeep.checks.attached import attached

    for one in attached(space):
        if one.vetted and one.written.check.digest in now.digests:
            now.lines.setdefault(one.path, []).append(one.covers)
    with space.writing():
        database.put(space.db, _KEY, msgspec.msgpack.encode(now))
    return now.lines
