"""How a note opens."""

from collections.abc import Iterator, Sequence

from garner.index import documents, files
from garner.index.prose import plain
from garner.index.space import Space
from garner.knowledge.sentences import Sentence, is_markup, is_prose, split
from garner.markdown.model import Block, Kind
from garner.rules.constitution import Tier
from garner.rules.receipt import Hit

SUMMARIES = ("summary", "description")
_ENOUGH = 160  # characters, after which no sentence is added
_LONG_ENOUGH = 50  # characters that say something, however they end
_LONGEST_SUMMARY = 600
_PASSAGES = 12  # prose that starts later doesn't introduce the note


def lead(space: Space, tiers: Sequence[Tier], path: str) -> Hit | None:
    """Its summary, or the first sentences of its first real prose."""
    file = files.load(space.db, path)
    if not file:
        return None
    blocks = file.note.blocks
    most = _PASSAGES + sum(block.kind is Kind.PROPERTY for block in blocks)
    for number, document in documents.by_path(space.db, path, tiers).items():
        query = "SELECT first, heading, text FROM passages WHERE id BETWEEN ? AND ? ORDER BY id LIMIT ?"
        # The text comes from the passages, which passed the gate. The blocks only tell what kind it is.
        for first, heading, text in space.db.execute(query, (*documents.passage_range(number), most)).fetchall():
            if opening := _summary(blocks, first, text) or _opening(blocks, first, text):
                return document.cite(space.name, opening.text, (opening.first, opening.last), heading)
    return None


def _summary(blocks: Sequence[Block], first: int, passage: str) -> Sentence | None:
    for block in _within(blocks, first, passage):
        if block.name in SUMMARIES and block.text in passage:
            text = " ".join(block.values).strip()
            if text and "{{" not in text:
                return Sentence(text[:_LONGEST_SUMMARY], block.first, block.last)
    return None


def _opening(blocks: Sequence[Block], first: int, passage: str) -> Sentence | None:
    prose = [block for block in _within(blocks, first, passage) if block.kind in (Kind.PARAGRAPH, Kind.ITEM)]
    sentences = list(split(passage, first)) if prose else []
    for block in prose:
        own = [sentence for sentence in sentences if block.first <= sentence.first <= block.last]
        if own and not block.task and is_prose(own[0].text):
            opening = _extended(own, passage)
            if _introduces(opening.text, block):
                return opening
    return None


def _introduces(text: str, block: Block) -> bool:
    """A short question or lead-in doesn't, nor does the first entry of a list of things."""
    seen = plain(text)
    if len(seen) >= _LONG_ENOUGH:
        return True
    return not seen.endswith((":", "?")) and (block.kind is Kind.PARAGRAPH or seen.endswith((".", "!", "。")))


def _extended(sentences: list[Sentence], passage: str) -> Sentence:
    opening = sentences[0]
    for sentence in sentences[1:]:
        between = passage[opening.start + len(opening.text) : sentence.start]
        is_enough = len(plain(opening.text)) >= _ENOUGH or len(plain(sentence.text)) > 2 * _ENOUGH
        if is_enough or between.strip(" \t\n>") or is_markup(sentence.text):
            break
        opening = Sentence(opening.text + between + sentence.text, opening.first, sentence.last, opening.start)
    return opening


def _within(blocks: Sequence[Block], first: int, passage: str) -> Iterator[Block]:
    last = first + passage.count("\n")
    return (block for block in blocks if block.first <= last and block.last >= first)
