"""Finding a quote in the evidence that it is said to come from."""

import re
from collections.abc import Sequence

from msgspec import Struct

from garner.index import evidence, files
from garner.index.gate import Override, keywords, lines_for_agents, property_values, unvetted_blocks
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.model import Block, Kind


class Span(Struct, frozen=True):
    text: str  # as the evidence has it
    line: int
    vetted: bool
    private: bool


def find(space: Space, gatekeeper: Gatekeeper, source: str, quote: str) -> Span | None:
    """Spacing may differ, and nothing else. What the owner turned away has no spans, nor has a compiled page."""
    citable: Sequence[Block] = ()
    unvetted: Sequence[Block] = ()
    private = False
    if ref := evidence.ref_in(source):
        judged = gatekeeper.evidence(ref)
        if judged and not evidence.word_on(space.db, judged.item).distrusted:
            whole = [Block(Kind.PARAGRAPH, judged.item.text, 1, 1, "")]
            citable, unvetted = (whole, ()) if judged.way else ((), whole)
            private = lines_for_agents(judged.item) <= judged.item.text.count("\n")
    elif file := files.load(space.db, source):
        verdict = gatekeeper.verdict(file)
        is_exported_page = "page" in keywords(property_values(file.note.blocks).get("garner", ()))
        if Override.DEMOTED not in verdict.overrides and not is_exported_page:
            citable, unvetted, private = verdict.citable, unvetted_blocks(verdict), verdict.private
    pattern = re.compile(r"\s+".join(map(re.escape, quote.split())))
    for vetted, blocks in ((True, citable), (False, unvetted)):
        for block in blocks:
            if match := pattern.search(block.text):
                return Span(match[0], block.first + block.text.count("\n", 0, match.start()), vetted, private)
    return None
