"""Who a request comes from, once their token has been checked."""

from enum import StrEnum

from msgspec import Struct

from garner.rules.constitution import Surface


class TeamRole(StrEnum):
    """A role in a tenant."""

    OWNER = "owner"
    REVIEWER = "reviewer"
    MEMBER = "member"
    AGENT = "agent"
    READ_ONLY = "read-only"


class Principal(Struct, frozen=True):
    tenant: str
    person: str  # a random id, which goes into the journal
    name: str  # of the person, or of the agent that acts for them
    role: TeamRole
    shared: str  # the tenant's space
    own: str  # the person's
    surface: Surface = Surface.WEB
    by_agent: bool = False  # an agent never owns the person's space, whatever its role
