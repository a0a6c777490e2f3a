"""Making a space hold just what a branch has. It is one commit, so the stamp is true of every file."""

import sqlite3
from collections.abc import Iterable

from garner.index import evidence, mirrors
from garner.index.evidence import Evidence
from garner.index.forgotten import Forgotten, tombstones
from garner.index.mirrors import About, Failure, Mirror, Stamp
from garner.index.space import Space
from garner.intake.formats.common import fingerprint
from garner.intake.mirror.reading import Snapshot
from garner.intake.mirror.results import Synced
from garner.store.change import Change


def held(db: sqlite3.Connection, key: str) -> list[tuple[str, str, str]]:
    """The record, ref and series of each file."""
    return db.execute("SELECT id, ref, series FROM evidence WHERE mirror = ? ORDER BY id", (key,)).fetchall()


def state(db: sqlite3.Connection, mirror: Mirror) -> Synced:
    commit = next((stamp.commit for _, stamp in mirrors.in_force(db, Stamp, mirror.key)), None)
    return Synced(mirror.name, mirror.branch, commit, len({series for _, _, series in held(db, mirror.key)}))


def is_current(space: Space, mirror: Mirror, commit: str) -> bool:
    """Whether syncing to this commit would change nothing."""
    stamps = [(stamp.commit, stamp.rules, stamp.held) for _, stamp in mirrors.in_force(space.db, Stamp, mirror.key)]
    refs = (ref for _, ref, _ in held(space.db, mirror.key))
    return stamps == [(commit, fingerprint(space.policy), _digest(space.db, refs))]


def reusable(space: Space, mirror: Mirror) -> list[Evidence]:
    """The files that were read under today's policy."""
    if {stamp.rules for _, stamp in mirrors.in_force(space.db, Stamp, mirror.key)} != {fingerprint(space.policy)}:
        return []
    return [
        kept.item
        for _, ref, _ in held(space.db, mirror.key)
        if (kept := evidence.load(space.db, ref)) and kept.item.mirror == mirror.key
    ]


def hold(space: Space, change: Change, mirror: Mirror, snapshot: Snapshot) -> Synced:
    db, forgotten = space.db, Forgotten(space.db)
    items = {item.ref: item for item in snapshot.items if not forgotten.covers(item)}
    before, missing = held(db, mirror.key), dict(items)
    change.supersede([record for record, ref, _ in before if not missing.pop(ref, None)])
    for item in missing.values():
        change.add(item)
    put(db, change, Stamp(mirror.key, snapshot.commit, snapshot.depth, snapshot.rules, _digest(db, items)))
    known = {series for _, _, series in before}
    changed = sum(item.series in known for item in missing.values())
    return Synced(
        mirror.name,
        mirror.branch,
        snapshot.commit,
        files=len(items),
        added=len(missing) - changed,
        changed=changed,
        pruned=len(known - {item.series for item in items.values()}),
        forgotten=len(snapshot.items) - len(items),
        left_out=snapshot.left_out,
    )


def put(db: sqlite3.Connection, change: Change, said: About) -> None:
    """Make this the one record of its kind for its mirror."""
    if [old for _, old in mirrors.in_force(db, type(said), said.key)] != [said]:
        end(db, change, type(said), said.key)
        change.add(said)


def end(db: sqlite3.Connection, change: Change, kind: type[About], key: str) -> None:
    change.supersede(record.id for record, _ in mirrors.in_force(db, kind, key))


def release(db: sqlite3.Connection, change: Change, key: str) -> int:
    """End a mirror. Returns how many files it had."""
    for kind in (Mirror, Stamp, Failure):
        end(db, change, kind, key)
    files = held(db, key)
    change.supersede(record for record, _, _ in files)
    return len({series for _, _, series in files})


def _digest(db: sqlite3.Connection, refs: Iterable[str]) -> str:
    return fingerprint(sorted(refs), sorted(tombstones(db)))
