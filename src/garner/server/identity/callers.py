"""From a credential to the person behind it. Nothing is cached, so a revocation holds on every node at once."""

from datetime import timedelta
from typing import Any

import msgspec
from msgspec import Struct

from garner.errors import RefusedError
from garner.rules.constitution import Surface
from garner.server.identity.people import Person
from garner.server.identity.tenants import Tenant
from garner.server.identity.tokens import Kind, hashed
from garner.server.principal import Principal, TeamRole
from garner.store.postgres.access import Database

FRESH = timedelta(minutes=5)

_WHO = """p.tenant, p.id, p.name, p.role, own.id, p.suspended, p.joined::date, t.name, shared.id, t.flags
    FROM credential c JOIN people p ON (p.tenant, p.id) = (c.tenant, c.person) JOIN tenants t ON t.id = p.tenant
    JOIN spaces own ON (own.tenant, own.person) = (p.tenant, p.id)
    JOIN spaces shared ON shared.tenant = p.tenant AND shared.person IS NULL WHERE NOT p.suspended"""
_BY_TOKEN = f"""WITH credential AS (SELECT * FROM tokens WHERE hash = %s AND (expires IS NULL OR expires > now()))
    SELECT c.kind, c.id, c.name, coalesce(c.proven > now() - %s, false), c.used = current_date, {_WHO}"""
_BY_IDENTITY = f"""WITH credential AS (SELECT * FROM identities WHERE (issuer, directory, subject) = (%s, %s, %s))
    SELECT {_WHO}"""


class Identity(Struct, frozen=True):
    """An account at a provider. Never its address or name, which can pass to someone else."""

    issuer: str
    directory: str  # the provider's tenant
    subject: str


class Caller(Struct, frozen=True):
    person: Person
    tenant: Tenant
    kind: Kind
    token: str = ""  # its id, unless it is a provider's
    token_name: str = "Agent"
    is_fresh: bool = False

    @property
    def is_agent(self) -> bool:
        return self.kind in (Kind.AGENT, Kind.READER)

    @property
    def role(self) -> TeamRole:
        """An agent may do no more than its person."""
        if self.kind is Kind.READER or self.person.role is TeamRole.READ_ONLY:
            return TeamRole.READ_ONLY
        return TeamRole.AGENT if self.is_agent else self.person.role

    def principal(self, surface: Surface) -> Principal:
        """People name their own agents, so an agent's name begins with whose it is, or it could sign as anyone."""
        person = self.person
        name = f"{person.name}'s {self.token_name}" if self.is_agent else person.name
        return Principal(
            person.tenant, person.id, name, self.role, self.tenant.shared, person.own, surface, self.is_agent
        )

    def require_owner(self) -> None:
        if self.role is not TeamRole.OWNER:
            raise RefusedError("Only an owner of the team may do this.")

    def require_fresh(self, doing: str) -> None:
        if not self.is_fresh:
            raise RefusedError(
                f"To {doing}, you must have signed in within {FRESH.seconds // 60} minutes. Sign in again."
            )


def by_token(broker: Database, secret: str) -> Caller | None:
    for kind, token, name, is_fresh, used_today, *who in broker.rows(_BY_TOKEN, (hashed(secret), FRESH)):
        if not used_today:
            broker.rows("UPDATE tokens SET used = current_date WHERE hash = %s", (hashed(secret),))
        return Caller(*_who(who), Kind(kind), token, name, is_fresh)
    return None


def by_identity(broker: Database, identity: Identity, kind: Kind) -> Caller | None:
    found = broker.rows(_BY_IDENTITY, msgspec.structs.astuple(identity))
    return Caller(*_who(list(found[0])), kind) if found else None


def is_taken(broker: Database, identity: Identity) -> bool:
    query = "SELECT 1 FROM identities WHERE (issuer, directory, subject) = (%s, %s, %s)"
    return bool(broker.rows(query, msgspec.structs.astuple(identity)))


def connect(broker: Database, identity: Identity, person: Person) -> None:
    """In place of the account that they had, if any."""
    with broker.transaction() as db:
        db.execute("DELETE FROM identities WHERE (tenant, person) = (%s, %s)", (person.tenant, person.id))
        query = "INSERT INTO identities VALUES (%s, %s, %s, %s, %s) ON CONFLICT DO NOTHING"
        if not db.execute(query, (*msgspec.structs.astuple(identity), person.tenant, person.id)).rowcount:
            raise RefusedError("That account belongs to someone on this server already.")


def is_connected(broker: Database, person: Person, issuer: str) -> bool:
    query = "SELECT 1 FROM identities WHERE (tenant, person, issuer) = (%s, %s, %s)"
    return bool(broker.rows(query, (person.tenant, person.id, issuer)))


def _who(row: list[Any]) -> tuple[Person, Tenant]:
    tenant, person, name, role, own, suspended, joined, *team = row
    return Person(tenant, person, name, TeamRole(role), own, suspended, joined), Tenant(tenant, *team)
