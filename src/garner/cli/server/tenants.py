"""The operator's commands for tenants, their people and their features."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, say
from garner.cli.server import node_of, operators_command, settings_of
from garner.errors import InputError
from garner.rules.wording import count
from garner.server.principal import TeamRole

if TYPE_CHECKING:
    from garner.server.identity.people import Person
    from garner.server.node import Node

_TENANT = click.option("--tenant", metavar="NAME", required=True, help="The tenant's name or id.")
_ROLE = click.Choice([role.value for role in TeamRole if role is not TeamRole.AGENT])
_STATES = {"on": True, "off": False, "default": None}


@operators_command
@click.option("--add", metavar="NAME", help="Add a tenant, and print an invitation for its owner.")
@click.option("--owner", metavar="NAME", default="Owner", show_default=True, help="The added tenant's first owner.")
@click.option("--delete", metavar="NAME", help="Erase a tenant, with every space of its people.")
@click.option("--yes", is_flag=True, help="Delete without asking.")
def tenants(session: Session, add: str | None, owner: str, delete: str | None, yes: bool) -> None:
    """List the tenants, add one or delete one."""
    from garner.server.identity import invitations, tenants

    if add is not None and delete is not None:
        raise click.UsageError("Give --add or --delete, not both.")
    settings = settings_of()
    node = node_of(settings)
    if add is not None:
        owner, made = tenants.plain_name(owner, "the owner"), tenants.create(node, add)
        secret = invitations.invite(node.broker, made.id, owner, TeamRole.OWNER, seats=settings.limits.people)
        _show_link(session, made.id, owner, invitations.link(settings.url, secret))
    elif delete is not None:
        _delete(session, node, delete, yes)
    else:
        sizes: dict[str, int] = dict(node.broker.rows("SELECT tenant, count(*) FROM people GROUP BY tenant"))
        rows = [{"id": one.id, "name": one.name, "people": sizes.get(one.id, 0)} for one in tenants.listed(node.broker)]
        lines = [f"{row['id']}  {row['name']}  ({row['people']:,} joined)" for row in rows]
        session.show({"tenants": rows}, lambda _: say("\n".join(lines) or "No tenants. Add one with --add NAME."))


def _delete(session: Session, node: Node, named: str, yes: bool) -> None:
    from garner.server.identity import people, tenants

    tenant = tenants.find(node.broker, named)
    erases = (
        f"This erases {tenant.name} and {count(len(people.listed(node.broker, tenant.id)), 'private space')} for good."
    )
    if not (yes or session.may_prompt):
        raise InputError(f"{erases} Add --yes to go ahead.")
    if yes or click.confirm(f"{erases} Go ahead?", abort=True):
        tenants.delete(node, tenant.id)
        session.show({"deleted": tenant.id}, lambda _: say(f"{tenant.name} is deleted."))


@operators_command
@click.argument("name", required=False)
@_TENANT
@click.option("--role", type=_ROLE, help="Give NAME this role, as when a team's only owner has left.")
@click.option("--suspend/--restore", default=None, help="Stop all of NAME's tokens, or let them work again.")
def people(session: Session, name: str | None, tenant: str, role: str | None, suspend: bool | None) -> None:
    """List a tenant's people, or change one."""
    from garner.server.identity import people, tenants

    if (name is None) != (role is None and suspend is None):
        raise click.UsageError("To change a person, give their NAME with --role, --suspend or --restore.")
    broker = node_of(settings_of()).broker
    team = tenants.find(broker, tenant).id
    if name is not None and role:
        people.set_role(broker, people.find(broker, team, name), TeamRole(role))
    if name is not None and suspend is not None:
        people.suspend(broker, people.find(broker, team, name), suspend)
    session.show({"people": people.listed(broker, team)}, _show_people)


def _show_people(listed: dict[str, list[Person]]) -> None:
    lines = [f"{one.role:<10} {one.name}{' (suspended)' * one.suspended}" for one in listed["people"]]
    say("\n".join(lines) or "Nobody has joined yet. `garner server invite` makes an invitation.")


@operators_command
@click.argument("name")
@_TENANT
@click.option("--role", type=_ROLE, default="member", show_default=True, help="Their role in the tenant.")
@click.option("--back", is_flag=True, help="Let someone who lost their token back into their own account.")
def invite(session: Session, name: str, tenant: str, role: str, back: bool) -> None:
    """Print a link by which a person joins a tenant. It works once, within a week."""
    from garner.server.identity import invitations, people, tenants

    settings = settings_of()
    broker = node_of(settings).broker
    team = tenants.find(broker, tenant).id
    if back:
        secret = invitations.invite_back(broker, people.find(broker, team, name))
    else:
        secret = invitations.invite(broker, team, name, TeamRole(role), seats=settings.limits.people)
    _show_link(session, team, name, invitations.link(settings.url, secret))


def _show_link(session: Session, tenant: str, name: str, link: str) -> None:
    if not session.as_json:
        say(f"Send this to {name}, and to nobody else. It works once, within a week.", err=True)
    session.show({"tenant": tenant, "invitation": link}, lambda _: say(link, bold=True))


@operators_command
@click.argument("changes", nargs=-1, metavar="[FLAG=on|off|default]...")
@_TENANT
def flags(session: Session, changes: tuple[str, ...], tenant: str) -> None:
    """Show or switch a tenant's features. A change holds from the next request or job."""
    from garner.server import flags
    from garner.server.identity import tenants

    wanted = [change.partition("=")[::2] for change in changes]
    if any(name not in flags.Flag or state not in _STATES for name, state in wanted):
        raise click.UsageError(f"Write FLAG=on, FLAG=off or FLAG=default. The flags are {', '.join(flags.Flag)}.")
    settings = settings_of()
    broker = node_of(settings).broker
    for name, state in wanted:
        flags.switch(broker, tenants.find(broker, tenant).id, flags.Flag(name), _STATES[state])
    own = tenants.find(broker, tenant).flags
    on = {flag.value: flag in flags.in_force(settings.flags, own) for flag in flags.Flag}
    lines = [f"{name:<8} {'on' if is_on else 'off'}{' (default)' * (name not in own)}" for name, is_on in on.items()]
    session.show({"flags": on}, lambda _: say("\n".join(lines)))


@operators_command
@_TENANT
@click.option("--daily", type=float, metavar="DOLLARS", help="The most that the tenant may spend in a day.")
@click.option("--monthly", type=float, metavar="DOLLARS", help="The most in a month.")
def budget(session: Session, tenant: str, daily: float | None, monthly: float | None) -> None:
    """Show what a tenant has spent on language models, or set its allowance. Its owners share that out."""
    from garner.learning.spend import dollars
    from garner.llm.settings import Budgets
    from garner.server import budgets
    from garner.server.identity import tenants

    broker = node_of(settings_of()).broker
    team = tenants.find(broker, tenant).id
    if daily is not None or monthly is not None:
        had = budgets.spend(broker, team).allowance
        wanted = Budgets(had.daily if daily is None else daily, had.monthly if monthly is None else monthly)
        budgets.set_budgets(broker, team, budgets.ALLOWANCE, wanted)
    spent = budgets.spend(broker, team)
    today = f"Today: {dollars(spent.tenant.today)} of {dollars(spent.allowance.daily)}"
    session.show(
        spent,
        lambda _: say(f"{today}\nThis month: {dollars(spent.tenant.month)} of {dollars(spent.allowance.monthly)}"),
    )
