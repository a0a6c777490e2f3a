"""Asking, searching, and saying how it went."""

from http import HTTPStatus

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import InputError, NotFoundError
from garner.recall.results import Filters
from garner.rules.wording import count
from garner.web import context
from garner.web.addresses import url
from garner.web.rendering import Form, action, done, number, render
from garner.web.seat import Seat

_HITS, _MOST_HITS = 10, 100


def ask(request: Request) -> Response:
    given, answer, problem = request.query_params, None, None
    if question := given.get("q", "").strip():
        try:
            answer = context.brain(request).ask(
                question, keyword=context.keyword(request), as_of=given.get("as_of") or None, prose="plain" not in given
            )
        except InputError as error:
            problem = str(error)
    return render(request, "ask.html", 400 if problem else 200, q=question, answer=answer, problem=problem)


def search(request: Request) -> Response:
    given, result, problem = request.query_params, None, None
    narrowed = {name: given[name] for name in Filters.__struct_fields__ if given.get(name)}
    limit, unvetted = min(number(request, "limit") or _HITS, _MOST_HITS), bool(given.get("unvetted"))
    if query := given.get("q", "").strip():
        try:
            result = context.brain(request).search(
                query, limit=limit, keyword=context.keyword(request), unvetted=unvetted, filters=Filters(**narrowed)
            )
        except (InputError, NotFoundError) as error:
            problem = str(error)
    has_more = result and len(result.hits) == limit < _MOST_HITS
    more = url("/search", q=query, limit=3 * limit, unvetted=int(unvetted), **narrowed) if has_more else None
    shown = {"q": query, "result": result, "problem": problem, "narrowed": narrowed, "unvetted": unvetted, "more": more}
    return render(request, "search.html", 400 if problem else 200, **shown)


@action
def feedback(request: Request, form: Form) -> Response:
    if not form["id"]:  # the facade would take the last question, which may be another tab's
        raise InputError("This form names no answer. Ask again, and give feedback on that.")
    noted = context.brain(request).feedback(form["verdict"], form["text"], on=form["id"], path=form["path"])
    if noted.cards:
        text = f"Noted as wrong. That opened {count(len(noted.cards), 'card')} on what it cited."
        seat = Seat.of(request)
        to = seat.url("/review", card=noted.cards[0], within=noted.space) if seat.decides(noted.space) else form["back"]
        return done(request, to, text, undo=noted.id, after_undo=form["back"])
    if form["in_place"]:
        return Response(status_code=HTTPStatus.NO_CONTENT)
    return done(request, form["back"], f"Noted as {noted.verdict}. {noted.notice or ''}", undo=noted.id)


routes = [Route("/ask", ask), Route("/search", search), Route("/feedback", feedback, methods=["POST"])]
