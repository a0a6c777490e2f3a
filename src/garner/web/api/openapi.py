"""The OpenAPI description, made from the table of calls."""

import functools
from importlib.metadata import version
from typing import Any

import msgspec

from garner.web.api.table import CALLS, PREFIX, Call
from garner.web.failures import Failure

Json = dict[str, Any]


@functools.cache
def description() -> Json:
    types = [Failure, *(one for call in CALLS.values() for one in (call.arguments, *call.results))]
    schemas, components = msgspec.json.schema_components(types, ref_template="#/components/schemas/{name}")
    schema_of = dict(zip(types, schemas, strict=True))
    return {
        "openapi": "3.1.0",
        "info": {"title": "Garner", "version": version("garner-brain")},
        "security": [{"token": []}],
        "paths": {f"{PREFIX}/{name}": {"post": _operation(call, schema_of)} for name, call in CALLS.items()},
        "components": {"schemas": components, "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}},
    }


def _operation(call: Call, schema_of: dict[Any, Json]) -> Json:
    results = [schema_of[result] for result in call.results]
    return {
        "operationId": call.name,
        "tags": [call.subject],
        "description": call.help,
        "requestBody": _content(schema_of[call.arguments]),
        "responses": {
            "200": {"description": "The result.", **_content({"anyOf": results} if results[1:] else results[0])},
            "default": {"description": "What went wrong, and what to try.", **_content(schema_of[Failure])},
        },
    }


def _content(schema: Json) -> Json:
    return {"content": {"application/json": {"schema": schema}}}
