"""The five areas, the evals, and the decision on a release."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import InputError, StaleError
from garner.learning.evals.running import Evaluated
from garner.learning.evals.series import verdict
from garner.learning.health.packet import packet
from garner.web import context
from garner.web.dashboards import columns, paged, period, show
from garner.web.filters import day
from garner.web.rendering import Form, action, done

_RUNS = 30


def areas(request: Request) -> Response:
    return show(request, "health.html", checkup=context.brain(request).health(*period(request), quick=True))


def release(request: Request) -> Response:
    checkup = context.brain(request).health(*period(request), quick=True)
    listed = paged(request, checkup.releases)
    return show(request, "health_release.html", packet=packet(checkup), listed=listed, unchecked=checkup.unchecked)


@action
def decide(request: Request, form: Form) -> Response:
    brain = context.brain(request)
    seen = brain.health_packet(form["since"] or None, form["until"] or None)
    if seen.recommendation != form["recommended"]:
        raise StaleError(f"The recommendation is now to {seen.recommendation}. Read it again, and then decide.")
    change = brain.decide_release(form["decision"], why=form["text"], packet=seen)
    return done(request, form["back"], f"Recorded: {form['decision']}.", undo=change)


def evals(request: Request) -> Response:
    return _evals_page(request, None)


@action
def run(request: Request, form: Form) -> Response:
    """Shown at once, since only a run's outcomes are kept, and not what was answered."""
    keyword = context.keyword(request) or bool(form["keyword"])
    return _evals_page(request, context.brain(request).evaluate(keyword=keyword))


def _evals_page(request: Request, ran: Evaluated | None) -> Response:
    brain = context.brain(request)
    cases, history = brain.eval_cases(quick=True), brain.eval_history()
    results = history[-1].results[-_RUNS:] if history else []
    scored = [(one, sum(one.run.compiled.values()), len(one.run.compiled)) for one in results if one.run.compiled]
    shares = {f"Run {one.run.number}, {day(one.at)}: {right} of {of}": 100 * right / of for one, right, of in scored}
    return show(
        request,
        "health_evals.html",
        listed=paged(request, cases),
        history=history,
        last=results[-1] if results else None,
        shares=columns(shares, 100),
        ran=ran,
        verdict=verdict,
        runs=_RUNS,
        words_only=context.keyword(request),
    )


@action
def add(request: Request, form: Form) -> Response:
    holds, lacks = ([line for line in form[name].split("\n") if line.strip()] for name in ("holds", "lacks"))
    added = context.brain(request).add_eval_case(
        form["text"], holds=holds, lacks=lacks, cites=form["cites"].strip(), unanswered=bool(form["unanswered"])
    )
    return done(request, form["back"], f"Added: {added.case.question}", undo=added.change)


@action
def remove(request: Request, form: Form) -> Response:
    removed = context.brain(request).remove_eval_case(form["id"])
    return done(request, form["back"], f"Removed: {removed.case.question}", undo=removed.change)


@action
def bar(request: Request, form: Form) -> Response:
    try:
        percent, cases = int(form["percent"]), int(form["cases"])
    except ValueError:
        raise InputError("Write the share and the number of cases as whole numbers.") from None
    now = context.brain(request).set_eval_bar(percent=percent, cases=cases).bar
    return done(request, form["back"], f"Bar {now.number} is {now.percent}% of {now.cases} or more cases.")


routes = [
    Route("/health", areas),
    Route("/health/release", release),
    Route("/health/release", decide, methods=["POST"]),
    Route("/health/evals", evals),
    Route("/health/evals", run, methods=["POST"]),
    *(Route(f"/health/evals/{act.__name__}", act, methods=["POST"]) for act in (add, remove, bar)),
]
