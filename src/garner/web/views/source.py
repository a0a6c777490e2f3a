"""What a citation opens: the citable text of its source, marked where it was quoted."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import NotFoundError
from garner.web import context
from garner.web.addresses import is_import, obsidian_url
from garner.web.notes import as_html
from garner.web.rendering import number, render


def source(request: Request) -> Response:
    brain, given = context.brain(request), request.query_params.get("path", "")
    try:
        note = brain.read(given)
    except NotFoundError:
        if is_import(given) or not given:
            raise
        why = brain.why(given)
        return render(request, "unvetted.html", why=why, obsidian=obsidian_url(brain.root, why.path))
    # Once the text has changed, the same line numbers may hold something that was never quoted.
    has_changed = not note.hash.startswith(request.query_params.get("hash", ""))
    first = 0 if has_changed else number(request, "first")
    quoted = (first, number(request, "last", first) if first else 0)
    return render(
        request,
        "source.html",
        note=note,
        parts=[as_html(part.text, note.path, part.lines[0], quoted) for part in note.parts],
        quoted=quoted,
        has_changed=has_changed,
        obsidian=obsidian_url(brain.root, note.path),
    )


routes = [Route("/source", source)]
