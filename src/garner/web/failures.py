"""A failure as a page for people, or as JSON for programs."""

from http import HTTPStatus

import msgspec
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from garner.errors import GarnerError
from garner.web import context
from garner.web.rendering import error_page, status_of

_KINDS = {400: "input", 401: "unauthorized", 403: "refused", 404: "not_found", 413: "too_large"}


class Failure(msgspec.Struct, frozen=True):
    error: str
    message: str


def kind_of(error: type[GarnerError]) -> str:
    """`not_found` for NotFoundError."""
    name = error.__name__.removesuffix("Error")
    return "".join(f"_{letter.lower()}" if letter.isupper() else letter for letter in name).lstrip("_")


def failure(request: Request, error: Exception) -> Response:
    if not isinstance(error, GarnerError | HTTPException):
        error = HTTPException(500, "This is a fault in Garner. The server's log has the details.")
    status = status_of(error)
    if not context.is_for_programs(request):
        response = error_page(request, error)
    else:
        if isinstance(error, HTTPException):
            told = Failure(_KINDS.get(status, HTTPStatus(status).name.lower()), error.detail)
        else:
            told = Failure(kind_of(type(error)), str(error))
        response = Response(msgspec.json.encode(told), status, media_type="application/json")
    response.headers.update(getattr(error, "headers", None) or {})
    return response
