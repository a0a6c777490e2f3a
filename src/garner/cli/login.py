"""`garner login` and `logout`."""

import sys
from typing import TYPE_CHECKING, Any

import click
import msgspec

from garner.cli.output import Session, command, say
from garner.errors import InputError

if TYPE_CHECKING:
    from garner.cli.remote.wire import Caller

_LONGEST_TOKEN = 10_000


@command()
@click.argument("url", required=False)
def login(session: Session, url: str | None) -> None:
    """Keep a token for the team server at URL. It is asked for, or read from standard input.

    Then `--vault URL` works in the team's space, and `--vault URL/mine` in your own. Without URL, lists the logins.
    """
    from garner.cli.remote import logins
    from garner.cli.remote.address import Address

    if not (url := url or session.vault):
        session.show({"logins": [_shown(held.origin, held.caller) for held in logins.listed()]}, _show_logins)
        return
    origin = Address.of(url).origin
    if sys.stdin.isatty():
        token = click.prompt(f"Your token, from {origin}/account", hide_input=True, err=True)
    elif not (token := sys.stdin.buffer.readline(_LONGEST_TOKEN).decode(errors="replace")):
        raise InputError("Without a terminal, give the token on standard input.")
    session.show(_shown(origin, logins.log_in(origin, token)), _show_login)


@command()
@click.argument("url", required=False)
def logout(session: Session, url: str | None) -> None:
    """Delete this machine's tokens for the server at URL."""
    from garner.cli.remote import logins
    from garner.cli.remote.address import Address

    if not (url := url or session.server):
        raise InputError("Give the server's URL. `garner login` lists those that this machine is logged in to.")
    origin = Address.of(url).origin
    gone = f"This machine has deleted its tokens. A copy would still work until you revoke it at {origin}/account."
    session.show(
        {"url": origin, "removed": logins.log_out(origin)},
        lambda done: say(gone if done["removed"] else f"This machine wasn't logged in to {origin}."),
    )


def _shown(origin: str, caller: Caller) -> dict[str, Any]:
    return {"url": origin, **msgspec.structs.asdict(caller)}


def _who(held: dict[str, Any]) -> str:
    return f"{'an agent of ' * held['agent']}{held['name']} ({held['role']}, {held['tenant']})"


def _show_login(held: dict[str, Any]) -> None:
    say(f"Logged in as {_who(held)}.")
    say(f"To use it, set GARNER_VAULT to {held['url']}, or to {held['url']}/mine for your own space.", dim=True)


def _show_logins(found: dict[str, list[dict[str, Any]]]) -> None:
    for held in found["logins"]:
        say(f"{held['url']}  {_who(held)}")
    if not found["logins"]:
        say("This machine isn't logged in to any server. To log in: garner login URL")
