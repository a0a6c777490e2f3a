"""A fact as the index holds it, and the records by which people shape what is made of facts."""

from datetime import date, datetime, timedelta
from enum import StrEnum

from msgspec import Struct

from garner.knowledge.findings import Stated
from garner.store.change import Body

NEVER = "9999"  # sorts after every date


class Origin(StrEnum):
    NOTE = "note"
    ASSERTION = "assertion"
    APPROVAL = "approval"
    IMPORT = "import"


class Fact(Struct, frozen=True, array_like=True, gc=False):
    id: str  # tells it from its subject's other facts, and survives its note being renamed
    source: str  # the path of its evidence
    origin: Origin
    stated: Stated
    recorded: str
    private: bool
    replaces: tuple[str, ...] = ()  # the facts whose end the person's act covered
    one: bool = False  # the person said that its predicate holds one value
    published: bool = False  # the person shared it, sensitive or not
    speaker: str = ""  # whose words its quote is, where its source has several voices

    @property
    def by_person(self) -> bool:
        return self.origin is not Origin.IMPORT

    @property
    def starts(self) -> str:
        """What a person says with no date holds from that day. What a note says holds for any."""
        if self.stated.since or self.origin in (Origin.NOTE, Origin.IMPORT):
            return self.stated.since or ""
        day = local_day(self.recorded)
        return day if day < self.ends else ""

    @property
    def ends(self) -> str:
        """The first day on which it no longer holds, by its own word."""
        return shifted(self.stated.until, 1) if self.stated.until else NEVER


def local_day(moment: str) -> str:
    """The journal's times are in UTC, and people's days are not. What a fast clock dated has happened all the same."""
    day = datetime.fromisoformat(moment).astimezone().date().isoformat() if len(moment) > 10 else moment
    return min(day, date.today().isoformat())


def shifted(day: str, days: int) -> str:
    try:
        return (date.fromisoformat(day) + timedelta(days)).isoformat()
    except OverflowError:
        return NEVER if days > 0 else day


class Proposal(Body, frozen=True, kw_only=True):
    kind = "proposal"
    subject: str
    predicate: str
    value: str
    since: str | None = None
    until: str | None = None
    source: str
    quote: str
    quote_was_vetted: bool
    why: str = ""
    certainty: float = 0.5
    proposer: str
    producer: str = ""  # of its card, if that isn't an agent acting by itself
    speaker: str = ""  # whose words the quote is, where its source has several voices


class Merge(Body, frozen=True):
    kind = "merge"
    subject: str
    into: str


class Pin(Body, frozen=True):
    kind = "pin"
    subject: str
    revision: str


class RevisedClaim(Struct, frozen=True, omit_defaults=True):
    key: str  # of its predicate and value, which outlasts a change of the page's name or type
    id: str
    predicate: str
    value: str
    detail: str = ""
    since: str | None = None
    until: str | None = None


class Revision(Body, frozen=True, kw_only=True):
    """What a page served. It is history: only a pin makes compiling look at one."""

    kind = "revision"
    subject: str
    revision: str  # the digest of its name, type and claims
    number: int = 0
    type: str
    day: str
    inputs: str  # the digest of the facts and decisions that it was compiled from
    claims: tuple[RevisedClaim, ...]
