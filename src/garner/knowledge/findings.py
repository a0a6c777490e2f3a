"""What one vetted source says. Readers of notes and imports return these, and know nothing of other sources."""

from enum import StrEnum

from msgspec import Struct, field

from garner.markdown.model import Link

# Predicates that compiling and asking give a meaning to.
EVENT = "event"  # a line of a timeline
HANDLED_BY = "handled by"
ATTENDEE = "attendee"
TIME = "time"  # of day, as 16:30
PLACE = "place"
CANCELLED = "cancelled"
MEMBER_OF = "member of"

# Kinds of entity likewise. A note may give any other.
PERSON = "person"
CHILD = "child"
HOUSEHOLD = "household"
TEAM = "team"
ORGANISATION = "organisation"
ACTIVITY = "activity"


class Freshness(StrEnum):
    TIMELESS = "timeless"
    DATED = "dated"
    POINTER = "pointer"  # it says where to look, as a URL does


class Stated(Struct, frozen=True, array_like=True, gc=False):
    subject: str  # a name; empty for the note that states it
    predicate: str  # as spelled
    value: str  # as a reader sees it, without link marks
    quote: str  # the source's own text that says so
    line: int  # where the quote starts
    link: Link | None = None  # if the value is a link
    since: str | None = None  # YYYY-MM-DD, and only if the source says so
    until: str | None = None  # the last day that it holds
    occasion: bool = False  # it happened on the day `since`, rather than holds from then on
    freshness: Freshness = Freshness.TIMELESS


class Naming(Struct, frozen=True):
    name: str
    kind: str = ""
    aliases: tuple[str, ...] = ()  # mail addresses too


class Findings(Struct, frozen=True):
    facts: list[Stated] = field(default_factory=list)
    namings: list[Naming] = field(default_factory=list)  # a note's first is of the note itself
