"""From an empty database to an invitation for its first owner."""

from contextlib import closing

import msgspec
import psycopg
from psycopg.conninfo import conninfo_to_dict

from garner.errors import InputError
from garner.server import schema, settings
from garner.server.identity import invitations, people, tenants
from garner.server.principal import TeamRole
from garner.server.schema import Logins


def set_up(database: str, url: str | None, tenant: str, owner: str, *, new_passwords: bool = False) -> str | None:
    """The invitation's link, unless the server has its people already."""
    tenant, owner = tenants.plain_name(tenant, "the tenant"), tenants.plain_name(owner, "the owner")
    try:
        address = {"url": settings.origin_of(url)} if url else {}
    except ValueError as error:
        raise InputError(f"--url can't be used: {error}.") from None
    known = None if new_passwords else settings.find()
    if address or not known:
        settings.update(**address)  # first, so that no password is made that can't be kept
    logins = _roles_and_tables(database, known.logins if known else None, new_passwords)
    if not known:
        settings.update(logins=msgspec.to_builtins(logins))
    ready = settings.load()
    with closing(ready.node()) as node:
        first, *others = tenants.listed(node.broker) or [tenants.create(node, tenant)]
        if others or first.name != tenant or people.listed(node.broker, first.id):
            return None
        secret = invitations.invite(node.broker, first.id, owner, TeamRole.OWNER, seats=ready.limits.people)
    return invitations.link(ready.url, secret)


def _roles_and_tables(database: str, known: Logins | None, new_passwords: bool) -> Logins:
    try:
        conninfo_to_dict(database)
    except psycopg.ProgrammingError:  # whose message would repeat the password
        raise InputError("--database is a URL such as postgresql://admin:PASSWORD@db.example.com/garner.") from None
    try:
        with psycopg.connect(database, connect_timeout=10) as db:
            is_set_up = db.execute("SELECT FROM pg_namespace WHERE nspname = 'garner'").rowcount
        if known and not is_set_up:
            raise InputError(f"{settings.path()} is for another database. To replace its logins, add --new-passwords.")
        if is_set_up and not (known or new_passwords):
            raise InputError(
                "This database is set up already, and new passwords would lock its nodes out. Copy a node's settings "
                f"to {settings.path()}. If they are lost, add --new-passwords."
            )
        return schema.set_up(database, known)
    except psycopg.Error as error:
        needs = "It needs a database that exists, and a role that may create roles and schemas in it."
        raise InputError(f"The database can't be set up: {' '.join(str(error).split())}. {needs}") from None
