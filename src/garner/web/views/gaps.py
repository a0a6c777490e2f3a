"""What went unanswered, and what people thought of the answers."""

from collections import Counter

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import NotFoundError
from garner.learning.gaps.records import NEEDS, PRIORITIES
from garner.web import context
from garner.web.dashboards import paged, show
from garner.web.rendering import Form, action, done
from garner.web.seat import Seat

_LISTED = 20
_MOST_TO_MERGE = 300


def listed(request: Request) -> Response:
    found, settled = context.brain(request).gaps(quick=True), bool(request.query_params.get("settled"))
    gaps = paged(request, [gap for gap in found.gaps if gap.is_waiting != settled], _LISTED)
    states = Counter(gap.status for gap in found.gaps)
    return show(request, "gaps.html", listed=gaps, settled=settled, states=states, found=found, kinds=NEEDS)


def one(request: Request) -> Response:
    found = context.brain(request).gaps(quick=True)
    gaps = found.gaps
    if not (gap := next((gap for gap in gaps if gap.id == request.query_params.get("id")), None)):
        raise NotFoundError("There is no such gap. It may have been merged into another.")
    words = set(gap.question.casefold().split())
    others = sorted(
        (other for other in gaps if other is not gap),
        key=lambda other: -len(words.intersection(other.question.casefold().split())),
    )
    return show(request, "gap.html", gap=gap, others=others[:_MOST_TO_MERGE], priorities=PRIORITIES, found=found)


def feedback(request: Request) -> Response:
    given = context.brain(request).feedback_given()
    verdicts = Counter(one.verdict for one in given)
    return show(request, "gaps_feedback.html", listed=paged(request, given), verdicts=verdicts)


@action
def recheck(request: Request, form: Form) -> Response:
    context.brain(request).gaps()
    return done(request, form["back"], "Every gap is up to date.")


@action
def record(request: Request, form: Form) -> Response:
    reported = context.brain(request).record_gap(form["text"], kind=form["kind"], detail=form["detail"])
    if (seat := Seat.of(request)).in_team:
        to = seat.url("/gaps/one", id=reported.id, within=seat.own)
        return done(request, to, "Recorded in your own space. Share it to ask the team.")
    return done(request, "/gaps", f"Recorded: {reported.question}")


@action
def answer(request: Request, form: Form) -> Response:
    private, share = form["audience"] == "private", form["audience"] == "shared"
    handled = context.brain(request).answer_gap(form["id"], form["answer"], private=private, share=share)
    told = "Answered, and it can be cited now." if handled.gap.is_waiting else "Answered, and the gap is closed."
    if handled.private:
        told += " The answer is private, so agents still go without."
    return done(request, form["back"], told, undo=handled.change, tone="warn" if handled.gap.is_waiting else "good")


@action
def assign(request: Request, form: Form) -> Response:
    handled = context.brain(request).assign_gap(form["id"], form["owner"], priority=form["priority"] or None)
    told = f"Assigned to {handled.gap.owner or 'nobody'}, with {handled.gap.priority} priority."
    return done(request, form["back"], told, undo=handled.change)


@action
def dismiss(request: Request, form: Form) -> Response:
    handled = context.brain(request).dismiss_gap(form["id"], form["text"])
    return done(request, form["back"], f"Dismissed: {handled.gap.question}", undo=handled.change)


@action
def merge(request: Request, form: Form) -> Response:
    handled = context.brain(request).merge_gaps(form["id"], form["into"])
    return done(request, "/gaps", f"They are one gap now: {handled.gap.question}", undo=handled.change)


routes = [
    Route("/gaps", listed),
    Route("/gaps/one", one),
    Route("/gaps/feedback", feedback),
    *(
        Route(f"/gaps/{act.__name__}", act, methods=["POST"])
        for act in (recheck, record, answer, assign, dismiss, merge)
    ),
]
