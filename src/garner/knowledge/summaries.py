"""What a page's summary is written from, and those that are kept. They are in the index, which `forget` erases."""

import msgspec

from garner.index import tables
from garner.index.database import column
from garner.index.space import Space
from garner.knowledge.names import digest
from garner.knowledge.page import CitedClaim, Page
from garner.llm.outgoing import cleared
from garner.llm.settings import Model
from garner.llm.wording import MAX_SOURCE_CHARACTERS, Worded

_SCHEMA = "CREATE TABLE summaries (page TEXT, private INTEGER, digest TEXT, worded BLOB, PRIMARY KEY (page, private))"


def statements(page: Page, model: Model, space: Space) -> list[str]:
    """The claims that this model may be sent, as many as fit."""
    found, room = [], MAX_SOURCE_CHARACTERS
    for claim in page.claims:
        line = _stated(page.name, claim)
        allowed = (model.allow_sensitive or not claim.sensitive) and cleared(line, model, space.policy) == line
        if allowed and len(line) < room:
            found.append(line)
            room -= len(line) + 1
    return found


def kept(space: Space, page: str, private: bool, model: Model, source: str) -> Worded | None:
    """A revision doesn't tell what is contested or who may see it, so a summary is known by its source."""
    tables.require(space, "summaries", _SCHEMA)
    query = "SELECT worded FROM summaries WHERE (page, private, digest) = (?, ?, ?)"
    found = column(space.db, query, page, private, _digest(model, source))
    return msgspec.json.decode(found[0], type=Worded) if found else None


def keep(space: Space, page: str, private: bool, model: Model, source: str, worded: Worded) -> None:
    """A refusal is kept too, or the same page would be paid for each time it is opened."""
    tables.require(space, "summaries", _SCHEMA)
    with space.writing():
        row = page, private, _digest(model, source), msgspec.json.encode(worded)
        space.db.execute("INSERT OR REPLACE INTO summaries VALUES (?, ?, ?, ?)", row)


def _digest(model: Model, source: str) -> str:
    return digest(model.name, model.url, *model.command, source)


def _stated(name: str, claim: CitedClaim) -> str:
    dates = [f"{word} {day}" for word, day in (("since", claim.since), ("until", claim.until)) if day]
    remarks = ", ".join(filter(None, [claim.detail, *dates, "contested" * claim.contested]))
    return " ".join(f"{name}, {claim.predicate}: {claim.value}{f' ({remarks})' * bool(remarks)}".split())
