"""What an answer is made of: the points that pages make, and the lines that state them."""

from collections.abc import Sequence
from enum import Enum, auto

from msgspec import Struct

from garner.knowledge.dossier import Dossier
from garner.rules.receipt import Hit


class Tense(Enum):
    HOLDS = auto()
    USUAL = auto()
    ENDED = auto()
    UPCOMING = auto()
    OCCASION = auto()  # it happened, or will, on the day `since`


class Origin(Struct, frozen=True):
    page: Dossier
    claim: str | None  # its id


class Point(Struct, frozen=True):
    """A claim or a dated fact, with the evidence for it that this request may cite."""

    subject: str
    kind: str  # of the subject
    predicate: str  # canonical
    spelled: str
    value: str
    tense: Tense
    evidence: Sequence[Hit]
    since: str | None
    until: str | None
    source: str  # the path of what first states it
    origin: Origin
    count: str  # of a pattern: "6 of the last 8"
    weekday: str | None  # that a pattern is limited to
    contested: bool


class Sentence(Struct, frozen=True):
    """Prose on a page: from its own note, or a mention in another."""

    text: str  # without marks
    spelled_out: str  # with each link as the name of its page
    day: str | None  # only if the source states one
    page: str  # the subject of the note that it is in; empty for an import
    page_kind: str
    linked: dict[str, str]  # the kind of each page that it links to, by name
    evidence: Hit


class Line(Struct, frozen=True):
    """One sentence of an answer."""

    text: str
    evidence: Sequence[Hit]
    origins: Sequence[Origin] = ()
