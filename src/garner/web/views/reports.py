"""Making, reading and deleting reports."""

import re

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import InputError
from garner.learning.reports import SUBJECTS
from garner.rules.constitution import MINE
from garner.web import context
from garner.web.dashboards import paged, show
from garner.web.rendering import Form, action, done

# A report carries its own styles. The sandbox gives it no script, no form and no share in this app's origin.
_SEALED = "sandbox allow-popups; default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'"


def listed(request: Request) -> Response:
    return show(request, "reports.html", listed=paged(request, context.brain(request).reports()), subjects=SUBJECTS)


def document(request: Request) -> Response:
    key, saved_as = request.query_params.get("id", ""), request.query_params.get("save")
    pdf = saved_as == "pdf"
    data = context.brain(request).report_document(key, pdf=pdf)
    headers = {"Content-Security-Policy": _SEALED}
    if saved_as:
        name = f"report-{re.sub('[^0-9a-z]', '', key)[:8]}.{'pdf' if pdf else 'html'}"
        headers["Content-Disposition"] = f'attachment; filename="{name}"'
    return Response(data, headers=headers, media_type="application/pdf" if pdf else "text/html")


@action
def make(request: Request, form: Form) -> Response:
    if form["subject"] not in SUBJECTS:  # `Brain.report` would take anything else for a file of this machine
        raise InputError(f"Choose one of these reports: {', '.join(SUBJECTS)}.")
    made = context.brain(request).report(form["subject"], since=form["since"] or None, until=form["until"] or None)
    return _made(request, made.id, made.title)


@action
def write(request: Request, form: Form) -> Response:
    made = context.brain(request).write_report(form["text"])
    context.work_in(request, MINE)  # where it is kept, on a server
    return _made(request, made.id, made.title)


def _made(request: Request, key: str | None, title: str) -> Response:
    if not key:
        return done(request, "/reports", "That report names something forgotten, so it can't be kept.", tone="warn")
    return done(request, "/reports", f"Made “{title}”.")


@action
def delete(request: Request, form: Form) -> Response:
    return done(request, form["back"], "Deleted the report.", undo=context.brain(request).delete_report(form["id"]))


routes = [
    Route("/reports", listed),
    Route("/reports/document", document),
    *(Route(f"/reports/{act.__name__}", act, methods=["POST"]) for act in (make, write, delete)),
]
