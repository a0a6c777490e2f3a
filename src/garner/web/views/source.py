"""What a citation opens: the citable text of its source, marked where it was quoted."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.brain import Brain
from garner.errors import NotFoundError
from garner.recall.results import Hit
from garner.web import context
from garner.web.addresses import is_import, obsidian_url
from garner.web.notes import shown_as, source_html
from garner.web.rendering import number, render


def source(request: Request) -> Response:
    brain, given = context.brain(request), request.query_params.get("path", "")
    try:
        note = brain.read(given)
    except NotFoundError:
        approved = brain.approved_quotes(given)
        if not approved and (is_import(given) or not given or not brain.actor.decides):
            raise
        return _unvetted(request, given, approved)
    context.work_in(request, note.space)
    brain = context.brain(request)
    # Once the text has changed, the same line numbers may hold something that was never quoted.
    has_changed = not note.hash.startswith(request.query_params.get("hash", ""))
    first = 0 if has_changed else number(request, "first")
    quoted = (first, number(request, "last", first) if first else 0)
    is_left_out = first and not any(part.lines[0] <= first <= part.lines[1] for part in note.parts)
    return render(
        request,
        "source.html",
        approved=brain.approved_quotes(note.path) if is_left_out else [],
        note=note,
        texts=[source_html(part.text, shown_as(note), part.lines[0], quoted) for part in note.parts],
        quoted=quoted,
        has_changed=has_changed,
        obsidian=obsidian_url(brain.root, note.path),
    )


def _unvetted(request: Request, given: str, approved: list[Hit]) -> Response:
    brain = context.brain(request)
    why = brain.why(given) if brain.actor.decides and not is_import(given) else None
    path = why.path if why else given
    shown = {"path": path, "why": why, "approved": approved, "is_waiting": _is_waiting(brain, path)}
    return render(request, "unvetted.html", obsidian=obsidian_url(brain.root, path), **shown)


def _is_waiting(brain: Brain, path: str) -> bool:
    try:
        return brain.actor.decides and bool(brain.harvest_show(path))
    except NotFoundError:
        return False


routes = [Route("/source", source)]
