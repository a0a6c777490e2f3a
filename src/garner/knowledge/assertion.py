"""What a person tells Garner directly. It is evidence like any other, so it can be cited and forgotten."""

import hashlib

import msgspec
from msgspec import Struct

from garner.index.evidence import Evidence, Form
from garner.knowledge.fact import Fact, Origin
from garner.knowledge.findings import Freshness, Stated


class Assertion(Struct, frozen=True, omit_defaults=True):
    subject: str
    predicate: str
    value: str
    since: str | None = None
    until: str | None = None
    one: bool = False
    share: bool = False
    replaces: tuple[str, ...] = ()

    @property
    def sentence(self) -> str:
        dates = [f"{word} {day}" for word, day in (("from", self.since), ("until", self.until)) if day]
        return f"{self.subject}: {self.predicate} {self.value}" + f" ({', '.join(dates)})" * bool(dates)


def as_evidence(assertion: Assertion, day: str, author: str, private: bool) -> Evidence:
    fields = msgspec.to_builtins(assertion)
    return Evidence(
        ref=hashlib.sha256(msgspec.json.encode((assertion, day, private))).hexdigest()[:16],
        form=Form.ASSERTION,
        title=assertion.subject,
        text=assertion.sentence,
        date=day,
        date_from="asserted",
        author=author,
        private=private,
        details={name: list(value) if name == "replaces" else str(value) for name, value in fields.items()},
    )


def as_fact(item: Evidence) -> Fact:
    said = msgspec.convert(item.details, Assertion, strict=False)
    freshness = Freshness.DATED if said.since or said.until else Freshness.TIMELESS
    freshness = Freshness.POINTER if "://" in said.value else freshness
    stated = Stated(
        said.subject, said.predicate, said.value, item.text, 1, None, said.since, said.until, False, freshness
    )
    return Fact(
        item.ref, item.path, Origin.ASSERTION, stated, item.date, item.private, said.replaces, said.one, said.share
    )
