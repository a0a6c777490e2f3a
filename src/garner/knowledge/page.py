"""A page as people and agents see it: current understanding on top, dated evidence below."""

from enum import StrEnum

from msgspec import Struct

from garner.knowledge.findings import Freshness
from garner.rules.constitution import Sensitive
from garner.rules.receipt import Hit


class PageType(StrEnum):
    ENTITY = "entity"
    MEMBER = "member"
    HOUSEHOLD = "household"
    TEAM = "team"
    ROUTINE = "routine"
    RESPONSIBILITY = "responsibility"


class Salience(StrEnum):
    STUB = "stub"
    PAGE = "page"
    PROFILE = "profile"


class CitedClaim(Struct, frozen=True):
    id: str
    subject: str
    predicate: str
    value: str
    detail: str  # for a pattern, its count: "usually, 6 of the last 8"
    page: str | None  # the name of the entity that the value is
    since: str | None
    until: str | None
    freshness: Freshness
    contested: bool  # a card about it is waiting
    private: bool  # agents don't see it
    sensitive: Sensitive | None
    evidence: list[Hit]

    @property
    def space(self) -> str:
        return self.evidence[0].space


class TimelineEntry(Struct, frozen=True):
    date: str
    text: str
    evidence: Hit


class Page(Struct, frozen=True):
    name: str
    type: PageType
    kind: str
    salience: Salience
    aliases: list[str]
    revision: str
    pinned: bool
    lead: Hit | None  # how its own note opens
    claims: list[CitedClaim]
    incoming: list[CitedClaim]  # claims of other pages whose value is this one
    timeline: list[TimelineEntry]  # newest first
    mentions: list[Hit]  # sentences of other sources, newest first
    links: list[str]  # the names of related pages
    cards: list[str]  # the ids of those that wait about it
    summary: str | None = None  # its claims in a model's words, which are never a claim
    summary_by: str | None = None
    notice: str | None = None  # why there is no summary, although a model is named
    space: str = ""  # whose revision and cards these are

    @property
    def citations(self) -> list[Hit]:
        claimed = [hit for claim in (*self.claims, *self.incoming) for hit in claim.evidence]
        return [*filter(None, [self.lead]), *claimed, *(entry.evidence for entry in self.timeline), *self.mentions]


class PageEntry(Struct, frozen=True):
    """A line of the content index."""

    name: str
    type: PageType
    kind: str
    salience: Salience
    claims: int
    mentions: int
    note: str | None
