"""Invitations: a link that works once, and that the inviter passes on however they like."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, timedelta
from typing import TYPE_CHECKING

from msgspec import Struct

from garner.errors import InputError, NotFoundError, RefusedError
from garner.server.identity import people
from garner.server.identity.people import Person
from garner.server.identity.tenants import plain_name
from garner.server.identity.tokens import hashed, new_secret
from garner.server.principal import TeamRole
from garner.store.change import new_id
from garner.store.postgres.access import Database

if TYPE_CHECKING:
    from garner.server.node import Node

LASTS = timedelta(days=7)

_GONE = "This invitation was used or withdrawn, or it has expired. Ask for a new one."
_OPEN = """SELECT i.id, i.name, i.role, t.name, i.person IS NOT NULL, i.expires::date
    FROM invitations i JOIN tenants t ON t.id = i.tenant WHERE i.expires > now()"""
_ADD = "INSERT INTO invitations VALUES (%s, %s, %s, %s, %s, %s, %s, now() + %s)"


class Invitation(Struct, frozen=True):
    id: str
    name: str
    role: str
    team: str
    is_return: bool
    expires: date


def link(origin: str, secret: str) -> str:
    return f"{origin}/join?invitation={secret}"


def invite(broker: Database, tenant: str, name: str, role: TeamRole, *, seats: int, inviter: str | None = None) -> str:
    """It replaces any other for that name."""
    secret, name, role = new_secret(), plain_name(name, "the person"), people.role_of(role)
    with broker.transaction() as db:
        db.execute(
            "SELECT FROM tenants WHERE id = %s FOR NO KEY UPDATE", (tenant,)
        )  # so that seats are counted in turn
        if db.execute("SELECT FROM people WHERE tenant = %s AND lower(name) = lower(%s)", (tenant, name)).rowcount:
            raise InputError(f"Someone in this team is named {name} already. Add a surname or an initial.")
        stale = "DELETE FROM invitations WHERE tenant = %s AND (expires < now() OR lower(name) = lower(%s))"
        db.execute(stale, (tenant, name))
        taken = """SELECT FROM people WHERE tenant = %s
            UNION ALL SELECT FROM invitations WHERE tenant = %s AND person IS NULL"""
        if db.execute(taken, (tenant, tenant)).rowcount >= seats:
            raise RefusedError(f"A team has room for {seats:,} people, with those invited. The operator can add more.")
        db.execute(_ADD, (hashed(secret), tenant, new_id(), name, role.value, None, inviter, LASTS))
    return secret


def invite_back(broker: Database, person: Person, lasts: timedelta = LASTS) -> str:
    """This opens their private space, so it is for the operator and the person to make, and never for an owner."""
    secret = new_secret()
    with broker.transaction() as db:
        db.execute("DELETE FROM invitations WHERE (tenant, person) = (%s, %s)", (person.tenant, person.id))
        db.execute(
            _ADD, (hashed(secret), person.tenant, new_id(), person.name, person.role.value, person.id, None, lasts)
        )
    return secret


def listed(broker: Database, tenant: str) -> list[Invitation]:
    rows = broker.rows(f"{_OPEN} AND i.tenant = %s AND i.person IS NULL ORDER BY lower(i.name)", (tenant,))
    return [Invitation(*row) for row in rows]


def read(broker: Database, secret: str) -> Invitation:
    for row in broker.rows(f"{_OPEN} AND i.hash = %s", (hashed(secret),)):
        return Invitation(*row)
    raise NotFoundError(_GONE)


def withdraw(broker: Database, tenant: str, invitation: str) -> None:
    query = "DELETE FROM invitations WHERE tenant = %s AND id = %s AND person IS NULL RETURNING id"
    if not (invitation.isalnum() and broker.rows(query, (tenant, invitation))):
        raise NotFoundError("There is no such invitation. It may have been used already.")


def accept(node: Node, secret: str) -> Person:
    with _claimed(node.broker, secret) as (tenant, name, role, known):
        person = people.find(node.broker, tenant, known) if known else people.add(node, tenant, name, TeamRole(role))
        if person.suspended:
            raise RefusedError("Your account is suspended. Ask an owner of your team.")
    return person


@contextmanager
def _claimed(broker: Database, secret: str) -> Iterator[tuple[str, str, str, str | None]]:
    """Only one of two who race gets it. It is put back if joining fails."""
    claimed = broker.rows("DELETE FROM invitations WHERE hash = %s AND expires > now() RETURNING *", (hashed(secret),))
    if not claimed:
        raise NotFoundError(_GONE)
    _, tenant, _, name, role, person, *_ = row = claimed[0]
    try:
        yield tenant, name, role, person
    except Exception:
        broker.rows("INSERT INTO invitations VALUES (%s, %s, %s, %s, %s, %s, %s, %s)", row)
        raise
