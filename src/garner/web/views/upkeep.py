"""Rot in the notes: findings, checks, lines to confirm, and the week."""

from functools import partial

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import InputError, StaleError
from garner.rules.wording import count
from garner.upkeep.checks.report import Report
from garner.upkeep.lint import TENDABLE
from garner.upkeep.lint.report import RULES
from garner.web import context
from garner.web.addresses import url
from garner.web.dashboards import LISTED, Paged, columns, paged, show
from garner.web.filters import day
from garner.web.rendering import Form, action, done, number


def findings(request: Request) -> Response:
    brain, query = context.brain(request), request.query_params
    rule, path, old = query.get("rule", ""), query.get("path", "").strip(), bool(query.get("old"))
    lint = partial(brain.lint, [path] if path else [], rules=[rule] if rule else [], new=not old, limit=LISTED)
    linted = lint(start=(start := number(request, "start")))
    if start and not linted.findings:
        linted = lint(start=(start := 0))
    listed = Paged(linted.findings, start, LISTED, sum(linted.counts.values()))
    chosen = {"rule": rule, "path": path, "old": int(old)}
    return show(request, "upkeep.html", linted=linted, listed=listed, chosen=chosen, rules=RULES, tendable=TENDABLE)


def muted(request: Request) -> Response:
    return show(request, "upkeep_muted.html", listed=paged(request, context.brain(request).mutes()[::-1]))


@action
def mute(request: Request, form: Form) -> Response:
    silenced = context.brain(request).mute(form["what"], inside=form["inside"] or None)
    return done(request, form["back"], f"Muted {silenced.about}.", undo=silenced.id)


@action
def tend(request: Request, form: Form) -> Response:
    tended = context.brain(request).tend(form["path"], rewrite=bool(form["rewrite"]))
    notices = " ".join(dict.fromkeys(tended.notices))
    if not tended.card:
        return done(
            request, form["back"], f"Garner can mend nothing in {tended.path} by itself. {notices}", tone="warn"
        )
    told = f"{tended.path} changes only if you approve its card. {notices}"
    return done(request, url("/review", card=tended.card.id), told)


def checks(request: Request) -> Response:
    return _checks_page(request, context.brain(request).checks(), ran=False)


@action
def run_checks(request: Request, form: Form) -> Response:
    """Shown at once, since differences are worked out only by a run, and never kept."""
    return _checks_page(request, context.brain(request).check(), ran=True)


def _checks_page(request: Request, report: Report, ran: bool) -> Response:
    failing = {one.id for one in report.findings}
    ordered = sorted(report.checks, key=lambda one: (one.id not in failing, one.state == "passed"))
    return show(request, "upkeep_checks.html", report=report, listed=paged(request, ordered), failing=failing, ran=ran)


@action
def add_checks(request: Request, form: Form) -> Response:
    brain, machine = context.brain(request), form["machine"].strip() or None
    if ids := form.all("id"):
        report = brain.accept_checks(ids, machine=machine)
    else:
        report = brain.add_check(form["place"], form["text"], machine=machine)
    failing = f" {count(len(report.findings), 'check')} there can't pass." * bool(report.findings)
    told = "Written into the note." if report.change else "The note has that check already."
    return done(request, "/upkeep/checks", told + failing, undo=report.change, tone="warn" if failing else "good")


@action
def disallow(request: Request, form: Form) -> Response:
    """Allowing is left to the terminal, so that no browser session can make this machine run a command."""
    context.brain(request).disallow_check(form["id"])
    return done(request, "/upkeep/checks", "No URL or command check runs on this machine until you allow it again.")


def doubts(request: Request) -> Response:
    return show(request, "upkeep_confirm.html", listed=paged(request, context.brain(request).doubts()))


@action
def confirm(request: Request, form: Form) -> Response:
    brain, seen = context.brain(request), form.all("line")
    if not seen:
        raise InputError("Tick the lines that still hold.")
    waiting = {f"{doubt.id} {doubt.hash}": doubt for doubt in brain.doubts()}
    if not waiting.keys() >= set(seen):
        raise StaleError("A note changed after you saw it, so nothing was confirmed. Look at its line again.")
    confirmed = brain.confirm([waiting[one] for one in seen])
    held = sum(not line.citable for line in confirmed.lines)
    told = f"Confirmed {count(len(confirmed.lines), 'line')}." + f" {held:,} still can't be cited." * bool(held)
    return done(request, form["back"], told, undo=confirmed.id)


def week(request: Request) -> Response:
    view = context.brain(request).week(request.query_params.get("until") or None, quick=True)
    asked = {f"{day(one.day)}: {count(one.questions, 'question')}": one.questions for one in view.days}
    return show(request, "upkeep_week.html", week=view, asked=columns(asked))


@action
def digest(request: Request, form: Form) -> Response:
    made = context.brain(request).digest(form["day"] or None, again=bool(form["again"]))
    ran = [one for one in made.days if one.ran]
    told = f"Digested {count(len(ran), 'day')}, and found {count(sum(one.gaps for one in ran), 'gap')}."
    notices = [*dict.fromkeys(one.notice for one in ran if one.notice), *made.undelivered]
    said = " ".join([told if ran else "Nothing new was there to digest.", *notices])
    return done(request, form["back"], said, tone="warn" if notices else "good")


@action
def acknowledge(request: Request, form: Form) -> Response:
    seen = context.brain(request).acknowledge_suggestions(form["id"])
    return done(request, form["back"], "That suggestion won't be shown again.", undo=seen.id)


routes = [
    Route("/upkeep", findings),
    Route("/upkeep/muted", muted),
    Route("/upkeep/mute", mute, methods=["POST"]),
    Route("/upkeep/tend", tend, methods=["POST"]),
    Route("/upkeep/checks", checks),
    Route("/upkeep/checks", run_checks, methods=["POST"]),
    Route("/upkeep/checks/add", add_checks, methods=["POST"]),
    Route("/upkeep/checks/disallow", disallow, methods=["POST"]),
    Route("/upkeep/confirm", doubts),
    Route("/upkeep/confirm", confirm, methods=["POST"]),
    Route("/upkeep/week", week),
    Route("/upkeep/digest", digest, methods=["POST"]),
    Route("/upkeep/acknowledge", acknowledge, methods=["POST"]),
]
