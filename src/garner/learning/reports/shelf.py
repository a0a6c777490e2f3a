"""Stored reports. Only their Markdown is kept, where `forget` can read it and no search can."""

import sqlite3
from datetime import datetime

import msgspec
from msgspec import Struct

from garner.errors import NotFoundError, RefusedError
from garner.index import log
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.review.undo import SHORTEST_ID
from garner.rules.constitution import Action, Actor, Role
from garner.store.change import Body, Change

MOST_FROM_AGENTS = 200


class Report(Body, frozen=True):
    kind = "report"
    title: str
    subject: str  # empty for someone's own text
    owner: str
    made: datetime
    markdown: str
    agent: str = ""  # the name of the one that wrote it


class Listed(Struct, frozen=True):
    id: str
    title: str
    subject: str
    owner: str
    agent: str
    made: datetime


def reports(db: sqlite3.Connection, actor: Actor) -> dict[str, Report]:
    """By id, newest first. The vault's owner sees all, and an agent its own."""
    seen = [item for item in _all(db).items() if actor.role is Role.OWNER or _is_by(item[1], actor)]
    return dict(sorted(seen, key=lambda item: (item[1].made, item[0]), reverse=True))


def listed(db: sqlite3.Connection, actor: Actor) -> list[Listed]:
    return [Listed(key, r.title, r.subject, r.owner, r.agent, r.made) for key, r in reports(db, actor).items()]


def find(db: sqlite3.Connection, actor: Actor, given: str) -> tuple[str, Report]:
    prefix = given.strip().lower()
    found = [item for item in reports(db, actor).items() if item[0].startswith(prefix)]
    if len(prefix) < SHORTEST_ID or len(found) != 1:
        raise NotFoundError(f"No one report has the id {given[:80]}. `garner report` lists them.")
    return found[0]


def keep(space: Space, actor: Actor, report: Report) -> str | None:
    """The same text from the same writer is one report. One that names something forgotten can't be stored."""
    change = Change(actor, Action.REPORT)
    if Forgotten(space.db).condemns(Report.kind, msgspec.json.encode(report)):
        if actor.is_agent:
            raise RefusedError("The report names something that the owner has had forgotten. Leave that out.")
        return None
    stored = _all(space.db)
    for key, other in stored.items():
        if other.markdown == report.markdown and _is_by(other, actor):
            return key
    if report.agent and sum(bool(other.agent) for other in stored.values()) >= MOST_FROM_AGENTS:
        raise RefusedError(f"Agents have {MOST_FROM_AGENTS} reports stored. Ask the owner to delete some.")
    key = change.add(report)
    space.commit(change)
    return key


def delete(space: Space, actor: Actor, key: str) -> str:
    change = Change(actor, Action.DELETE_REPORT)
    change.supersede([key])
    space.commit(change)
    return change.id


def agent_name(actor: Actor) -> str:
    return (actor.name or "An agent") if actor.is_agent else ""


def _all(db: sqlite3.Connection) -> dict[str, Report]:
    return {record.id: report for record, report in log.decoded(db, Report)}


def _is_by(report: Report, actor: Actor) -> bool:
    return (report.owner, report.agent) == (actor.id, agent_name(actor))
