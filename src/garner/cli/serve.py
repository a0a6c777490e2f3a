"""`garner serve`."""

import contextlib

import click

from garner.cli.output import Session, command, say
from garner.rules.constitution import Actor, Surface


@command()
@click.option("--port", type=click.IntRange(0, 65535), default=4276, show_default=True, help="0 takes any free port.")
@click.option("--keyword", is_flag=True, help="Match words only, and never load the model.")
def serve(session: Session, port: int, keyword: bool) -> None:
    """Open the web app, the JSON API and MCP over HTTP, to this machine only."""
    from garner.web.local.site import Site

    session.actor = Actor(surface=Surface.WEB)
    site = Site(session.brain, port, keyword=keyword)
    session.brain.watch(keyword=keyword)
    session.show({"link": site.door.link}, lambda shown: say(shown["link"]))
    with contextlib.suppress(KeyboardInterrupt):
        site.run()
