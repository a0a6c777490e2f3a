"""Deciding all that one `forget` erases, as data that can be shown before it is committed."""

import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator
from typing import Any

import msgspec
from msgspec import Raw, Struct

from garner.errors import GarnerError
from garner.index import files, redaction
from garner.index.database import as_json
from garner.index.evidence import Evidence, Form
from garner.index.forgotten import SPARED_KINDS, Forgotten, keys_of, note_key, tombstones
from garner.index.space import Space
from garner.knowledge.claims import Valued
from garner.knowledge.fact import Origin, shifted
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.progress import counted
from garner.review.cards import Decision, Outcome, decisions
from garner.rules.constitution import POLICY_PATH, Action
from garner.store.change import Change
from garner.store.paths import is_note
from garner.store.protocol import Record
from garner.upkeep.forget.notes import delete
from garner.upkeep.forget.subjects import Known, naming
from garner.upkeep.forget.targets import Kind, Target, every_item, open_cards
from garner.upkeep.forget.traces import Traces


class Item(Struct, frozen=True):
    path: str
    form: Form
    date: str
    title: str


class Place(Struct, frozen=True):
    path: str
    line: int | None  # None for the file's name


class Forgetting(Struct, frozen=True):
    kind: Kind
    names: list[str]  # of a subject: the one given, and its aliases
    passed_over: list[str]  # aliases too short, common or shared to take along
    items: list[Item]
    records: dict[str, int]  # how many of each kind are erased, items included
    kept: dict[str, int]  # marks on notes and distrust that name it
    notes: list[Place]  # the person's own text, which this leaves
    id: str | None = None  # of the change; None in a preview, or if there was nothing to write
    remaining: int = 0  # erased records that couldn't be taken out of the vault yet
    deleted: list[str] = []  # on a server: the note that was named, and files in the trash


def plan(library: Library, target: Target) -> tuple[Forgetting, Change]:
    db, names = library.space.db, target.subject.names
    items = _items(library, target)
    forgotten, change = Known(names, _keys(target, items)), Change(library.actor, Action.FORGET)
    traces = Traces(library, target, list(items.values()), forgotten)
    doomed, quoted = _doomed(db, items.keys(), traces, forgotten)
    offends = _offending(forgotten, quoted)
    redaction.erase(change, doomed, db, offends)
    _keep_ended(library, traces, change, offends)
    _keep_closed(library, target, change, offends)
    deleted = delete(library.space, change, target.note, forgotten.named_in)
    if change or not all(any(old.is_of(name) for old in tombstones(db).values()) for name in names):
        change.add(msgspec.structs.replace(forgotten.stone, erases=tuple(change.erased)))
    listed = sorted({Item(item.path, item.form, item.date, item.title) for item in items.values()}, key=_by_date)
    erased, kept = dict(Counter(record.kind for record in doomed)), _kept(db, forgotten)
    notes = [*(Place(fact.source, fact.stated.line) for fact in target.noted), *_mentions(library.space, names)]
    passed_over = target.subject.passed_over
    return Forgetting(target.kind, names, passed_over, listed, erased, kept, notes, deleted=deleted), change


def _doomed(
    db: sqlite3.Connection, items: Collection[str], traces: Traces, forgotten: Forgotten
) -> tuple[list[Record], set[str]]:
    """The records to erase, and the strings that they have from the items."""
    doomed: list[Record] = []
    quoted: set[str] = set()
    for record, kind, body in db.execute("SELECT id, kind, body FROM records").fetchall():
        own = traces.quoted(kind, msgspec.json.decode(body))
        if own or record in items or (kind != Evidence.kind and forgotten.condemns(kind, body)):
            doomed.append(Record(record, kind, Raw(body)))
            quoted |= own
    return doomed, quoted


def _kept(db: sqlite3.Connection, forgotten: Forgotten) -> dict[str, int]:
    rows = db.execute(
        "SELECT kind, body FROM records WHERE kind IN (SELECT value FROM json_each(?))", (as_json(SPARED_KINDS),)
    )
    return dict(Counter(kind for kind, body in rows if forgotten.is_in(kind, body)))


def _by_date(item: Item) -> tuple[str, str]:
    return item.date, item.path


def _items(library: Library, target: Target) -> dict[str, Evidence]:
    """By record. Earlier versions go along, or they would count again."""
    items, subject = every_item(library), naming(*target.subject.names)
    meant = [item for item in items.values() if item.ref in target.refs or subject.covers(item)]
    refs = {item.ref for item in meant}
    newest = {item.series: item.version for item in sorted(meant, key=lambda item: item.version) if item.series}
    return {
        record: item
        for record, item in items.items()
        if item.ref in refs or (item.series in newest and (bool(target.refs) or item.version <= newest[item.series]))
    }


def _keys(target: Target, items: dict[str, Evidence]) -> list[str]:
    """An assertion has none, since the owner may say it again. A later version that drops a subject is welcome."""
    imports = [item for item in items.values() if item.form is not Form.ASSERTION]
    paths = [note_key(path) for path in target.note.paths] if target.note else []
    return [*paths, *(key for item in imports for key in (keys_of(item) if target.refs else [item.ref]))]


def _offending(forgotten: Forgotten, quoted: set[str]) -> redaction.Offends:
    folded = {text.casefold() for text in quoted}
    return lambda text: text.casefold() in folded or forgotten.shows_in(text)


def _keep_ended(library: Library, traces: Traces, change: Change, offends: redaction.Offends) -> None:
    """What a forgotten fact replaced stays history."""
    for subject, old, until in traces.revived():
        if old.fact.origin is Origin.ASSERTION and old.fact.recorded[:10] >= library.day:
            # Said again today it would be the very same fact, and a ruling against that would silence it.
            query = "SELECT id FROM evidence WHERE ref = ?"
            change.supersede(row[0] for row in library.space.db.execute(query, (old.fact.id,)))
        elif not offends(subject):
            change.add(ending(digest(change.id, subject, old.fact.id), subject, old, until, library.day))


def ending(card: str, subject: str, old: Valued, until: str | None, today: str) -> Decision:
    """Makes a value history, without saying what followed it."""
    ended = {"losers": [old.value], "facts": [old.fact.id], "since": shifted(until, 1) if until else today}
    return _decision(card, Outcome.APPROVED, {"subject": subject, "key": old.predicate, "value": "", **ended})


def _keep_closed(library: Library, target: Target, change: Change, offends: redaction.Offends) -> None:
    """So that proposing the same again makes no card."""
    for card in open_cards(library):
        if card.id in target.cards and card.id not in {said.card for _, said in decisions(library.space.db)}:
            subject = "" if offends(named := card.change.get("subject", "")) else named
            change.add(_decision(card.id, Outcome.REJECTED, {"subject": subject, "key": "", "value": ""}))


def _decision(card: str, outcome: Outcome, change: dict[str, Any]) -> Decision:
    by = Action.FORGET
    return Decision(card=card, card_kind=by, producer=by, topic="", title="", outcome=outcome, change=change)


def _mentions(space: Space, names: list[str]) -> Iterator[Place]:
    is_in = naming(*names).named_in
    paths = [info.path for info in files.known(space.db) if is_note(info.path)] if names else []
    for path in counted("Looking through notes", [*sorted(paths), *[POLICY_PATH] * bool(names)]):
        if is_in(path):
            yield Place(path, None)
        try:
            text = space.store.read(path).decode(errors="replace")
        except GarnerError:
            continue  # `sync` names the notes that can't be read
        lines = text.split("\n") if is_in(text) else []
        for number, (line, after) in enumerate(zip(lines, [*lines[1:], ""], strict=False), 1):
            if is_in(line) or (is_in(f"{line}\n{after}") and not is_in(after)):
                yield Place(path, number)
