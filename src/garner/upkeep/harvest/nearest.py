"""The vetted sentence on a waiting text's subject.

Code can't tell that "in the attic" contradicts "in the garage". A person can, if shown both.
"""

from collections.abc import Sequence
from datetime import date

from msgspec.structs import replace

from garner.errors import InputError
from garner.index.prose import plain
from garner.index.space import Space
from garner.knowledge import sentences
from garner.markdown.model import Block, Kind
from garner.recall.coverage import Coverage
from garner.recall.results import NO_FILTERS, Hit
from garner.recall.retrieval import Retrieval
from garner.rules.constitution import Tier

_LEAD_LENGTH = 300
_PASSAGES_READ = 3
_LEAST_TERMS = 3
_LEAST_SHARE = 0.25


def nearest(space: Space, tiers: Sequence[Tier], path: str, blocks: Sequence[Block]) -> Hit | None:
    prose = (block.text for block in blocks if block.kind in (Kind.PARAGRAPH, Kind.ITEM) and not block.task)
    lead = plain("\n".join(prose)[:_LEAD_LENGTH])
    try:
        retrieval = Retrieval([space], lambda _: tiers, lead, NO_FILTERS, date.today())
    except InputError:
        return None
    coverage = Coverage(retrieval.question, retrieval.corpus)
    hits = (hit for _, hit in retrieval.best(_PASSAGES_READ) if hit.path != path)
    for hit in hits:
        for said in sentences.split(hit.text, hit.lines[0]):
            # Numbers don't count: notes of one day share a date, and no subject.
            shared = {phrase for phrase in coverage.found_in(said.text) if phrase[0].isalpha()}
            if len(shared) >= _LEAST_TERMS and coverage.share(shared) >= _LEAST_SHARE and sentences.is_prose(said.text):
                return replace(hit, text=said.text, lines=(said.first, said.last))
    return None
