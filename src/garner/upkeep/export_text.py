"""The notes of an export. Whatever people wrote stays text: it can't become a link, a tag or a property."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import groupby, pairwise

from msgspec import Struct

from garner.knowledge.conventions.source import without_marker
from garner.knowledge.conventions.values import visible
from garner.knowledge.page import CitedClaim, Page
from garner.markdown.edits import portable_name, yaml_scalar
from garner.recall.read import Part, Reading
from garner.rules.constitution import EVIDENCE_FOLDER
from garner.rules.receipt import Hit

SourceKey = tuple[str, str]  # a space and a path

_MARKUP = re.compile(r"[\\`*\[\]<>#|~^$%{]|(?<![^\W_])_|_(?![^\W_])|(?<==)=|(?<=:):|&(?=#?\w+;)")
_OPENS_BLOCK = re.compile(r"^(\d+(?=[.)])|(?=[-+=]))")
_BACKTICKS = re.compile(r"`+")


class Places(Struct, frozen=True):
    """Where each note is in the export, without `.md`."""

    pages: Mapping[str, str]
    sources: Mapping[SourceKey, str]

    def page(self, name: str | None, label: str) -> str:
        return link(self.pages[name], label) if name in self.pages and name else escaped(label)

    def citation(self, hit: Hit) -> str:
        return link(f"{self.sources[hit.space, hit.path]}#^line-{hit.lines[0]}", f"{hit.title}, {hit.date}")


def escaped(text: str) -> str:
    return _OPENS_BLOCK.sub(r"\1\\", _MARKUP.sub(r"\\\g<0>", " ".join(text.split())))


@lru_cache(4096)
def stem(title: str) -> str:
    # Backticks in two links would make code of all between them.
    return portable_name(re.sub(r"(?i)`|\.(?=(?:md|markdown)\W*$)", " ", title))


def link(place: str, label: str) -> str:
    return f"[[{place}|{stem(label)}]]"


def page_note(page: Page, places: Places, private: bool) -> str:
    sections = {
        "Claims": [_claim(claim, places.page(claim.page, claim.value), places) for claim in page.claims],
        "Named by": [_incoming(claim, places) for claim in page.incoming],
        "Timeline": [f"{item.date}: {escaped(item.text)} ({places.citation(item.evidence)})" for item in page.timeline],
        "Mentions": [_quoted(hit, places) for hit in page.mentions],
        "Related": [places.page(name, name) for name in page.links if name in places.pages],
    }
    properties = {"garner": "page", "page-type": page.type, "kind": page.kind, "revision": page.revision}
    lead = [_quoted(page.lead, places)] if page.lead else []
    return _note(page.name, properties, private, [*lead, *_sections(sections)], page.aliases)


def evidence_note(source: Reading | Hit, parts: Sequence[Part], cited: Iterable[int], private: bool) -> str:
    """Fenced, so that the text is exact, and cut wherever a citation points."""
    properties = {
        "garner": "evidence",
        "origin": source.path,
        "url": source.mirror.url if source.mirror else None,
        "synced-as-of": source.mirror.commit if source.mirror else None,
        "date": source.date,
        "author": source.author,
        "hash": source.hash,
        "vetted": source.way,
        "vetted-at": source.vetted_at,
    }
    starts = sorted(set(cited))
    return _note(source.title, properties, private, [piece for part in parts for piece in _fenced(part, starts)])


def index_note(title: str, pages: Iterable[Page], sources: Iterable[SourceKey], places: Places, private: bool) -> str:
    by_type = groupby(sorted(pages, key=lambda page: (page.type, page.name.casefold())), lambda page: page.type)
    sections = {kind.capitalize(): [places.page(page.name, page.name) for page in group] for kind, group in by_type}
    filed = sorted(places.sources[source] for source in sources)
    sections["Evidence"] = [link(place, place.rpartition("/")[2]) for place in filed]
    return _note(title, {"garner": "page"}, private, list(_sections(sections)))


def _note(
    title: str, properties: Mapping[str, str | None], private: bool, body: Sequence[str], aliases: Sequence[str] = ()
) -> str:
    rows = [f"{name}: {_property(value)}" for name, value in properties.items() if value]
    if aliases:
        rows += ["aliases:", *(f"  - {_property(alias)}" for alias in aliases)]
    if private:
        rows.append("visibility: private")
    return "\n\n".join(["\n".join(["---", *rows, "---"]), f"# {escaped(title)}", *body]) + "\n"


def _property(value: str) -> str:
    """Obsidian follows links in properties too, and there a backslash is no escape."""
    return yaml_scalar(value.replace("[", "(").replace("]", ")"))


def _sections(sections: Mapping[str, Sequence[str]]) -> Iterator[str]:
    for heading, items in sections.items():
        if items:
            yield f"## {heading}\n\n" + "\n".join(f"- {item}" for item in items)


def _claim(claim: CitedClaim, value: str, places: Places) -> str:
    dates = (claim.since and f"since {claim.since}", claim.until and f"until {claim.until}")
    remarks = filter(None, (escaped(claim.detail), *dates, "contested" if claim.contested else None))
    citations = "; ".join(map(places.citation, claim.evidence))
    return f"{escaped(claim.predicate)}: {', '.join([value, *remarks])} ({citations})"


def _incoming(claim: CitedClaim, places: Places) -> str:
    return f"{places.page(claim.subject, claim.subject)}, {_claim(claim, escaped(claim.value), places)}"


def _quoted(hit: Hit, places: Places) -> str:
    return f"{_as_read(hit.text, not hit.path.startswith(EVIDENCE_FOLDER))} ({places.citation(hit)})"


@lru_cache(16_384)  # a sentence is quoted on the page of each thing that it names
def _as_read(text: str, is_markdown: bool) -> str:
    return escaped(visible(without_marker(text)) if is_markdown else text)


def _fenced(part: Part, starts: Sequence[int]) -> Iterator[str]:
    (first, last), rows = part.lines, part.text.split("\n")
    for start, end in pairwise([first, *(line for line in starts if first < line <= last), last + 1]):
        text = "\n".join(rows[start - first : end - first]).rstrip("\n")
        fence = "`" * max([3, *(len(run) + 1 for run in _BACKTICKS.findall(text))])
        yield f"{fence}text\n{text}\n{fence}\n\n^line-{start}"
