"""Dates what was only ever true of a moment: a guess about someone or something, and a figure that drifts."""

import re

from garner.index.database import column
from garner.markdown.fingerprint import ITEM_START
from garner.markdown.model import Block
from garner.upkeep.lint.freshness import UNDATED
from garner.upkeep.tend.remarks import masked, with_remark
from garner.upkeep.tend.visit import Visit

_GUESS = re.compile(
    r"(?:^|(?<=[.!?] ))(?P<subject>\[\[[^\[\]]+\]\]|S?[Hh]e|(?:The|Our|My) \w+|[A-Z][a-z]+(?: [A-Z][a-z]+)?) "
    r"(?P<verb>seems?|appears?(?= to )|(?:is|are|has|have)(?= (?:probably|apparently|presumably|evidently) ))\b"
)
_PAST = {"seem": "seemed", "appear": "appeared", "is": "was", "are": "were", "has": "had", "have": "had"}
_SUPPORTED = re.compile(r"\b(?:because|since|according to|per|said|says|told|as of|if|when)\b|://|\[\^|\b\d{4}\b", re.I)


def run(visit: Visit) -> None:
    for block in visit.prose():
        if not (block.task or visit.is_history(block) or _SUPPORTED.search(block.text)):
            for row in range(block.first - 1, block.last):
                text = visit.draft.lines[row].text
                if (past := _observed(visit, text)) != text:
                    draft = visit.draft.reworded(row, past)
                    draft = with_remark(draft, block, row + 1, f"an impression, as of {visit.since(block)}")
                    visit.change(draft, f"Turns the guess on line {row + 1} into a dated observation.")
    for block in visit.blocks_found(UNDATED):
        _date_fact(visit, block)


def _date_fact(visit: Visit, block: Block) -> None:
    rows = [line.text for line in visit.draft.lines[block.first - 1 : block.last]]
    facts = [finding.value for finding in visit.found(UNDATED)]
    if visit.prose_at(block.first) and not any("as of " in row or " until " in row for row in rows):
        line = next(
            (line for line, row in enumerate(rows, block.first) if any(fact in row for fact in facts)), block.last
        )
        draft = with_remark(visit.draft, block, line, f"as of {visit.since(block)}")
        visit.change(draft, f"Dates the fact on line {line}.")


def _observed(visit: Visit, text: str) -> str:
    start = ITEM_START.match(text)
    lead = start[0] if start else ""

    def past(guess: re.Match[str]) -> str:
        is_literal = masked(guess.string)[guess.start("verb")] == "\0"
        if is_literal or not _is_particular(visit, guess["subject"]):
            return guess[0]
        return f"{guess['subject']} {_PAST.get(guess['verb']) or _PAST[guess['verb'][:-1]]}"

    return lead + _GUESS.sub(past, text[len(lead) :])


def _is_particular(visit: Visit, subject: str) -> bool:
    """`Ada seems busy` ages, and `Simplicity seems hard` doesn't. A name is never written in lower case."""
    if " " in subject or subject.startswith("[[") or subject.lower() in ("he", "she"):
        return True
    query = "SELECT 1 FROM passages WHERE text GLOB ? LIMIT 1"
    is_pronoun = subject in ("It", "This", "That", "There", "You", "These", "Those", "Everything", "Nothing", "People")
    return not (is_pronoun or column(visit.space.db, query, f"* {subject.lower()}[ .,]*"))
