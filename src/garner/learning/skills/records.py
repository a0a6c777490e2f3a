"""What is kept of skills, and which revision of each counts."""

import sqlite3
from typing import Literal

import msgspec

from garner.errors import NotFoundError
from garner.index import log
from garner.index.space import Space
from garner.knowledge.names import digest
from garner.store.change import Body

Act = Literal["approved", "restored", "deleted"]


class Revision(Body, frozen=True):
    """It supersedes the one before. A deletion has no text."""

    kind = "skill-revision"
    name: str
    number: int
    act: Act
    text: str
    proposer: str

    @property
    def hash(self) -> str:
        return digest(self.text)


class Proposal(Body, frozen=True):
    kind = "skill-proposal"
    name: str
    text: str
    proposer: str
    why: str
    card: str
    base: str  # a digest of the approved text that it was written against


class Acknowledgement(Body, frozen=True):
    kind = "skill-acknowledgement"
    notices: tuple[str, ...]


class Confirmation(Body, frozen=True):
    """The owner looked at a skill, and it still holds."""

    kind = "skill-confirmation"
    name: str


def current(db: sqlite3.Connection) -> dict[str, Revision]:
    """By name, deletions included. Between two machines' revisions a deletion wins, then the lower id."""
    ranked = sorted(log.decoded(db, Revision), key=lambda entry: (bool(entry[1].text), entry[0].id), reverse=True)
    return dict(sorted({revision.name: revision for _, revision in ranked}.items()))


def approved_texts(db: sqlite3.Connection) -> dict[str, str]:
    return {name: revision.text for name, revision in current(db).items() if revision.text}


def served(space: Space) -> dict[str, Revision]:
    """All that may reach an agent, through MCP or a host's folder."""
    ruled_out = space.policy.off_limits_in
    return {name: one for name, one in current(space.db).items() if one.text and not ruled_out(one.text)}


def revisions(db: sqlite3.Connection, name: str) -> list[tuple[Revision, str]]:
    """Oldest first, each with when it was made. Undoing copies a record, and the copy is no new revision."""
    query = """SELECT r.body, min(e.at) FROM records r JOIN mentions m ON m.record = r.id AND NOT m.ends
        JOIN events e ON e.id = m.event WHERE r.kind = ? GROUP BY r.body"""
    every = [(msgspec.json.decode(body, type=Revision), at) for body, at in db.execute(query, (Revision.kind,))]
    return sorted((entry for entry in every if entry[0].name == name), key=lambda entry: (entry[0].number, entry[1]))


def find(db: sqlite3.Connection, name: str, given: int | str | None) -> Revision:
    """By its number or hash. With neither, the one that counts, or for a deleted skill the last that had text."""
    every = [revision for revision, _ in revisions(db, name) if revision.text]
    if not every:
        raise NotFoundError(f"No skill {name[:64]!a} was ever approved. `garner skills` lists them.")
    if given is None:
        now = current(db).get(name)
        return now if now and now.text else every[-1]
    matches = {one.hash: one for one in every if str(given) in (str(one.number), one.hash)}
    if len(matches) != 1:
        raise NotFoundError(f"{name} has no one revision {given}. Give a hash from `garner skills history {name}`.")
    return matches.popitem()[1]


def diff(before: str, after: str) -> str:
    """What changed, as the lines of a unified diff."""
    from difflib import unified_diff

    return "\n".join(list(unified_diff(before.splitlines(), after.splitlines(), lineterm="", n=2))[2:])
