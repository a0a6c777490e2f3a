"""Features that the operator switches for all tenants or for one, so that one can try a feature first."""

from collections.abc import Mapping
from enum import StrEnum

from garner.store.postgres.access import Database


class Flag(StrEnum):
    API = "api"
    MCP = "mcp"
    MEANING = "meaning"
    DREAM = "dream"
    DIGEST = "digest"
    EVALS = "evals"
    MIRROR = "mirror"


def in_force(defaults: Mapping[Flag, bool], tenants_own: Mapping[str, bool]) -> frozenset[Flag]:
    return frozenset(flag for flag in Flag if tenants_own.get(flag, defaults.get(flag, True)))


def is_on(broker: Database, defaults: Mapping[Flag, bool], space: str, flag: Flag) -> bool:
    """For the tenant that holds this space."""
    with broker.transaction() as db:
        query = "SELECT flags FROM tenants WHERE id = (SELECT tenant FROM spaces WHERE id = %s)"
        found = db.execute(query, (space,)).fetchone()
    return found is not None and flag in in_force(defaults, found[0])


def switch(broker: Database, tenant: str, flag: Flag, on: bool | None) -> None:
    """None returns the tenant to the server's default."""
    with broker.transaction() as db:
        query = """UPDATE tenants SET flags = jsonb_strip_nulls(flags || jsonb_build_object(%s::text, %s::boolean))
            WHERE id = %s"""
        db.execute(query, (flag.value, on, tenant))
