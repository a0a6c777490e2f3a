"""Contact cards of one name may be one person's, changed over time, or different people's."""

import sqlite3
from collections.abc import Iterable, Sequence
from itertools import combinations
from typing import NamedTuple

from garner.index.database import as_json, column
from garner.index.evidence import Evidence, Form, path_of
from garner.knowledge.names import name_key
from garner.knowledge.tables import OTHER_NAME

MOST_COMPARED = 200  # of one name. Any more are no person's, and comparing them is quadratic

_REACHED_BY = ("email", "phone")
_PERSONAL = (*_REACHED_BY, "birthday")
_COMPARED = (*_PERSONAL, "address", "employer")
_PHONE_DIGITS = 7  # the last, so that a country or area code makes no difference


class Contact(NamedTuple):
    item: Evidence
    imports: frozenset[str]  # the events that brought it in


def refs_by_name(db: sqlite3.Connection) -> dict[str, list[str]]:
    """Every contact, trusted or not, the earliest first."""
    query = """SELECT ref, CAST(body AS TEXT) ->> 'title' FROM evidence JOIN records USING (id)
        WHERE form = ? GROUP BY ref ORDER BY min(at), ref"""
    found: dict[str, list[str]] = {}
    for ref, title in db.execute(query, (Form.CONTACT,)):
        found.setdefault(name_key(title), []).append(ref)
    return found


def names_given_by(db: sqlite3.Connection, sources: Iterable[str]) -> list[str]:
    """As last gathered, so this includes the name of a contact that has just gone."""
    query = "SELECT DISTINCT key FROM names WHERE source IN (SELECT value FROM json_each(?)) AND kind != ''"
    return column(db, query, as_json(sources))


def refs_shown_as(db: sqlite3.Connection, names: Iterable[str]) -> set[str]:
    """The cards that go by one of these names only to be told apart, and so don't have it in their text."""
    query = """SELECT ref, key, CAST(body AS TEXT) ->> 'title' FROM names JOIN evidence ON ref = substr(source, ?)
        JOIN records USING (id) WHERE key IN (SELECT value FROM json_each(?)) AND rank = ? AND form = ?"""
    rows = db.execute(query, (len(path_of("")) + 1, as_json(map(name_key, names)), OTHER_NAME, Form.CONTACT))
    return {ref for ref, key, title in rows if key != name_key(title)}


def contact(db: sqlite3.Connection, item: Evidence) -> Contact:
    query = "SELECT event FROM evidence JOIN mentions ON record = id AND NOT ends WHERE ref = ?"
    return Contact(item, frozenset(column(db, query, item.ref)))


def told_apart(contacts: Sequence[Contact]) -> dict[str, str]:
    """For each card's ref, what to add to its name. Empty if all may be one person's."""
    people = _people(contacts)
    if not any(_differ(one, other) for one, other in combinations(people, 2)):
        return {}
    employers = [_first(person, "employer") for person in people]
    is_telling = all(employers) and len({name_key(employer) for employer in employers}) == len(people)
    labels = employers if is_telling else [_first(person, *_REACHED_BY) or person[0].item.ref[:8] for person in people]
    return {card.item.ref: label for person, label in zip(people, labels, strict=True) for card in person}


def _people(contacts: Sequence[Contact]) -> list[list[Contact]]:
    """Cards that share a mail address or a phone number are one person's."""
    groups: list[tuple[set[str], list[int]]] = []
    for position, card in enumerate(contacts):
        ways = {value for predicate in _REACHED_BY for value in _values([card], predicate)}
        joined = [group for group in groups if group[0] & ways]
        groups = [group for group in groups if not group[0] & ways]
        positions = [position, *(one for _, its in joined for one in its)]
        groups.append((ways.union(*(its for its, _ in joined)), sorted(positions)))
    return [[contacts[position] for position in positions] for _, positions in groups]


def _differ(one: Sequence[Contact], other: Sequence[Contact]) -> bool:
    """A later export may have changed one thing, but an address book holds each person once."""
    stated = {predicate: (_values(one, predicate), _values(other, predicate)) for predicate in _COMPARED}
    clashes = {predicate for predicate, (ours, theirs) in stated.items() if ours and theirs and not ours & theirs}
    together = any(ours.imports & theirs.imports for ours in one for theirs in other)
    return bool(clashes.intersection(_PERSONAL)) and (together or len(clashes) > 1)


def _values(person: Sequence[Contact], predicate: str) -> set[str]:
    values = _stated(person, predicate)
    if predicate == "phone":
        return {"".join(filter(str.isdecimal, value))[-_PHONE_DIGITS:] or value for value in values}
    return set(map(name_key, values))


def _first(person: Sequence[Contact], *predicates: str) -> str:
    return next((value for predicate in predicates for value in _stated(person, predicate)), "")


def _stated(person: Sequence[Contact], predicate: str) -> list[str]:
    details = [card.item.details for card in person]
    pairs = (pair for one in details for pair in zip(one["predicates"], one["values"], strict=True))
    return [value for what, value in pairs if what == predicate]
