"""`garner server`, and what its commands share."""

import functools
from collections.abc import Callable
from contextlib import closing
from importlib.util import find_spec
from typing import TYPE_CHECKING, Any

import click

from garner import extras
from garner.cli import LazyGroup
from garner.cli.output import Session
from garner.errors import InputError

if TYPE_CHECKING:
    from garner.server.node import Node
    from garner.server.settings import Settings

# Each command and its module, in the order of the help.
COMMANDS = {
    "init": "server.start",
    "run": "server.start",
    "worker": "server.operations",
    "jobs": "server.operations",
    "health": "server.operations",
    "dashboard": "server.operations",
    "tenants": "server.tenants",
    "people": "server.tenants",
    "invite": "server.tenants",
    "flags": "server.tenants",
    "mirror": "server.mirror",
    "import": "server.transfer",
    "export": "server.transfer",
    "model": "server.models",
    "budget": "server.tenants",
}


class _Commands(LazyGroup):
    modules = COMMANDS


@click.group(cls=_Commands)
def server() -> None:
    """Set up and run the team server, on PostgreSQL."""


def operators_command(run: Callable[..., None]) -> click.Command:
    """It is passed a Session first, as other commands are, but it works on no vault."""

    @functools.wraps(run)
    def with_session(as_json: bool, **arguments: Any) -> None:
        require_extra()
        run(Session(None, as_json), **arguments)

    made = click.command()(with_session)
    made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."))
    return made


def require_extra() -> None:
    if not all(map(find_spec, ("psycopg", "psycopg_pool", "authlib", "procrastinate", "prometheus_client"))):
        raise InputError(extras.missing("The server", "server"))


def settings_of() -> Settings:
    require_extra()
    from garner.server import settings

    return settings.load()


def node_of(settings: Settings) -> Node:
    """Closed when the command ends."""
    return click.get_current_context().with_resource(closing(settings.node()))
