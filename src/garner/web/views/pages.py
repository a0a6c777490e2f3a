"""Compiled pages, their history, and what a person can say of each claim."""

import hashlib
from contextlib import suppress

import msgspec
from starlette.requests import Request
from starlette.responses import RedirectResponse, Response
from starlette.routing import Route

from garner.errors import InputError, NotFoundError, StaleError
from garner.knowledge.acts import Remembered
from garner.knowledge.page import CitedClaim, Page
from garner.rules.constitution import MINE
from garner.rules.wording import count
from garner.upkeep.forget.plan import Forgetting
from garner.web import context
from garner.web.addresses import url
from garner.web.charts import neighbourhood
from garner.web.rendering import Form, action, done, interim, number, render

_LISTED = 60


def index(request: Request) -> Response:
    wanted, stubs = request.query_params.get("q", "").strip(), bool(request.query_params.get("stubs"))
    if left := context.brain(request).prepare_pages(stubs=stubs, briefly=True):
        return interim(request, "pages_waiting.html", left=left)
    entries = [one for one in context.brain(request).pages(stubs=stubs) if wanted.casefold() in one.name.casefold()]
    start = number(request, "start") if number(request, "start") < len(entries) else 0
    return render(request, "pages.html", entries=entries, q=wanted, stubs=stubs, start=start, size=_LISTED)


def page(request: Request) -> Response:
    brain, given = context.brain(request), request.query_params
    name, as_of = given.get("name", ""), given.get("as_of") or None
    try:
        shown = brain.page(name, as_of=as_of)
    except NotFoundError:
        with suppress(NotFoundError):
            if not as_of:  # a linked note may have too little prose to make a page
                return RedirectResponse(url("/source", path=brain.read(name).path))
        raise
    if shown.space == MINE:  # so that a fact added to a private subject doesn't tell the team of it
        context.work_in(request, MINE)
    return render(request, "page.html", page=shown, as_of=as_of, graph=neighbourhood(shown.links))


def history(request: Request) -> Response:
    revisions = context.brain(request).page_history(request.query_params.get("name", ""))
    return render(request, "page_history.html", history=revisions, start=number(request, "start"), size=_LISTED)


def claim(request: Request) -> Response:
    shown, found = _claim(request)
    return render(request, "claim.html", page=shown, claim=found)


def _claim(request: Request) -> tuple[Page, CitedClaim]:
    shown = context.brain(request).page(request.query_params.get("name", ""), prose=False)
    found = next((one for one in shown.claims if one.id == request.query_params.get("id")), None)
    if not found:
        raise NotFoundError(f"{shown.name} no longer makes that claim. Its page shows what holds now.")
    context.work_in(request, found.space)
    return shown, found


@action
def rollback(request: Request, form: Form) -> Response:
    result = context.brain(request).rollback(form["name"], form["revision"])
    text = f"Rolled back. {result.name} serves that revision until your next decision on it."
    return done(request, url("/page/history", name=result.name), text, undo=result.id)


@action
def correct(request: Request, form: Form) -> Response:
    return _said(request, "Corrected", context.brain(request).correct(form["name"], form["id"], form["text"]))


@action
def reconfirm(request: Request, form: Form) -> Response:
    return _said(request, "Re-confirmed", context.brain(request).reconfirm(form["name"], form["id"]))


@action
def remember(request: Request, form: Form) -> Response:
    said = context.brain(request).remember(form["name"], form["predicate"], form["text"], since=form["since"] or None)
    return _said(request, "Remembered", said, after_undo="/pages")  # undoing may leave no page


def _said(request: Request, verb: str, said: Remembered, after_undo: str = "") -> Response:
    to = url("/page", name=said.subject)
    if said.card:
        return done(request, "/shares", f"It waits for a reviewer. {said.text}.", undo=said.id)
    if said.known:
        return done(request, to, f"Your word on this already stands. {said.text}.")
    text = f"{verb}. {said.text}." + " Agents don't see it." * said.private
    if said.space != context.brain(request).spaces[0]:
        text += " It is kept in your own space." if said.space == MINE else " It is kept in the team's space."
    return done(request, to, text, undo=said.id, after_undo=after_undo)


def preview(request: Request) -> Response:
    if path := request.query_params.get("path"):
        if (plan := context.brain(request).preview_forget(path)).kind != "note":
            raise InputError("There is no such note to forget.")
        return render(request, "forget.html", page=None, path=path, plan=plan, seen=_digest(plan))
    shown, found = _claim(request)
    plan = context.brain(request).preview_forget(found.id)
    return render(request, "forget.html", page=shown, claim=found, plan=plan, seen=_digest(plan))


@action
def forget(request: Request, form: Form) -> Response:
    brain = context.brain(request)
    plan = brain.preview_forget(form["id"])
    if _digest(plan) != form["seen"]:
        raise StaleError("What this would erase has changed since you saw it. Nothing was erased. Look again.")
    erased = brain.forget(form["id"], shown=plan)
    text = f"Erased {count(sum(erased.records.values()), 'record')}{' and the note' * (erased.kind == 'note')}."
    if erased.notes:
        text += f" Your own notes still say it: {', '.join(dict.fromkeys(place.path for place in erased.notes))}."
    if erased.remaining:
        text += f" {erased.remaining:,} couldn't be removed from disk yet. Run garner doctor."
    return done(request, "/pages", text, tone="warn" if erased.notes or erased.remaining else "good")


def _digest(plan: Forgetting) -> str:
    return hashlib.sha256(msgspec.json.encode((plan.kind, plan.names, plan.items, plan.deleted))).hexdigest()


routes = [
    Route("/pages", index),
    Route("/page", page),
    Route("/page/history", history),
    Route("/page/rollback", rollback, methods=["POST"]),
    Route("/page/remember", remember, methods=["POST"]),
    Route("/claim", claim),
    Route("/claim/correct", correct, methods=["POST"]),
    Route("/claim/reconfirm", reconfirm, methods=["POST"]),
    Route("/forget", preview),
    Route("/forget", forget, methods=["POST"]),
]
