"""What people and agents thought of an answer or a search, tied to what it cited."""

import sqlite3
from collections.abc import Sequence
from datetime import date
from typing import Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, NotFoundError
from garner.index.space import Space
from garner.learning import disputes
from garner.learning.disputes import Dispute
from garner.learning.gaps.records import asker, in_force, keepable
from garner.recall.asked import Asked, questions, tally
from garner.recall.results import CompiledFrom
from garner.review import cards
from garner.review.undo import SHORTEST_ID
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change, timestamp

Verdict = Literal["helpful", "unhelpful", "wrong"]

VERDICTS: tuple[Verdict, ...] = get_args(Verdict)


class Feedback(Body, frozen=True, kw_only=True, omit_defaults=False):
    kind = "feedback"
    asked: str  # the id of the answer or the search
    of: str  # `ask` or `search`
    question: str
    verdict: Verdict
    reason: str
    at: str
    by: str
    by_agent: bool
    surface: str
    cited: list[tuple[str, str]]  # each path, with the start of the hash that it had
    pages: list[CompiledFrom]  # with their revisions, and the claims that were stated
    disputes: list[Dispute]

    @property
    def helpful(self) -> bool:
        return self.verdict == "helpful"


class Noted(Struct, frozen=True):
    id: str  # which `undo` takes
    asked: str
    question: str
    verdict: Verdict
    cards: list[str]
    notice: str | None  # why "wrong" opened no card
    space: str = ""  # where the first card waits


def given(db: sqlite3.Connection) -> list[Feedback]:
    """Oldest first. Each giver's last word on each answer."""
    return [feedback for _, feedback in in_force(db, Feedback)]


def give(spaces: Sequence[Space], actor: Actor, verdict: str, reason: str, on: str, path: str, today: date) -> Noted:
    """Call once the spaces are refreshed, with the one worked in first."""
    worked_in, spaces = spaces[0], sorted(spaces, key=lambda one: one.shared)
    space, change = spaces[0], Change(actor, Action.FEEDBACK)
    if not (known := next((one for one in VERDICTS if one == verdict), None)):
        raise InputError(f"Feedback is one of: {', '.join(VERDICTS)}.")
    reason, asked = keepable(space, "reason", reason, required=False), _find(space, actor, on)
    if path and path not in asked.served:
        raise InputError(f"That result didn't cite {path[:200]!a}. Give a path just as it was cited.")
    feedback = Feedback(
        asked=asked.id,
        of=asked.kind,
        question=asked.question,
        verdict=known,
        reason=reason,
        at=timestamp(),
        by=asker(actor),
        by_agent=actor.is_agent,
        surface=actor.surface,
        cited=list(asked.served.items()),
        pages=list(asked.pages),
        disputes=disputes.raised_by(spaces, actor, asked, path, today) if known == "wrong" else [],
    )
    is_first = worked_in.shared and all(earlier.asked != asked.id for earlier in given(space.db))
    opened = {space.name: _keep(space, change, feedback)} | {
        team.name: _object(team, spaces, actor, change.id, feedback, asked, path, today)
        for team in spaces[1:]
        if actor.within(team.name).may(Action.FEEDBACK)
    }
    if is_first and asked.teams:
        tally(worked_in, "vote", feedback.helpful)
    waiting = {one.name: _undecided(one, opened.get(one.name, ())) for one in spaces}
    listed = [card for in_space in waiting.values() for card in in_space]
    notice = _why_no_card(asked, any(opened.values())) if known == "wrong" and not listed else None
    first_in = next((name for name, in_space in waiting.items() if in_space), space.name)
    return Noted(change.id, asked.id, asked.question, known, listed, notice, first_in)


def _keep(space: Space, change: Change, feedback: Feedback, only_disputes: bool = False) -> list[str]:
    """It replaces the giver's earlier word on the same answer. Returns the cards that it calls for."""
    opened = [dispute.card for dispute in feedback.disputes]
    for record, earlier in in_force(space.db, Feedback):
        if (earlier.asked, earlier.by, earlier.by_agent) == (feedback.asked, feedback.by, feedback.by_agent):
            change.supersede([record.id])
            others = [old for old in earlier.disputes if feedback.verdict == "wrong" and old.card not in opened]
            feedback = replace(feedback, disputes=[*others, *feedback.disputes])
    if feedback.disputes or not only_disputes:
        change.add(feedback)
    if change:
        space.commit(change)
    return opened


def _object(
    team: Space, spaces: Sequence[Space], actor: Actor, key: str, own: Feedback, asked: Asked, path: str, today: date
) -> list[str]:
    """A team hears who called which of its own claims or passages wrong, and never the question or the reason."""
    actor, ordered = actor.within(team.name), [team, *(space for space in spaces if space is not team)]
    change = Change(actor, Action.FEEDBACK)
    change.id = key  # so that one `undo` takes back both
    raised = disputes.raised_by(ordered, actor, asked, path, today) if own.verdict == "wrong" else []
    return _keep(team, change, replace(own, question="", reason="", cited=[], pages=[], disputes=raised), True)


def _undecided(space: Space, opened: Sequence[str]) -> list[str]:
    decided = {decision.card for _, decision in cards.decisions(space.db)} if opened else set()
    return [card for card in opened if card not in decided]


def _find(space: Space, actor: Actor, on: str) -> Asked:
    """Anyone but the owner can speak only of what they were served themselves."""
    prefix = on.strip().lower()
    for asked in questions(space) if not prefix or len(prefix) >= SHORTEST_ID else ():
        is_theirs = actor.sees_private or (asked.actor, asked.name) == (actor.id, actor.name)
        if is_theirs and asked.kind != "unvetted" and asked.id.startswith(prefix):
            return asked
    which = f"with the id {on[:40]!a} " * bool(prefix)
    raise NotFoundError(f"There is no answer or search {which}to give feedback on, on this machine. Ask again first.")


def _why_no_card(asked: Asked, was_decided: bool) -> str:
    if was_decided:
        return "No card was opened: the owner has already decided on this."
    if not asked.served:
        return "No card was opened: that result cited nothing."
    return (
        "No card was opened: what it cited has changed since, or was only nearby. Ask again, and give feedback on that."
    )
