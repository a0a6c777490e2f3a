"""Golden questions, and what a right answer to each holds."""

import unicodedata
from collections.abc import Sequence

import msgspec
from msgspec import Struct

from garner.errors import InputError, NotFoundError, RefusedError
from garner.index import log, lookup
from garner.index.forgotten import Forgotten, spaced, words_of
from garner.index.space import Space
from garner.learning import gaps
from garner.learning.evals import series
from garner.recall.citation import unnumbered
from garner.recall.results import Answer
from garner.review.undo import SHORTEST_ID
from garner.rules.constitution import Action, Actor
from garner.rules.secrets import redact
from garner.store.change import Body, Change, new_id

_LONGEST = 500
_MOST_PHRASES = 20


class Case(Body, frozen=True, omit_defaults=False):
    kind = "eval-case"
    id: str
    question: str
    holds: tuple[str, ...] = ()
    lacks: tuple[str, ...] = ()
    cites: str | None = None  # a note's path
    unanswered: bool = False  # the right thing is to give no answer
    gap: bool = False  # derived from the closed gap with this id, and never stored


class Changed(Struct, frozen=True):
    case: Case
    change: str  # which `undo` takes


def listed(space: Space) -> list[Case]:
    """The owner's cases, then the closed gaps that none of those covers."""
    own = sorted({case.id: case for case in _stored(space).values()}.values(), key=lambda case: case.question)
    asked = {spaced(case.question) for case in own}
    # A gap that reopens stays a case, or losing its answer would fail nothing.
    tried = {case for one in series.every(space.db) for result in one.results for case in result.run.compiled}
    reopened = [(gap.id, gap.question) for gap in gaps.listed(space) if gap.is_waiting and gap.id in tried]
    closed = sorted([*gaps.closed_questions(space), *reopened])
    return own + [Case(gap, question, gap=True) for gap, question in closed if spaced(question) not in asked]


def add_case(
    change: Change,
    question: str,
    holds: Sequence[str] = (),
    lacks: Sequence[str] = (),
    cites: str | None = None,
    unanswered: bool = False,
) -> Case:
    if len(holds) + len(lacks) > _MOST_PHRASES:
        raise InputError(f"A case may have {_MOST_PHRASES} phrases. Split it in two.")
    if unanswered == bool(holds or cites) or (unanswered and lacks):
        raise InputError("Say what a right answer has, with --holds TEXT or --cites NOTE, or else only --unanswered.")
    case = Case(new_id(), _clean(question), tuple(map(_clean, holds)), tuple(map(_clean, lacks)), cites, unanswered)
    change.add(case)
    return case


def add(space: Space, actor: Actor, wanted: Case) -> Changed:
    """A question has one case, so adding it again replaces what was expected."""
    change = Change(actor, Action.EVAL_CASE)
    cites = lookup.find_note(space, wanted.cites).path if wanted.cites else None
    case = add_case(change, wanted.question, wanted.holds, wanted.lacks, cites, wanted.unanswered)
    if Forgotten(space.db).condemns(case.kind, msgspec.json.encode(case)):
        raise RefusedError("That names something which was forgotten, so it can't be kept.")
    change.supersede(record for record, old in _stored(space).items() if spaced(old.question) == spaced(case.question))
    space.commit(change)
    return Changed(case, change.id)


def remove(space: Space, actor: Actor, given: str) -> Changed:
    prefix = given.strip().lower()
    matches = [case for case in listed(space) if len(prefix) >= SHORTEST_ID and case.id.startswith(prefix)]
    if len(matches) != 1:
        raise NotFoundError(f"No one case has the id {given[:40]!a}. `garner eval list` shows them.")
    if (case := matches[0]).gap:
        raise InputError(f"That is a closed gap's question. To drop it: garner gaps dismiss {case.id}")
    change = Change(actor, Action.EVAL_CASE)
    change.supersede(record for record, old in _stored(space).items() if old.id == case.id)
    space.commit(change)
    return Changed(case, change.id)


def fault(case: Case, answer: Answer) -> str | None:
    """Why the answer is wrong, if it is."""
    if case.unanswered:
        return "it was answered" if answer.status == "answered" else None
    if answer.status != "answered" or not answer.citations:
        return "it wasn't answered"
    said = spaced(unnumbered(answer))
    faults = [f"it doesn't hold {phrase!r}" for phrase in case.holds if spaced(phrase) not in said]
    faults += [f"it holds {phrase!r}" for phrase in case.lacks if spaced(phrase) in said]
    if case.cites and all(hit.path != case.cites for hit in answer.citations):
        faults.append(f"it doesn't cite {case.cites}")
    return "; ".join(faults) or None


def _stored(space: Space) -> dict[str, Case]:
    return {record.id: case for record, case in log.decoded(space.db, Case)}


def _clean(text: str) -> str:
    if len(text) > _LONGEST or not words_of(text):
        raise InputError(f"A question or a phrase needs a word, and may have {_LONGEST} characters.")
    line = " ".join(unicodedata.normalize("NFC", text.encode(errors="replace").decode()).split())
    if redact(line) != line:
        raise InputError("That looks like a secret, and a case is kept in the vault. Leave it out.")
    return line
