"""Bringing every part of the index up to date, ahead of need."""

from collections.abc import Sequence
from functools import partial

from msgspec import Struct

from garner.errors import ModelError
from garner.index import files, vectors, words
from garner.index.database import as_json, first_load
from garner.index.files import Skipped
from garner.index.space import Space
from garner.progress import StageProgress
from garner.review.explain import describe_problem
from garner.rules.constitution import Actor, Tier
from garner.rules.folders import is_template
from garner.upkeep.reconciled import Reconciled


class Synced(Struct, frozen=True):
    notes: int
    vetted: int
    edits_waiting: int  # vetted notes with new or reworded blocks
    skipped: list[Skipped]
    problems: list[str]  # `path:line: what`; these notes are indexed as far as they can be read
    notice: str | None = None  # why there are no vectors
    conflicts: Reconciled | None = None  # if conflict copies were looked for


def sync(spaces: Sequence[Space], actor: Actor, keyword: bool, progress: StageProgress | None) -> Synced:
    notice = None
    for space in spaces:
        reading = progress and partial(progress, "Reading notes")
        with first_load(space.db, "cursor"):
            space.catch_up(progress=reading)
        if not space.generation:
            from garner.index.first_words import first_build

            with first_build(space) as indexer:
                space.project(reading, indexer)
        space.project(reading)
        words.catch_up(space, tuple(Tier))
        if not keyword:
            try:
                vectors.fill(space, progress and partial(progress, "Making vectors"))
            except ModelError as error:
                notice = f"Search is keyword-only for now. {error}"
    counts = [_counts(space, actor) for space in spaces]
    notes, vetted, edits_waiting = map(sum, zip(*counts, strict=True))
    skipped = [file for space in spaces for file in files.skipped(space.db)]
    return Synced(notes, vetted, edits_waiting, skipped, [line for space in spaces for line in problems(space)], notice)


def problems(space: Space) -> list[str]:
    return [describe_problem(path, problem) for path, problem in files.problems(space.db) if not is_template(path)]


def _counts(space: Space, actor: Actor) -> tuple[int, int, int]:
    counts: tuple[int, int, int] = space.db.execute(
        "SELECT (SELECT count(*) FROM files WHERE skipped IS NULL), count(*), count(nullif(waiting, 0)) "
        "FROM documents JOIN files USING (path) WHERE tier IN (SELECT value FROM json_each(?))",
        (as_json(actor.citable_tiers),),
    ).fetchone()
    return counts
