"""One vault's history as two: the team's and the person's. A kind of record that isn't named here is the person's."""

from collections.abc import Iterator, Sequence
from typing import Any

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from garner.index.evidence import path_of
from garner.index.log import TOMBSTONE
from garner.review.baseline import name_tag, tag
from garner.rules.constitution import POLICY_PATH
from garner.server.transfer.contents import Contents
from garner.server.transfer.reading import Source
from garner.server.transfer.sharing import Sharing
from garner.store.change import FileEdit
from garner.store.protocol import Event, Record

Json = dict[str, Any]

_PLACES = {"path", "source", "note", "copy", "cites"}  # the fields that name a note, an item or a folder
_MARKS = {"adoption", "demotion", "section", "strike"}
_FOR_BOTH = {
    TOMBSTONE,
    "standing",
    "standing-end",
    "trust",
    "distrust",
    "merge",
    "baseline",
    "sighting",
    "mute",
    "mirror",
    "mirror-stamp",
}
# These hold nothing but what comes from the places that they name.
_BY_PLACE = {
    TOMBSTONE, FileEdit.kind, "standing", "proposal", "draft", "tending", "check", "shelved", "reconciliation",
    "harvest", "skill-revision", "skill-proposal", "skill-acknowledgement", "skill-confirmation", "eval-bar",
}  # fmt: skip
_RAW = {"gap", "gap-triage", "gap-closure", "gap-reading", "dreamt", "digest", "set-aside", "eval-case", "eval-run"}


def divide(source: Source, sharing: Sharing) -> tuple[Contents, Contents]:
    """The team's part, and the person's. What the team gets only in part, the person has whole."""
    whole = source.contents
    shared = _Cutter(source, sharing).shared()
    own = [
        record
        for record in whole.records
        if shared.get(record.id) != record or record.kind in _FOR_BOTH or record.id in sharing.marks[False]
    ]
    ours = {path: file for path, file in whole.files.items() if path in sharing.paths}
    mine = {path: file for path, file in whole.files.items() if path not in ours or path == POLICY_PATH}
    return _part(whole, Contents(ours, list(shared.values()))), _part(whole, Contents(mine, own))


def _part(whole: Contents, part: Contents) -> Contents:
    elsewhere = {record.id for record in whole.records} - {record.id for record in part.records}
    return replace(part, events=list(without(whole.events, elsewhere, elsewhere)))


def without(events: Sequence[Event], begun: set[str], ended: set[str]) -> Iterator[Event]:
    """The events less these records. One that concerned nothing else goes."""
    for event in events:
        records = tuple(record for record in event.records if record not in begun)
        supersedes = tuple(record for record in event.supersedes if record not in ended)
        if records or supersedes or not (event.records or event.supersedes):
            yield replace(event, records=records, supersedes=supersedes)


class _Cutter:
    def __init__(self, source: Source, sharing: Sharing) -> None:
        self._source, self._sharing = source, sharing
        self._covering = {value for item in sharing.items for value in (item.ref, item.sender, item.calendar)}
        self._mirrors = {item.mirror for item in sharing.items}
        self._tags = {made(path) for path in sharing.paths for made in (tag, name_tag)}
        self._own_cards: set[str] = set()

    def shared(self) -> dict[str, Record]:
        shared = {}
        for record in sorted(self._source.contents.records, key=lambda record: record.kind == "decision"):
            body = msgspec.json.decode(record.body)
            cut = body if record.id in self._source.manifest.records else self._cut(record, body)
            if cut is not None:
                shared[record.id] = record if cut == body else replace(record, body=Raw(msgspec.json.encode(cut)))
            elif record.kind in ("draft", "tending"):
                self._own_cards.add(body["card"])
        # Undoing half of a move would delete the note.
        edits = {record.id for record in self._source.contents.records if record.kind == FileEdit.kind}
        for event in self._source.contents.events:
            if (together := edits.intersection(event.records)) - shared.keys():
                for record_id in together:
                    shared.pop(record_id, None)
        return shared

    def _cut(self, record: Record, body: Json) -> Json | None:
        """As much of the record as the team may have."""
        sharing, kind = self._sharing, record.kind
        if kind in _MARKS:
            return self._mark(record, body)
        if kind in _BY_PLACE or (kind in _RAW and sharing.captures):
            return body if self._is_placed(body) else None
        match kind:
            case "evidence":
                is_shared = sharing.has(path_of(body["ref"]))
            case "mirror" | "mirror-stamp" | "mirror-failure":
                is_shared = body["key"] in self._mirrors
            case "standing-end":
                is_shared = not self._source.space.policy.private_folder(body["path"])
            case "mute":
                is_shared = self._is_placed(body) and not body.get("finding")  # one finding may join two notes
            case "merge" | "pin":
                is_shared = all(sharing.names(body[field]) for field in ("subject", "into") if field in body)
            case "trust" | "distrust":
                values = [value for value in body["values"] if value in self._covering]
                return body | {"values": values} if values else None
            case "baseline":
                return {"notes": self._tagged(body["notes"]), "names": [n for n in body["names"] if n in self._tags]}
            case "sighting":
                return {"days": {day: self._tagged(notes) for day, notes in body["days"].items()}}
            case "revision":
                return self._revision(body)
            case "decision":
                return self._decision(body)
            case _:
                is_shared = False
        return body if is_shared else None

    def _mark(self, record: Record, body: Json) -> Json | None:
        """A mark follows its note's text, so the path in it may be an earlier one."""
        sharing = self._sharing
        has_followed = record.id in sharing.marks[True] or (
            record.kind == "strike" and not sharing.struck.isdisjoint(body["identity"])
        )
        if not (has_followed or sharing.has(body["path"])):
            return None
        return body | {"twins": list(filter(sharing.has, body["twins"]))} if "twins" in body else body

    def _revision(self, body: Json) -> Json | None:
        """It doesn't say where a claim came from, so it keeps those that a shared source still states."""
        claims = [claim for claim in body["claims"] if self._sharing.states(body["subject"], claim["value"])]
        is_shared = (claims or not body["claims"]) and self._sharing.names(body["subject"])
        return body | {"claims": claims} if is_shared else None

    def _decision(self, body: Json) -> Json | None:
        sharing, change = self._sharing, body["change"]
        if body["card"] in self._own_cards or not self._is_placed(change):
            return None
        if change.get("source") or not (subject := change.get("subject")):
            return body
        if "into" in change:
            return body if sharing.names(subject) and sharing.names(change["into"]) else None
        if not sharing.states(subject, change.get("value", "")):
            return None
        losers = [loser for loser in change.get("losers", ()) if sharing.states(subject, loser)]
        return (
            body if losers == change.get("losers", []) else body | {"title": "", "change": change | {"losers": losers}}
        )

    def _is_placed(self, value: object) -> bool:
        """Whether every place that it names is shared."""
        if isinstance(value, dict):
            named = (part for field, part in value.items() if field in _PLACES and isinstance(part, str))
            return all(map(self._sharing.has, named)) and all(map(self._is_placed, value.values()))
        return not isinstance(value, list) or all(map(self._is_placed, value))

    def _tagged(self, notes: Json) -> Json:
        return {tagged: keys for tagged, keys in notes.items() if tagged in self._tags}
