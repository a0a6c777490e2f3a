"""What would make the brain answer better. Each is derived from the questions of many days, and goes with its cause."""

import shlex
from collections.abc import Iterator, Sequence
from typing import Literal

import msgspec
from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.index import log
from garner.index.space import Space
from garner.knowledge.names import digest
from garner.learning import gaps
from garner.review.explain import command
from garner.review.undo import SHORTEST_ID
from garner.rules import days
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change
from garner.upkeep.harvest.model import ItemKind
from garner.upkeep.harvest.waiting import survey
from garner.upkeep.harvest.wanted import in_order

Kind = Literal["vet", "page", "skill", "own"]

_OFTEN = 3
_WANTS = {"page": "garner remember SUBJECT PREDICATE VALUE", "skill": "garner skills"}
_ADVICE = {"page": "Facts would give it a page", "skill": "Write it as a skill, in _garner/skills/NAME/SKILL.md"}


class Acknowledgement(Body, frozen=True):
    kind = "suggestion-acknowledgement"
    suggestion: str
    about: str  # so that forgetting its subject takes this too


class Suggestion(Struct, frozen=True):
    id: str
    kind: Kind
    about: str  # a path or a question
    count: int  # the askings behind it
    text: str
    command: str
    acknowledged: bool = False


class Acknowledged(Struct, frozen=True):
    id: str | None  # of the change, which `undo` takes; None if there was nothing to do
    suggestions: list[Suggestion]


def suggestions(space: Space, actor: Actor) -> list[Suggestion]:
    """The most asked first, acknowledged ones too. Call once the space is refreshed."""
    records = log.of_kind(space.db, Acknowledgement.kind)
    seen = {msgspec.json.decode(record.body, type=Acknowledgement).suggestion for record in records}
    found = sorted([*_to_vet(space, actor), *_to_write(space), *_to_own(space)], key=lambda one: (-one.count, one.id))
    return [msgspec.structs.replace(one, acknowledged=one.id in seen) for one in found]


def acknowledge(space: Space, actor: Actor, given: Sequence[str]) -> Acknowledged:
    every, change = suggestions(space, actor), Change(actor, Action.DIGEST)
    chosen = list(dict.fromkeys(_find(every, prefix.strip().lower()) for prefix in given))
    for one in chosen:
        if not one.acknowledged:
            change.add(Acknowledgement(one.id, one.about))
    if change:
        space.commit(change)
    return Acknowledged(change.id if change else None, [msgspec.structs.replace(s, acknowledged=True) for s in chosen])


def _find(every: Sequence[Suggestion], prefix: str) -> Suggestion:
    found = [one for one in every if one.id.startswith(prefix)]
    if not found:
        raise NotFoundError(f"There is no suggestion {prefix[:40]!r}. `garner digest` lists them.")
    if len(found) > 1 or len(prefix) < SHORTEST_ID:
        raise InputError(f"{prefix!r} is too short to name a suggestion. Give more of its id.")
    return found[0]


def _to_vet(space: Space, actor: Actor) -> Iterator[Suggestion]:
    for item in in_order(space, actor, survey(space).items):
        if missed := [question for question in item.questions if question.unanswered]:
            times = sum(question.times for question in missed)
            more = f" and {len(missed) - 1} more" * (len(missed) > 1)
            text = f"If vetted, {item.path} may answer “{missed[0].text}”{more} ({_asked(times)})."
            verb = {ItemKind.INBOX: "promote", ItemKind.IMPORT: "trust"}.get(item.kind, "adopt")
            yield Suggestion(digest("vet", item.path), "vet", item.path, times, text, command(verb, item.path))


def _to_write(space: Space) -> Iterator[Suggestion]:
    for one in gaps.recurring(space, days.today(space.policy.time_zone)):
        text = f"“{one.question}” keeps coming back ({_asked(one.count)}). {_ADVICE[one.wants]}."
        yield Suggestion(digest(one.wants, one.id), one.wants, one.question, one.count, text, _WANTS[one.wants])


def _to_own(space: Space) -> Iterator[Suggestion]:
    for gap in gaps.listed(space):
        if gap.status == "open" and gap.count >= _OFTEN:
            text = f"“{gap.question}” is still open, with no owner ({_asked(gap.count)})."
            button = f"garner gaps answer {shlex.quote(gap.id[:8])} TEXT"
            yield Suggestion(digest("own", gap.id), "own", gap.question, gap.count, text, button)


def _asked(times: int) -> str:
    return "asked once" if times == 1 else f"asked {times:,} times"
