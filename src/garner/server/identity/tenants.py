"""Tenants: a family or a company, with one shared space."""

from typing import TYPE_CHECKING

from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.store.change import new_id
from garner.store.postgres.access import Database

if TYPE_CHECKING:
    from garner.server.node import Node

LONGEST_NAME = 80

_TENANTS = """SELECT t.id, t.name, s.id, t.flags FROM tenants t JOIN spaces s ON s.tenant = t.id AND s.person IS NULL"""


class Tenant(Struct, frozen=True):
    id: str
    name: str
    shared: str  # its space
    flags: dict[str, bool] = {}  # those that differ from the server's


def plain_name(given: str, of: str) -> str:
    name = " ".join(given.split())
    if not name or len(name) > LONGEST_NAME or not name.replace("\u200c", "").replace("\u200d", "").isprintable():
        raise InputError(f"Give {of} a name of 1 to {LONGEST_NAME} printable characters.")
    return name


def create(node: Node, name: str) -> Tenant:
    tenant = Tenant(new_id(), plain_name(name, "the tenant"), new_id())
    with node.broker.transaction() as db:
        db.execute("SELECT pg_advisory_xact_lock(hashtext(lower(%s)))", (tenant.name,))
        if db.execute("SELECT 1 FROM tenants WHERE lower(name) = lower(%s)", (tenant.name,)).fetchone():
            raise InputError(f"There is a tenant named {tenant.name} already. Choose another name.")
        db.execute("INSERT INTO tenants (id, name) VALUES (%s, %s)", (tenant.id, tenant.name))
        db.execute("INSERT INTO spaces (id, tenant) VALUES (%s, %s)", (tenant.shared, tenant.id))
    try:
        node.set_up(tenant.shared, shared=True)
    except BaseException:
        delete(node, tenant.id)
        raise
    return tenant


def listed(broker: Database) -> list[Tenant]:
    with broker.transaction() as db:
        return [Tenant(*row) for row in db.execute(f"{_TENANTS} ORDER BY lower(t.name)")]


def find(broker: Database, name_or_id: str) -> Tenant:
    with broker.transaction() as db:
        query = f"{_TENANTS} WHERE t.id = %(given)s OR lower(t.name) = lower(%(given)s) ORDER BY t.id <> %(given)s"
        if found := db.execute(query, {"given": plain_name(name_or_id, "the tenant")}).fetchone():
            return Tenant(*found)
    raise NotFoundError(f"There is no tenant {name_or_id}. `garner server tenants` lists them.")


def delete(node: Node, tenant: str) -> None:
    """With its people and every space. Other nodes drop their caches at their next sweep."""
    with node.broker.transaction() as db:
        db.execute("DELETE FROM tenants WHERE id = %s", (tenant,))
    node.sweep()
