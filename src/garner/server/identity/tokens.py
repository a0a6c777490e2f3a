"""Tokens and browser sessions. The database holds only their hashes, so a copy of it lets nobody in."""

import hashlib
import secrets
from datetime import date, datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from garner.errors import NotFoundError, RefusedError
from garner.server.identity.people import Person
from garner.server.identity.tenants import plain_name
from garner.store.change import new_id
from garner.store.postgres.access import Database

PREFIX = "garner_"
SESSION = timedelta(days=14)

_MOST = 100  # of a person's tokens, and of their sessions


class Kind(StrEnum):
    PERSON = "person"  # the person themselves: it signs in, and it can decide
    AGENT = "agent"
    READER = "reader"  # an agent that only reads
    SESSION = "session"


class Token(Struct, frozen=True):
    id: str
    person: str
    kind: Kind
    name: str
    created: date
    used: date | None
    expires: date | None


def new_secret() -> str:
    return PREFIX + secrets.token_urlsafe(32)


def hashed(secret: str) -> bytes:
    """A secret is 256 random bits, so a slow hash would add nothing."""
    return hashlib.sha256(secret.encode(errors="replace")).digest()


def issue(broker: Database, person: Person, kind: Kind, name: str, lasts: timedelta | None = None) -> str:
    secret, name = new_secret(), plain_name(name, "the token")
    with broker.transaction() as db:
        db.execute(
            "DELETE FROM tokens WHERE (tenant, person) = (%s, %s) AND expires < now()", (person.tenant, person.id)
        )
        query = "SELECT FROM tokens WHERE (tenant, person) = (%s, %s) AND kind <> 'session'"
        if db.execute(query, (person.tenant, person.id)).rowcount >= _MOST:
            raise RefusedError(f"A person can hold {_MOST} tokens. Revoke one first.")
        db.execute(
            """INSERT INTO tokens (hash, tenant, person, id, kind, name, expires)
            VALUES (%s, %s, %s, %s, %s, %s, now() + %s::interval)""",
            (hashed(secret), person.tenant, person.id, new_id(), kind.value, name, lasts),
        )
    return secret


def open_session(broker: Database, person: Person, proven: datetime | None, token: str = "") -> str:
    """`proven` is when they showed who they are, if that is known. The session ends with the `token` they showed."""
    secret, whose, parent = new_secret(), (person.tenant, person.id), hashed(token) if token else None
    with broker.transaction() as db:
        db.execute(
            """DELETE FROM tokens WHERE hash IN (SELECT hash FROM tokens
            WHERE (tenant, person) = (%s, %s) AND kind = 'session' ORDER BY created DESC OFFSET %s)""",
            (*whose, _MOST - 1),
        )
        db.execute(
            """INSERT INTO tokens (hash, tenant, person, id, kind, name, proven, parent, expires)
            VALUES (%s, %s, %s, %s, 'session', 'Browser', %s, %s,
                least(now() + %s, (SELECT expires FROM tokens WHERE hash = %s)))""",
            (hashed(secret), *whose, new_id(), proven, parent, SESSION, parent),
        )
    return secret


def close_session(broker: Database, secret: str) -> None:
    broker.rows("DELETE FROM tokens WHERE hash = %s AND kind = 'session'", (hashed(secret),))


def listed(broker: Database, tenant: str, person: str | None = None) -> list[Token]:
    query = """SELECT id, person, kind, name, created::date, used, expires::date FROM tokens
        WHERE tenant = %s AND person = coalesce(%s, person) AND (expires IS NULL OR expires > now())
        ORDER BY tokens.created"""
    with broker.transaction() as db:
        return [Token(id, whose, Kind(kind), *rest) for id, whose, kind, *rest in db.execute(query, (tenant, person))]


def revoke(broker: Database, tenant: str, token: str, person: str | None = None) -> None:
    """With `person`, only one of theirs."""
    query = "DELETE FROM tokens WHERE tenant = %s AND id = %s AND person = coalesce(%s, person)"
    with broker.transaction() as db:
        if not (token.isalnum() and db.execute(query, (tenant, token, person)).rowcount):
            raise NotFoundError("There is no such token. It may have been revoked already.")
