"""`garner serve`."""

import contextlib
import signal
import sys

import click

from garner.cli.output import Session, command, say
from garner.errors import GarnerError
from garner.rules.constitution import Actor, Surface


@command()
@click.option("--port", type=click.IntRange(0, 65535), default=4276, show_default=True, help="0 takes any free port.")
@click.option("--keyword", is_flag=True, help="Match words only, and never load the model.")
@click.option("--no-nightly", is_flag=True, help="Leave the nightly jobs to something else.")
@click.option("--as", "agent", metavar="AGENT", default="Agent", help="The name that agents' captures carry.")
@click.option("--token", is_flag=True, help="Only print the agents' token.")
@click.option("--new-token", is_flag=True, help="Only revoke the agents' token, and print a new one.")
def serve(
    session: Session, port: int, keyword: bool, no_nightly: bool, agent: str, token: bool, new_token: bool
) -> None:
    """Serve the web app, the JSON API and MCP over HTTP, to this machine only.

    Meanwhile it follows the vault, makes vectors and runs the nightly jobs.
    """
    from garner.facade.upkeep import words_alone
    from garner.web.local.token import AgentToken

    session.actor = Actor(surface=Surface.WEB)
    kept = AgentToken(session.brain)
    shown = {"agent_token": kept.replace() if new_token else kept.read()}
    if token or new_token:
        session.show(shown, lambda shown: say(shown["agent_token"]))
        return
    with contextlib.suppress(KeyboardInterrupt), words_alone(keyword):
        from garner.web.local.site import Site

        site = Site(session.brain, port, keyword=keyword, agent=agent)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        with contextlib.suppress(GarnerError):  # Today then says what is wrong
            session.brain.status()  # here a large vault's first one shows progress, where a browser would show nothing
        session.brain.watch(keyword=keyword)
        if not no_nightly:
            site.nights.start()
        door = site.door
        session.show({"link": door.link, "url": door.origins[0], "owner_token": door.owner_token, **shown}, _show)
        site.run()


def _show(shown: dict[str, str]) -> None:
    if sys.stdout.isatty():
        say("Open this link, and keep it to yourself:", err=True)
    say(shown["link"], bold=True)
    say(f"Agents use {shown['url']}/mcp, with the token from `garner serve --token`. Ctrl-C stops.", err=True, dim=True)
