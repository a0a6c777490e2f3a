"""A tenant's people, each with a role and a private space."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date
from typing import TYPE_CHECKING

import psycopg
from msgspec import Struct

from garner.errors import InputError, NotFoundError, RefusedError
from garner.server.identity.tenants import plain_name
from garner.server.principal import TeamRole
from garner.store.change import new_id
from garner.store.postgres.access import Connection, Database

if TYPE_CHECKING:
    from garner.server.node import Node

ROLES = tuple(role for role in TeamRole if role is not TeamRole.AGENT)  # an agent holds a token of some person's

_PEOPLE = """SELECT p.tenant, p.id, p.name, p.role, s.id, p.suspended, p.joined::date
    FROM people p JOIN spaces s ON (s.tenant, s.person) = (p.tenant, p.id) WHERE p.tenant = %(tenant)s"""


class Person(Struct, frozen=True):
    tenant: str
    id: str
    name: str
    role: TeamRole
    own: str  # their space
    suspended: bool
    joined: date


def role_of(given: str) -> TeamRole:
    if given not in ROLES:
        raise InputError(f"A person's role is one of {', '.join(ROLES)}.")
    return TeamRole(given)


def add(node: Node, tenant: str, name: str, role: TeamRole) -> Person:
    name, role, person, own = plain_name(name, "the person"), role_of(role), new_id(), new_id()
    with node.broker.transaction() as db:
        db.execute("INSERT INTO spaces (id, tenant, person) VALUES (%s, %s, %s)", (own, tenant, person))
    try:
        node.set_up(own, shared=False)
        with node.broker.transaction() as db:
            db.execute("INSERT INTO people VALUES (%s, %s, %s, %s)", (tenant, person, name, role.value))
    except BaseException as error:
        with node.broker.transaction() as db:
            db.execute("DELETE FROM spaces WHERE id = %s", (own,))
        if isinstance(error, psycopg.errors.UniqueViolation):
            raise InputError(f"Someone in this team is named {name} already. Add a surname or an initial.") from None
        raise
    return find(node.broker, tenant, person)


def listed(broker: Database, tenant: str) -> list[Person]:
    with broker.transaction() as db:
        return _people(db, "ORDER BY lower(p.name)", tenant=tenant)


def find(broker: Database, tenant: str, name_or_id: str) -> Person:
    with broker.transaction() as db:
        which = "AND (p.id = %(given)s OR lower(p.name) = lower(%(given)s)) ORDER BY p.id <> %(given)s"
        if found := _people(db, which, tenant=tenant, given=plain_name(name_or_id, "the person")):
            return found[0]
    raise NotFoundError("There is no such person in this team.")


def set_role(broker: Database, person: Person, role: TeamRole) -> None:
    with _keeping_an_owner(broker, person) as db:
        query = "UPDATE people SET role = %s WHERE (tenant, id) = (%s, %s)"
        db.execute(query, (role_of(role).value, person.tenant, person.id))


def suspend(broker: Database, person: Person, suspended: bool = True) -> None:
    """None of their tokens works meanwhile, and their private space is kept."""
    with _keeping_an_owner(broker, person) as db:
        query = "UPDATE people SET suspended = %s WHERE (tenant, id) = (%s, %s)"
        db.execute(query, (suspended, person.tenant, person.id))


def remove(node: Node, person: Person) -> None:
    """With their tokens and their private space. What they shared stays."""
    with _keeping_an_owner(node.broker, person) as db:
        db.execute("DELETE FROM spaces WHERE id = %s", (person.own,))
    node.sweep()


@contextmanager
def _keeping_an_owner(broker: Database, person: Person) -> Iterator[Connection]:
    owners = "SELECT id FROM people WHERE tenant = %(tenant)s AND role = 'owner' AND NOT suspended"
    tenant = {"tenant": person.tenant}
    with broker.transaction() as db:
        # Or two owners could each demote the other.
        db.execute("SELECT 1 FROM tenants WHERE id = %(tenant)s FOR NO KEY UPDATE", tenant)
        had_one = db.execute(owners, tenant).fetchone()
        yield db
        if had_one and not db.execute(owners, tenant).fetchone():
            raise RefusedError(f"{person.name} is the team's only owner. Make someone else an owner first.")
        # Nobody comes back through an invitation that they made while they could.
        db.execute(
            f"DELETE FROM invitations WHERE tenant = %(tenant)s AND inviter NOT IN ({owners}) AND person IS NULL",
            tenant,
        )


def _people(db: Connection, which: str, **values: str) -> list[Person]:
    rows = db.execute(f"{_PEOPLE} {which}".encode(), values)
    return [Person(tenant, id, name, TeamRole(role), *rest) for tenant, id, name, role, *rest in rows]
