"""`garner server init` and `run`."""

import contextlib
import signal

import click

from garner.cli.output import Session, say
from garner.cli.server import node_of, operators_command, settings_of


@operators_command
@click.option("--database", metavar="URL", envvar="GARNER_SERVER_DATABASE", required=True, show_envvar=True,
              help="PostgreSQL 15 or later, as a role that may create roles. This URL isn't kept.")  # fmt: skip
@click.option("--url", metavar="URL", help="The address that people will use. Default: http://127.0.0.1:4277.")
@click.option("--tenant", metavar="NAME", default="Team", show_default=True, help="The first tenant.")
@click.option("--owner", metavar="NAME", default="Owner", show_default=True, help="Its first owner.")
@click.option("--new-passwords", is_flag=True, help="Replace the roles' passwords. Every node then needs the new ones.")
def init(session: Session, database: str, url: str | None, tenant: str, owner: str, new_passwords: bool) -> None:
    """Make the database's roles and tables, and invite the first owner.

    Run it again after an upgrade: it applies what is due, and keeps the passwords and the data.
    """
    from garner.server import first_run, settings

    link = first_run.set_up(database, url, tenant, owner, new_passwords=new_passwords)
    session.show({"settings": str(settings.path()), "tenant": tenant if link else None, "invitation": link}, _show)


def _show(done: dict[str, str | None]) -> None:
    say(f"The database is ready, and the settings are in {done['settings']}.")
    if done["invitation"]:
        say(f"Start `garner server run`, then open this link to become the owner of {done['tenant']}. It works once.")
        say(done["invitation"], bold=True)
    else:
        say("It has its tenants already. `garner server invite` makes an invitation to one.")


@operators_command
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(0, 65535), help="Default: that of a loopback `url` setting, else 4277.")
def run(session: Session, host: str, port: int | None) -> None:
    """Serve the web app, the JSON API and MCP for every tenant. Any number of nodes may run."""
    from garner.server import app, logs

    logs.start()
    settings = settings_of()
    node = node_of(settings)
    with app.listen(host, settings.port if port is None else port) as listening, node.sweeping():
        server = app.http_server(settings, node)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        bound = f"http://{f'[{host}]' if ':' in host else host}:{listening.getsockname()[1]}"
        behind = "" if bound == settings.url else f" for requests to {settings.url}"
        session.show({"listening": bound, "url": settings.url}, lambda _: say(f"Listening on {bound}{behind}"))
        with contextlib.suppress(KeyboardInterrupt):
            server.run([listening])
