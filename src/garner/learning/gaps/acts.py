"""Reporting a gap, and what the owner does about one."""

import hashlib
from datetime import UTC, date, datetime
from itertools import islice

from msgspec import Struct

from garner.errors import InputError, NotFoundError, RefusedError
from garner.index.evidence import Evidence, Form, Trust
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.knowledge.statements import one_line
from garner.learning.gaps.listing import Case, Gap, cases
from garner.learning.gaps.records import NEEDS, PRIORITIES, Field, Miss, Triage, asker, asks, keepable
from garner.recall.gist import gist, gist_id
from garner.recall.given import series_of
from garner.review.undo import SHORTEST_ID
from garner.rules.constitution import Action, Actor
from garner.rules.secrets import redact
from garner.rules.sensitive import classify
from garner.store.change import Change, new_id, timestamp

_RECENT_QUESTIONS = 200


class Reported(Struct, frozen=True):
    """It tells nothing of who else asked, since an agent reads it."""

    id: str
    question: str


class Handled(Struct, frozen=True):
    change: str  # which `undo` takes
    gap: Gap
    private: bool = False  # the answer is kept from agents


def report(space: Space, actor: Actor, question: str, kind: str, detail: str) -> Reported:
    change = Change(actor, Action.GAP)
    space.policy.require(actor, Action.CAPTURE)
    if not (need := next((need for need in NEEDS if need == kind), None)):
        raise InputError(f"A gap's kind is one of: {', '.join(NEEDS)}.")
    question = keepable(space, "question", question)
    miss = Miss(
        key=new_id(),
        question=question,
        at=timestamp(),
        origin="report",
        need=need,
        detail=keepable(space, "detail", detail, required=False),
        asker=asker(actor),
        by_owner=actor.sees_private,
        in_spite_of=_just_cited(space, actor, question),
    )
    change.add(miss)
    space.commit(change)
    return Reported(gist_id(miss.question, space.policy.language), miss.question)


def _just_cited(space: Space, actor: Actor, question: str) -> tuple[str, ...]:
    """Whoever is answered and then reports the question as a gap has read that answer, and found it none."""
    language = space.policy.language
    for one in islice(asks(space), _RECENT_QUESTIONS):
        is_theirs = (one.actor, one.name) == (actor.id, actor.name)
        if is_theirs and gist(one.question, language) == gist(question, language):
            return tuple(one.served.values()) if one.status == "answered" else ()
    return ()


def find(space: Space, given: str) -> Case:
    prefix = given.strip().lower()
    known = cases(space) if len(prefix) >= SHORTEST_ID else []
    found = [case for case in known if case.id.startswith(prefix)]
    # `ask` prints the id of the question that it missed.
    found = found or [case for case in known if any(miss.key.startswith(prefix) for miss in case.misses)]
    if len(found) != 1:
        raise NotFoundError(f"No one gap has the id {given!a}. `garner gaps --all` lists them.")
    return found[0]


def assign(space: Space, change: Change, case: Case, owner: str | None, priority: str | None) -> None:
    if owner is None and priority is None:
        raise InputError("Give an owner, a priority or both.")
    if priority not in (None, *PRIORITIES):
        raise InputError(f"A priority is one of: {', '.join(PRIORITIES)}.")
    if owner is not None:
        _set(change, case, "owner", keepable(space, "owner", owner, required=False))
    if priority:
        _set(change, case, "priority", priority)


def dismiss(space: Space, change: Change, case: Case, reason: str) -> None:
    _set(change, case, "dismissed", keepable(space, "reason", reason, required=False))


def merge(change: Change, case: Case, into: Case) -> None:
    if case.id == into.id:
        raise InputError("Those are one gap already.")
    change.add(Triage(case.question, "same-as", into.question))


def answer(space: Space, change: Change, case: Case, text: str, private: bool, share: bool) -> bool:
    """Adds the answer as trusted evidence. Returns whether it is private, as a sensitive one is unless shared."""
    text = one_line("value", text) if text.strip() else keepable(space, "answer", text)
    said = f"{case.question} {text}"
    if redact(text) != text or redact(f"{case.question.rstrip('?')}: {text}").endswith("]") > text.endswith("]"):
        raise RefusedError("That looks like a key or a password. Say where it is kept instead; Garner keeps none.")
    space.policy.require_within_limits(said)
    if Forgotten(space.db).named_in(said):
        raise RefusedError("That names something that was forgotten. `garner forget --allow NAME` lifts that.")
    private = private or (not share and classify(case.question, text, False) is not None)
    version, language = datetime.now(UTC).isoformat(), space.policy.language
    # One item for each gist, as merged gaps have several.
    wordings = {series_of(miss.question, language): miss.question for miss in reversed(case.misses)}
    items = [
        Evidence(
            ref=hashlib.sha256(f"{series}{version}{text}".encode()).hexdigest()[:16],
            form=Form.DOCUMENT,
            title=question,
            text=text,
            date=date.today().isoformat(),
            date_from="asserted",
            author=asker(change.actor),
            private=private,
            series=series,
            version=version,
        )
        for series, question in wordings.items()
    ]
    for item in items:
        change.add(item)
    change.add(Trust("item", tuple(item.ref for item in items)))
    _unset(change, case, "dismissed")
    return private


def _set(change: Change, case: Case, field: Field, value: str) -> None:
    _unset(change, case, field)
    change.add(Triage(case.question, field, value))


def _unset(change: Change, case: Case, field: Field) -> None:
    change.supersede(record for record, _, said in case.triage if said.field == field)
