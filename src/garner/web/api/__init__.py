"""The JSON API: each call of the table as `POST /api/v1/NAME`, and the description of them all."""

import msgspec
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import NotFoundError
from garner.web import context
from garner.web.api.openapi import description
from garner.web.api.table import CALLS, PREFIX


async def call(request: Request) -> Response:
    return await run_in_threadpool(_call, request, await request.body())


def describe(request: Request) -> Response:
    return _json(description())


def _call(request: Request, body: bytes) -> Response:
    if not (wanted := CALLS.get(request.path_params["name"])):
        raise NotFoundError(f"There is no such call. {PREFIX}/openapi.json lists them.")
    arguments = wanted.read(body)
    if "keyword" in arguments and context.keyword(request):
        arguments["keyword"] = True
    return _json(wanted.run(context.brain(request), arguments))


def _json(result: object) -> Response:
    return Response(msgspec.json.encode(result), media_type="application/json")


routes = [Route(f"{PREFIX}/openapi.json", describe), Route(f"{PREFIX}/{{name}}", call, methods=["POST"])]
