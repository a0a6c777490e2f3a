"""Checking a fact as someone typed it."""

import unicodedata

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, RefusedError
from garner.knowledge.assertion import Assertion
from garner.knowledge.entities import Entity
from garner.knowledge.library import Library
from garner.knowledge.names import name_key
from garner.markdown.dates import read_date
from garner.rules.constitution import Sensitive
from garner.rules.secrets import redact
from garner.rules.sensitive import classify

_LONGEST = {"subject": 200, "predicate": 80, "value": 2000, "quote": 2000, "reason": 500}


class Checked(Struct, frozen=True):
    said: Assertion
    entity: Entity
    sensitive: Sensitive | None


def check(library: Library, said: Assertion) -> Checked:
    said = replace(
        said,
        subject=one_line("subject", _unlinked(said.subject)),
        predicate=one_line("predicate", said.predicate),
        value=one_line("value", _unlinked(said.value)),
        since=_date(said.since),
        until=_date(said.until),
    )
    if said.since and said.until and said.until < said.since:
        raise InputError(f"It would end on {said.until}, before it starts on {said.since}.")
    if any(redact(text) != text for text in (said.subject, said.predicate, said.value)):
        raise RefusedError("That looks like a key or a password. Keep it in a password manager; Garner keeps none.")
    if library.forgotten.named_in(said.sentence):
        raise RefusedError("That names something that was forgotten. `garner forget --allow NAME` lifts that.")
    entity = library.entities.exactly(said.subject) or library.entities.get(name_key(said.subject))
    # Otherwise it stays as typed: the page's own name may be a private one.
    if library.entities.handle(name_key(said.subject)) != entity.handle:
        said = replace(said, subject=said.subject.removesuffix(".md"))
    return Checked(said, entity, classify(said.predicate, said.value, library.is_child(entity)))


def one_line(what: str, text: str, required: bool = True) -> str:
    if len(text) > _LONGEST[what]:
        raise InputError(f"The {what} may have {_LONGEST[what]:,} characters, and this has {len(text):,}. Shorten it.")
    if text != text.encode(errors="replace").decode() or "\0" in text:
        raise InputError(f"The {what} isn't valid text. Send it as UTF-8.")
    if required and not text.strip():
        raise InputError(f"The {what} is empty.")
    return " ".join(text.split()) if what == "quote" else unicodedata.normalize("NFC", " ".join(text.split()))


def _unlinked(text: str) -> str:
    inner = text.strip()
    is_link = inner.startswith("[[") and inner.endswith("]]") and "]]" not in inner[:-2]
    return inner[2:-2].partition("|")[0] if is_link else text


def _date(given: str | None) -> str | None:
    if given and not (day := read_date(given)):
        raise InputError(f"{given!a} is not a date that can be read only one way. Write it as YYYY-MM-DD.")
    return day if given else None
