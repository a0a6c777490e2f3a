"""Digesting each day once, whichever machine gets to it first."""

import sqlite3
from datetime import date, timedelta

from msgspec import Struct

from garner.errors import InputError
from garner.index import log
from garner.index.evidence import Form
from garner.index.space import Space
from garner.learning import gaps
from garner.learning.digest import activity
from garner.learning.digest.activity import Activity
from garner.rules import days
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change

CATCH_UP_DAYS = 31


class Digested(Body, frozen=True):
    """Only counts. What was mined is in the gaps' own records."""

    kind = "digest"
    day: str
    parts: int = 0  # of conversations, so that one which is staged late is noticed
    conversations: int = 0
    gaps: int = 0
    notice: str | None = None


class Day(Struct, frozen=True):
    activity: Activity
    conversations: int
    gaps: int  # mined from them
    notice: str | None
    ran: bool  # in this call, rather than earlier or on another machine


def catch_up(space: Space, actor: Actor) -> list[Day]:
    """The finished days that were due, oldest first, and yesterday in any case."""
    last = days.today(space.policy.time_zone) - timedelta(1)
    period = activity.between(space, last - timedelta(CATCH_UP_DAYS - 1), last)
    done = [_digest(space, actor, happened, again=False) for happened in period]
    return [day for day in done if day.ran or day.activity.day == last]


def one_day(space: Space, actor: Actor, day: date | None, again: bool) -> Day:
    """By default, yesterday."""
    today = days.today(space.policy.time_zone)
    day = day or today - timedelta(1)
    if day > today:
        raise InputError(f"{day} hasn't begun in the brain's time zone. Give {today} or an earlier day.")
    return _digest(space, actor, activity.between(space, day, day)[0], again)


def _digest(space: Space, actor: Actor, happened: Activity, again: bool) -> Day:
    day = happened.day.isoformat()
    earlier, parts = _records(space.db, day), _parts(space.db, day)
    # Rivals don't add up: the one that saw most stands.
    known = max(earlier.values(), key=lambda one: (one.parts, one.gaps), default=None)
    if known and known.parts >= parts and not again:
        return Day(happened, known.conversations, known.gaps, known.notice, ran=False)
    if not (happened or parts or known):
        return Day(happened, 0, 0, None, ran=False)
    mined = gaps.mine(space, actor, day)
    made = Digested(day, parts, mined.conversations, len(mined.gaps), mined.notice)
    if made != known:
        change = Change(actor, Action.DIGEST)
        change.supersede(earlier)
        change.add(made)
        space.commit(change)
        space.catch_up()
    return Day(happened, made.conversations, made.gaps, made.notice, ran=True)


def _records(db: sqlite3.Connection, day: str) -> dict[str, Digested]:
    every = {record.id: digested for record, digested in log.decoded(db, Digested)}
    return {record: one for record, one in every.items() if one.day == day}


def _parts(db: sqlite3.Connection, day: str) -> int:
    query = """SELECT count(DISTINCT ref) FROM evidence JOIN records USING (id)
        WHERE form = ? AND instr(CAST(body AS TEXT), ?)"""
    return int(db.execute(query, (Form.CONVERSATION, f", {day}:")).fetchone()[0])
