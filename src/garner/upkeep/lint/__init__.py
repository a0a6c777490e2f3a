"""Finding rot in and between notes. Callers refresh the space first.

The rules are imported only when there is something to examine, since `status` comes here at every agent's start.
"""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from datetime import date
from typing import Any
from zlib import crc32

import msgspec

from garner.index import database
from garner.index.space import Space
from garner.rules.constitution import Actor, Role
from garner.upkeep.findings import Finding, Summary

TENDABLE = ("dead-link", "stale-task", "contradiction", "undated-fact", "untended")
_MOST_WORST = 5  # `status` tries tending on each


def findings(
    space: Space, day: date, paths: Sequence[str] | None = None, *, rules: Collection[str] = ()
) -> list[Finding]:
    """All that isn't muted, baseline included, in these notes and folders or in the whole vault."""
    return with_targets(space, audible(space, every_finding(space, day, paths, rules)))


def with_targets(space: Space, found: Sequence[Finding]) -> list[Finding]:
    """Each dead link with the file that it likely meant. This is the dear part, so narrow the findings first."""
    from garner.upkeep.lint.examined import Surroundings
    from garner.upkeep.lint.targets import Targets

    return list(map(Targets(Surroundings(space)).suggest, found))


def every_finding(
    space: Space, day: date, paths: Sequence[str] | None, rules: Collection[str] = (), new: bool = False
) -> list[Finding]:
    from garner.rules.folders import within

    def is_wanted(path: str, rule: str, baseline: bool) -> bool:
        if (new and baseline) or (rules and rule not in rules):
            return False
        return paths is None or any(within(path, scope) for scope in paths)

    decode = msgspec.msgpack.Decoder(Finding).decode
    found = [decode(body) for *row, body in _due(space, day, "rule, baseline, body") if is_wanted(*row)]
    return sorted(found, key=lambda one: (one.path, one.line, one.id))


def audible(space: Space, found: Sequence[Finding]) -> list[Finding]:
    from garner.upkeep.lint.mutes import in_force

    mutes = in_force(space.db)
    if not mutes:
        return list(found)
    return [one for one in found if not any(mute.silences(one.id, one.rule, one.path) for mute in mutes)]


def summary(space: Space, day: date) -> Summary:
    """With nothing changed since it was last asked for, this only reads its last answer."""
    # The cursor moves with any note, record or folder, and so with an attachment.
    state = f"{day} {space.generation} {crc32(database.get(space.db, 'cursor') or b'')}"
    if database.get(space.db, "lint/summed") == state:
        return msgspec.msgpack.decode(database.get(space.db, "lint/summary"), type=Summary)
    summed = _summed(space, day)
    with space.writing():
        database.put(space.db, "lint/summary", msgspec.msgpack.encode(summed))
        database.put(space.db, "lint/summed", state)
    return summed


def observe(space: Space, actor: Actor) -> None:
    """Record when new blocks were first seen. With none, or on a read-only vault, it writes nothing."""
    if actor.role is Role.OWNER and database.get(space.db, "ages/unkept"):
        from garner.upkeep.ages import keep

        keep(space, actor)


def _summed(space: Space, day: date) -> Summary:
    from garner.upkeep.lint.backlogs import folded

    rows = _due(space, day, "id, rule, baseline")
    due = [Finding(named, rule, path, 0, "", baseline=bool(baseline)) for path, named, rule, baseline in rows]
    heard = audible(space, due)
    tendable = (one.path for one in heard if not one.baseline and one.rule in TENDABLE)
    worst = Counter(path for path in tendable if _can_be_tended(space, path)).most_common(_MOST_WORST)
    listed = folded(heard)
    new = [one for one in listed if not one.baseline]
    counts = dict(Counter(one.rule for one in new))
    return Summary(counts, [one.id for one in new], len(listed) - len(new), [path for path, _ in worst])


def _can_be_tended(space: Space, path: str) -> bool:
    from garner.rules.folders import parent

    return not space.policy.capture_folder(parent(path))


def _due(space: Space, day: date, columns: str) -> Iterator[tuple[Any, ...]]:
    """Each row's path, and these columns."""
    from garner.recall.asked import served_paths
    from garner.upkeep.lint.ledger import catch_up

    catch_up(space)
    with space.writing():
        database.put(space.db, "lint/summed", None)  # what has just been looked at may be newer than it
    query = f"""SELECT path, {columns} FROM lint WHERE due <= ?
        AND (NOT if_cited OR path IN (SELECT value FROM json_each(?))) ORDER BY path"""
    return space.db.execute(query, (day.isoformat(), database.as_json(served_paths(space))))
