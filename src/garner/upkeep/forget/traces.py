"""What was made from the items and cards that are about to go: the records that quote them, and what they overruled."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

import msgspec

from garner.index.database import column
from garner.index.evidence import Evidence
from garner.index.forgotten import Forgotten, spaced, strings_in, words_of
from garner.knowledge import tables
from garner.knowledge.claims import Valued
from garner.knowledge.dossier import Dossier, compile_dossier
from garner.knowledge.fact import Fact, Proposal, Revision
from garner.knowledge.library import Library
from garner.knowledge.names import name_key
from garner.markdown.links import note_name
from garner.upkeep.forget.targets import Target, open_cards

_VALUES = ("value", "losers")


class Traces:
    def __init__(self, library: Library, target: Target, items: Sequence[Evidence], forgotten: Forgotten) -> None:
        self._library, self._target, self._forgotten = library, target, forgotten
        self._paths = {item.path for item in items}
        self._texts = [spaced(*strings_in([item.title, item.text, item.author, item.details])) for item in items]
        if note := target.note:
            self._paths |= note.paths
            self._texts.append(spaced(note_name(note.path), note.text))
        self._proposed = {_said(card.change) for card in open_cards(library) if card.id in target.cards}
        self._going: defaultdict[str, set[str]] = defaultdict(set)  # the keys of values, by their subject's handle
        self._staying: defaultdict[str, set[str]] = defaultdict(set)
        self._telling = [[spaced(said)] for item in items for said in (item.title, item.text) if words_of(said)]
        for subject, body in library.space.db.execute("SELECT subject, body FROM facts").fetchall():
            fact, handle = tables.decode_fact(body), library.entities.handle(subject)
            values = self._going if self._goes(fact) or forgotten.named_in(subject) else self._staying
            values[handle].add(library.value_key(fact.stated.value))
            if values is self._going:
                self._telling.append([spaced(subject), spaced(fact.stated.value)])
        for body in column(library.space.db, "SELECT body FROM records WHERE kind = 'decision'"):
            if (decision := msgspec.json.decode(body))["card"] in target.cards:
                self._proposed.add(_said(decision["change"]))

    def _goes(self, fact: Fact) -> bool:
        stated = fact.stated
        said = f"{stated.value}\n{stated.quote}"
        return fact.source in self._paths or fact.id in self._target.cards or self._forgotten.named_in(said)

    def quoted(self, kind: str, body: dict[str, Any]) -> set[str]:
        """The strings of a record that it has from what is going, and that nothing which stays would give it."""
        from_note = self._target.note.quoted(kind, body) if self._target.note else set()
        if kind == "report":  # prose names no source, so one that tells of what is going goes whole
            text = spaced(body["markdown"])
            return (
                {body["markdown"]} if any(all(part in text for part in told) for told in self._telling) else from_note
            )
        title = {body["title"]} - {""} if body.get("card") in self._target.cards else set()
        return from_note | title | self._quoted(kind, body.get("change", body))

    def _quoted(self, kind: str, about: object) -> set[str]:
        if not isinstance(about, dict) or not (subject := about.get("subject")):
            return set()
        if "into" in about:  # a merge
            return {name for name in (subject, about["into"]) if self._texts_naming(name) and self._is_orphan(name)}
        handle = self._library.entities.handle(name_key(subject))
        orphaned = {subject} if handle not in self._staying and self._is_orphan(subject) else set()
        values = {
            value for value in _values(about) if self._library.value_key(value) not in self._staying.get(handle, ())
        }
        if about.get("source") in self._paths or (kind != Revision.kind and _said(about) in self._proposed):
            own = {about.get("source", ""), about.get("quote", ""), *(_values(about) if kind == Proposal.kind else ())}
            return {*values, *own, *orphaned} - {""}
        if about.get("source"):  # it rests on evidence that stays
            return set()
        texts = self._texts if handle in self._going else self._texts_naming(subject)
        quoted = {value for value in values if self._is_from(value, handle, texts)}
        quoted |= {old["value"] for old in about.get("claims", ()) if old["id"] == self._target.claim} & values
        return quoted | (orphaned if quoted or texts else set())

    def _is_from(self, value: str, handle: str, texts: Sequence[str]) -> bool:
        """The text counts too, since an item that is replaced or no longer trusted has no facts now."""
        words = spaced(value)
        return self._library.value_key(value) in self._going.get(handle, ()) or any(words in text for text in texts)

    def _texts_naming(self, name: str) -> list[str]:
        words = spaced(name)
        return [text for text in self._texts if words in text]

    def _is_orphan(self, name: str) -> bool:
        """Whether no source that stays uses the name."""
        query = """SELECT source FROM names WHERE key = ?1 UNION SELECT source FROM links WHERE key = ?1
            UNION SELECT source FROM facts WHERE subject = ?1 OR object = ?1"""
        return self._paths.issuperset(column(self._library.space.db, query, name_key(name)))

    def revived(self) -> Iterator[tuple[str, Valued, str | None]]:
        """The facts that would hold again, each with its subject and the last day that it held."""
        library = self._library
        for handle in self._going.keys() & self._staying.keys():
            before = library.dossier(library.entities.get(handle))
            left = [valued for valued in before.values if not self._goes(valued.fact)]
            after = Dossier(before.entity, before.space, before.day, left, before.rulings)
            compile_dossier(after, library.space.policy)
            rivals = [claim for contest in after.contests for claim in contest.challengers]
            alive = {fact for claim in (*after.claims, *rivals) if not claim.detail for fact in claim.facts}
            for claim in before.past:
                yield from ((before.entity.name, old, claim.until) for old in claim.support if old.fact in alive)


def _values(about: dict[str, Any]) -> set[str]:
    parts = [about, *about.get("claims", ())]
    return set(strings_in([part.get(name) for part in parts for name in _VALUES])) - {""}


def _said(about: dict[str, Any]) -> tuple[str, ...]:
    return tuple(name_key(about.get(name, "")) for name in ("subject", "predicate", "value"))
