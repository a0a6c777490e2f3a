"""The pages, the JSON API and MCP as one ASGI app, behind a door."""

import pkgutil
from collections.abc import Sequence
from importlib import import_module

from starlette.applications import Starlette
from starlette.exceptions import HTTPException
from starlette.routing import BaseRoute, Mount
from starlette.staticfiles import StaticFiles
from starlette.types import ASGIApp

from garner.errors import GarnerError
from garner.web import api, mcp_route, views
from garner.web.door import Door
from garner.web.failures import failure
from garner.web.guards import STATIC, Guarded


def build_app(door: Door, *, keyword: bool = False, more: Sequence[BaseRoute] = ()) -> ASGIApp:
    """With `keyword`, searches match words only and the model for meaning is never loaded.

    The routes in `more` are behind the door too.
    """
    static = Mount(STATIC, StaticFiles(packages=[("garner.web", "static")]))
    routes = [*door.routes, static, *more, *api.routes, *mcp_route.routes, *_pages()]
    app = Starlette(routes=routes, exception_handlers=dict.fromkeys((GarnerError, HTTPException, Exception), failure))
    app.state.keyword = keyword
    return Guarded(app, door)


def _pages() -> list[BaseRoute]:
    modules = pkgutil.iter_modules(views.__path__, f"{views.__name__}.")
    return [route for module in modules for route in import_module(module.name).routes]
