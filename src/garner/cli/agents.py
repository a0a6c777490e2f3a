"""`garner mcp`."""

import click

from garner.cli.output import Session, command
from garner.rules.constitution import Actor, Role, Surface


@command()
@click.option("--read-only", is_flag=True, help="Offer `search` and nothing else.")
@click.option("--keyword", is_flag=True, help="Match words only, and never load the model.")
@click.option("--as", "agent", metavar="AGENT", default="Agent", help="The name that the agent's captures carry.")
def mcp(session: Session, read_only: bool, keyword: bool, agent: str) -> None:
    """Serve the vault to an agent over MCP, on standard input and output."""
    from garner.mcp.server import build_server

    session.actor = Actor("agent", Role.READ_ONLY if read_only else Role.AGENT, Surface.MCP, agent)
    session.brain.watch(keyword=keyword)
    build_server(session.brain, keyword=keyword).run()
