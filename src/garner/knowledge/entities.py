"""Which names are one thing. A note is an entity of its own; anything else is known by its name."""

import sqlite3
from collections import defaultdict
from collections.abc import Iterable
from operator import attrgetter
from typing import NamedTuple

from msgspec import Struct

from garner.errors import InputError
from garner.index.database import as_json, column
from garner.knowledge import tables
from garner.knowledge.findings import CHILD, PERSON
from garner.knowledge.names import link_key, name_key, note_in, note_key
from garner.knowledge.tables import FILE_NAME, OTHER_NAME, OWN_NAME
from garner.markdown.links import Resolver, note_name
from garner.markdown.model import Link

_CROWD = 20


class Entity(Struct, frozen=True):
    handle: str  # the key of its note, or else of its name
    name: str  # which finds this entity and no other
    kind: str
    note: str | None
    aliases: tuple[str, ...]
    keys: frozenset[str]  # all that stand for it


class _Name(NamedTuple):
    key: str
    rank: int
    target: str
    name: str
    kind: str


def _ranked(rows: Iterable[_Name]) -> list[_Name]:
    return sorted(dict.fromkeys(rows), key=attrgetter("rank", "target", "name", "kind"))


class Entities:
    """As one audience knows them: a private note's names tell an agent nothing. Make a new one after a change."""

    def __init__(self, db: sqlite3.Connection, sees_private: bool) -> None:
        self._db = db
        self._sees_private = int(sees_private)  # binds faster than a bool
        self._rows: dict[tuple[str, str], list[_Name]] = {}
        self._entities: dict[str, Entity] = {}
        self._resolvers: dict[str, Resolver] = {}
        self._handles: dict[str, str] = {}
        self._into: dict[str, str] = {}
        self._merged: defaultdict[str, list[str]] = defaultdict(list)
        for key, into in db.execute("SELECT key, other FROM page_records WHERE kind = 'merge' ORDER BY id").fetchall():
            self._merge(self._unmerged(key), self._unmerged(into))

    def _merge(self, handle: str, into: str) -> None:
        """Rival merges may form a circle, which the later id then leaves open."""
        if self._is_known(handle) and self._is_known(into) and (handle := self._last(handle)) != self._last(into):
            self._into[handle] = into
            self._merged[into].append(handle)

    def _is_known(self, handle: str) -> bool:
        return bool(self._sees_private or self._named("target", handle) or self._spelling(handle))

    def _last(self, handle: str) -> str:
        while handle in self._into:
            handle = self._into[handle]
        return handle

    def handle(self, key: str) -> str:
        if key not in self._handles:
            self._handles[key] = self._last(self._unmerged(key))
        return self._handles[key]

    def _unmerged(self, key: str) -> str:
        """A name that several things have stands for none of them."""
        targets = [] if self._is_crowded(key) else self.candidates(key)
        if len(targets) != 1 or targets[0] == key:
            return key
        further = self.candidates(targets[0])
        return further[0] if len(further) == 1 else targets[0]

    def _is_crowded(self, key: str) -> bool:
        """Seen from its first rows, as thousands of notes may be called `index`."""
        if ("key", key) in self._rows:
            return False
        rows = self._select("key", key, _CROWD)
        if len(rows) < _CROWD:
            self._rows["key", key] = _ranked(rows)
        return len({row.target for row in rows if row.rank <= OWN_NAME}) > 1

    def candidates(self, key: str) -> list[str]:
        rows = self._named("key", key)
        best = max(rows[0].rank, OWN_NAME) if rows else 0
        return list(dict.fromkeys(row.target for row in rows if row.rank <= best))

    def _named(self, field: str, value: str) -> list[_Name]:
        if (field, value) not in self._rows:
            self._rows[field, value] = _ranked(self._select(field, value))
        return self._rows[field, value]

    def _select(self, field: str, value: str, most: int = -1) -> list[_Name]:
        query = f"SELECT key, rank, target, name, kind FROM names WHERE {field} = ? AND private <= ? LIMIT {most}"
        return list(map(_Name._make, self._db.execute(query, (value, self._sees_private))))

    def linked_handle(self, link: Link, source: str) -> str:
        key = link_key(link) if link.target else note_key(source)
        notes = [path for target in self.candidates(key) if (path := note_in(target))]
        if len(notes) < 2:
            return self.handle(key)
        if key not in self._resolvers:
            self._resolvers[key] = Resolver(notes)
        meant = self._resolvers[key].resolve(link, source)
        return self.handle(note_key(meant) if meant else key)

    def linked(self, link: Link, source: str) -> Entity:
        return self.get(self.linked_handle(link, source))

    def get(self, key: str) -> Entity:
        """The entity that a key stands for, even if nothing is known of it."""
        handle = self.handle(key)
        if handle not in self._entities:
            self._entities[handle] = self._describe(handle)
        return self._entities[handle]

    def is_named(self, key: str) -> bool:
        """Whether a note, a contact or a calendar gives this name to something."""
        return bool(self._named("key", key) or self._named("target", key))

    def exactly(self, name: str) -> Entity | None:
        """The entity with this name, alias or path."""
        key = _typed_key(name)
        if len(rivals := {self.handle(target) for target in self.candidates(key)}) == 1:
            return self.get(rivals.pop())
        if self._has_facts(key):
            return self.get(key)
        if rivals:
            names = sorted(self.get(rival).name for rival in sorted(rivals)[:5])
            raise InputError(f"{name} could be {' or '.join(names)}. Give one of those.")
        return None

    def find(self, name: str) -> Entity | None:
        """What a person means by a name, which may be the first name of the only person who has it."""
        if entity := self.exactly(name):
            return entity
        key = _typed_key(name)
        people = {self.handle(full) for full, kind in self.starting(key + " ") if kind in (PERSON, CHILD)}
        if len(people) == 1:
            return self.get(people.pop())
        return self.get(key) if self._spelling(key) else None

    def starting(self, prefix: str) -> list[tuple[str, str]]:
        """The keys that begin so, with their kinds."""
        query = "SELECT DISTINCT key, kind FROM names WHERE key > ?1 AND key < ?1 || char(1114111) AND private <= ?2"
        return self._db.execute(query, (prefix, self._sees_private)).fetchall()

    def sharing(self, key: str) -> list[Entity]:
        """Every entity that gives itself this name."""
        return [self.get(handle) for handle in sorted({self.handle(row.target) for row in self._named("key", key)})]

    def addresses(self, entity: Entity) -> list[str]:
        """The keys of the mail addresses that it gives itself."""
        return sorted({row.key for key in entity.keys for row in self._named("target", key) if "@" in row.key})

    def _has_facts(self, key: str) -> bool:
        query = "SELECT 1 FROM facts WHERE subject = ? AND private <= ? LIMIT 1"
        return bool(column(self._db, query, key, self._sees_private))

    def _describe(self, handle: str) -> Entity:
        keys, rows, pending = {handle}, [], [handle]
        while pending:
            key = pending.pop()
            rows += self._named("target", key)
            others = {*(row.key for row in self._named("target", key)), *self._merged.get(key, ())} - keys
            own = sorted(other for other in others if self.handle(other) == handle)
            pending += own
            keys.update(own)
        name = self._name(handle, rows)
        kinds = [row.kind for row in sorted(rows, key=lambda row: (row.kind != CHILD, row.rank)) if row.kind]
        spelled = [row.name for row in rows if row.rank != FILE_NAME]
        spelled += filter(None, map(self._spelling, sorted(keys.intersection(self._into))))
        aliases = {name_key(alias): alias for alias in reversed(spelled) if name_key(alias) != name_key(name)}
        note = next(filter(None, map(note_in, (handle, *sorted(keys)))), None)
        return Entity(handle, name, kinds[0] if kinds else "", note, tuple(sorted(aliases.values())), frozenset(keys))

    def _name(self, handle: str, rows: Iterable[_Name]) -> str:
        own = [row for row in rows if row.target == handle and row.rank in (OWN_NAME, OTHER_NAME)]
        if path := note_in(handle):
            return own[0].name if own and self.handle(own[0].key) == handle else path.rpartition(".")[0]
        return own[0].name if own else self._spelling(handle) or handle

    def _spelling(self, key: str) -> str | None:
        """How a name that nothing declares is written where it is used."""
        for field in ("subject", "object"):
            query = f"SELECT body FROM facts WHERE {field} = ? AND private <= ? ORDER BY source, body LIMIT 1"
            for body in column(self._db, query, key, self._sees_private):
                stated = tables.decode_fact(body).stated
                if field == "subject" or not stated.link:
                    return stated.subject if field == "subject" else stated.value
        query = "SELECT min(target) FROM links WHERE key = ? AND private <= ?"
        target = column(self._db, query, key, self._sees_private)[0]
        return note_name(target.removesuffix(".md") + ".md") if target else None

    def subjects_of_facts_naming(self, entity: Entity) -> list[Entity]:
        """The entities that may have this one as a value. Its names that others share are included."""
        keys = {*entity.keys, *(row.key for key in entity.keys for row in self._named("target", key))}
        query = "SELECT DISTINCT subject FROM facts WHERE object IN (SELECT value FROM json_each(?)) AND private <= ?"
        handles = {self.handle(key) for key in column(self._db, query, as_json(keys), self._sees_private)}
        return [self.get(handle) for handle in sorted(handles - {entity.handle})]


def _typed_key(name: str) -> str:
    return name_key.__wrapped__(  # what is typed may be of any length, so it stays out of the cache
        name.encode(errors="replace").decode().strip().removeprefix("[[").removesuffix("]]").removesuffix(".md")
    )
