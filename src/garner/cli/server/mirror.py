"""`garner server mirror`."""

from typing import Any

import click

from garner.cli.mirror import act, parameters
from garner.cli.output import Session
from garner.cli.server import node_of, operators_command, settings_of


@operators_command
@parameters
@click.option("--tenant", required=True, metavar="NAME", help="The tenant whose shared space holds the mirror.")
def mirror(session: Session, action: str, target: str | None, tenant: str, **choices: Any) -> None:
    """Add, list, sync or remove a tenant's git mirrors, as `garner mirror` does a vault's."""
    from garner.server import mirrors
    from garner.server.identity import tenants

    node = node_of(settings_of())
    with mirrors.managing(node, tenants.find(node.broker, tenant).shared) as brain:
        act(session, brain, action, target, choices)
