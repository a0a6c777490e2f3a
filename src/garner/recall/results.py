"""What `search` and `ask` take and return."""

from datetime import date
from typing import Literal

from msgspec import Struct

from garner.rules.receipt import Hit as Hit

Mode = Literal["hybrid", "keyword", "compiled"]
Status = Literal["answered", "related", "none"]


class Filters(Struct, frozen=True):
    """Which notes to look in. Case is ignored, and both dates are inclusive."""

    folder: str | None = None  # with the folders inside it
    tag: str | None = None  # with the tags nested in it
    type: str | None = None
    since: date | str | None = None  # as text, YYYY-MM-DD
    until: date | str | None = None


NO_FILTERS = Filters()


class SearchResult(Struct, frozen=True):
    hits: list[Hit]
    mode: Mode
    notice: str | None = None  # why it went by words alone when that wasn't asked for, and what to do
    unvetted_matches: int = 0  # notes whose unvetted text also matches well
    id: str | None = None  # in the record of questions


class CompiledFrom(Struct, frozen=True):
    """A page that an answer was read from."""

    space: str
    page: str
    revision: str
    claims: list[str]  # the ids of those that the answer states


class Answer(Struct, frozen=True):
    status: Status
    answer: str  # a claim only when the status is `answered`
    citations: list[Hit]  # the quoted sentences; for `related`, the nearest passages
    mode: Mode
    notice: str | None = None
    unvetted_matches: int = 0
    compiled_from: list[CompiledFrom] = []  # if not empty, each sentence ends with the numbers of its citations
    prose: str | None = None  # the answer in a model's words, which are never a claim
    prose_by: str | None = None
    id: str | None = None  # in the record of questions
