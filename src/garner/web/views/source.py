"""What a citation opens: the citable text of its source, marked where it was quoted."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.brain import Brain
from garner.errors import NotFoundError
from garner.web import context
from garner.web.addresses import is_import, obsidian_url
from garner.web.notes import source_html
from garner.web.rendering import number, render


def source(request: Request) -> Response:
    brain, given = context.brain(request), request.query_params.get("path", "")
    try:
        note = brain.read(given)
    except NotFoundError:
        if is_import(given) or not given:
            raise
        why = brain.why(given)
        shown = {"why": why, "is_waiting": _is_waiting(brain, why.path), "obsidian": obsidian_url(brain.root, why.path)}
        return render(request, "unvetted.html", **shown)
    # Once the text has changed, the same line numbers may hold something that was never quoted.
    has_changed = not note.hash.startswith(request.query_params.get("hash", ""))
    first = 0 if has_changed else number(request, "first")
    quoted = (first, number(request, "last", first) if first else 0)
    return render(
        request,
        "source.html",
        note=note,
        parts=[source_html(part.text, note.path, part.lines[0], quoted) for part in note.parts],
        quoted=quoted,
        has_changed=has_changed,
        obsidian=obsidian_url(brain.root, note.path),
    )


def _is_waiting(brain: Brain, path: str) -> bool:
    try:
        return bool(brain.harvest_show(path))
    except NotFoundError:
        return False


routes = [Route("/source", source)]
