"""Taking what a team forgot out of one person's questions, and out of the records that were copied from those."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any

import msgspec

from garner.index.forgotten import Forgotten, strings_in
from garner.learning.digest.suggestions import Acknowledgement
from garner.learning.feedback import Feedback
from garner.learning.gaps.records import Closure, Miss, Triage
from garner.rules.constitution import Action, Actor
from garner.store.change import Change, commit
from garner.store.postgres.store import PostgresStore

_REMARKS = (Triage.kind, Closure.kind, Acknowledgement.kind)  # each names a gap by its question

type Fields = dict[str, Any]


def clear(store: PostgresStore, stays: Callable[[bytes], bool], forgotten: Forgotten) -> None:
    """The questions go last, so that after a crash they still lead to their copies."""
    gone = [line for line in store.common.questions() if not stays(line)]
    query = "SELECT id, kind, body FROM records WHERE space = %s AND kind = ANY(%s)"
    rows = store.database.rows(query, (store.space, [Miss.kind, Feedback.kind, *_REMARKS]))
    records = [(record, kind, msgspec.json.decode(body)) for record, kind, body in rows]
    if copies := list(_copies(records, list(_readable(gone)), forgotten)):
        change = Change(Actor("server"), Action.FORGET)
        change.erase(copies)
        commit(store, None, change)
        store.purge(copies)
    store.common.remove_questions(gone)


def _readable(lines: Iterable[bytes]) -> Iterator[Fields]:
    for line in lines:
        with suppress(ValueError):
            yield msgspec.json.decode(line)


def _copies(records: list[tuple[str, str, Fields]], gone: list[Fields], forgotten: Forgotten) -> Iterator[str]:
    """A copy may outlast its question in the record, so it is judged by its own words too."""
    ids, going, staying = {one["id"] for one in gone}, {one["question"] for one in gone}, set()
    for record, kind, body in records:
        if kind == Miss.kind:
            goes = body["origin"] == "ask" and (body["key"] in ids or forgotten.shows_in(body["question"]))
        elif kind == Feedback.kind:
            said = strings_in([body["question"], body["cited"], [page["page"] for page in body["pages"]]])
            goes = body["asked"] in ids or any(map(forgotten.shows_in, said))
        else:
            continue
        if goes:
            going.add(body["question"])
            yield record
        elif kind == Miss.kind:
            staying.add(body["question"])
    orphaned = going - staying
    yield from (record for record, kind, body in records if kind in _REMARKS and orphaned & {*strings_in(body)})
