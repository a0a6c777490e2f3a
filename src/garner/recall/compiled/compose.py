"""Choosing the pages and the way of answering, and numbering what the answer cites."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from garner.recall.compiled import beginnings, changes, claims, duties, relations, routines
from garner.recall.compiled.inquiry import Cue, Inquiry
from garner.recall.compiled.naming import Named
from garner.recall.compiled.points import Line
from garner.recall.compiled.shelf import Shelf
from garner.recall.results import CompiledFrom, Hit

_MOST_LINES = 20


class Composed(Struct, frozen=True):
    text: str
    citations: list[Hit]
    pages: list[CompiledFrom]


def compose(shelf: Shelf, inquiry: Inquiry) -> Composed | None:
    """Claims come before prose, whichever page they are on."""
    groups = [] if Cue.REASONING in inquiry.cues else shelf.named_in(inquiry)
    for way in (_from_claims, _from_prose):
        for group in groups:
            if found := [(named, line) for named in group for line in way(inquiry, named)]:
                return _numbered(found)
    return None


def _from_claims(inquiry: Inquiry, named: Named) -> list[Line]:
    if Cue.CHANGE in inquiry.cues:
        return changes.answer(inquiry, named)
    if Cue.CONNECTION in inquiry.cues:
        return relations.connection(inquiry, named)
    recurring = routines.answer(inquiry, named)
    if recurring and (inquiry.period or inquiry.cues):
        return recurring
    if stated := duties.answer(inquiry, named) or claims.answer(inquiry, named) + recurring:
        return stated
    return beginnings.answer(inquiry, named) or changes.moves(inquiry, named)


def _from_prose(inquiry: Inquiry, named: Named) -> list[Line]:
    if inquiry.cues & {Cue.CHANGE, Cue.CONNECTION}:
        return []
    return changes.dating(inquiry, named) or relations.answer(inquiry, named)


def _numbered(found: Sequence[tuple[Named, Line]]) -> Composed:
    distinct = list({line.text: (named, line) for named, line in found}.values())
    shown = distinct[-_MOST_LINES:]  # a history runs from old to new
    cited: dict[tuple[str, str, tuple[int, int], str], Hit] = {}
    sentences = []
    for _, line in shown:
        keys = [(hit.space, hit.path, hit.lines, hit.text) for hit in line.evidence]
        cited |= dict(zip(keys, line.evidence, strict=True))
        numbers = sorted({list(cited).index(key) + 1 for key in keys})
        sentences.append(f"{line.text} {''.join(f'[{number}]' for number in numbers)}")
    if len(distinct) > len(shown):
        sentences.append(f"({len(distinct) - len(shown)} more are left out. Narrow the question.)")
    return Composed("\n".join(sentences), list(cited.values()), list(_pages(shown)))


def _pages(shown: Sequence[tuple[Named, Line]]) -> Iterator[CompiledFrom]:
    origins = [origin for _, line in shown for origin in line.origins]
    dossiers = [*(named.topic.dossier for named, line in shown if not line.origins), *(one.page for one in origins)]
    for dossier in {id(dossier): dossier for dossier in dossiers}.values():
        ids = dict.fromkeys(origin.claim for origin in origins if origin.page is dossier and origin.claim)
        yield CompiledFrom(dossier.space, dossier.entity.name, dossier.revision().revision, list(ids))
