"""`garner mcp`."""

import click

from garner.cli.output import Session, command
from garner.rules.constitution import Actor, Role, Surface


@command()
@click.option("--read-only", is_flag=True, help="Offer `search` and nothing else.")
@click.option("--curator", is_flag=True, help="Also hand the agent staged, unvetted evidence, for a dream pass.")
@click.option("--keyword", is_flag=True, help="Match words only, and never load the model.")
@click.option("--as", "agent", metavar="AGENT", default="Agent", help="The name that the agent's captures carry.")
def mcp(session: Session, read_only: bool, curator: bool, keyword: bool, agent: str) -> None:
    """Serve the vault to an agent over MCP, on standard input and output."""
    if read_only and curator:
        raise click.UsageError("A curator proposes, so it can't be read-only. Give one of the two.")
    role = Role.READ_ONLY if read_only else Role.CURATOR if curator else Role.AGENT
    session.actor = Actor("agent", role, Surface.MCP, agent)
    if session.server:
        from garner.cli.remote.address import Address
        from garner.cli.remote.calls import Calls
        from garner.cli.remote.relay import relay

        if curator or keyword:
            raise click.UsageError("A server dreams by itself and chooses how to match: drop --curator and --keyword.")
        relay(Calls(Address.of(session.server), session.actor))
        return
    from garner.mcp.server import build_server
    from garner.mcp.stdio import serve

    session.brain.watch(keyword=keyword)
    serve(build_server(session.brain, keyword=keyword))
