"""basic-memory's observations and relations. On other notes this grammar is mostly wrong."""

import re
from collections.abc import Iterator

from garner.knowledge.conventions.source import Source, heading_text, without_marker
from garner.knowledge.conventions.values import LINK, STAMP, facts_of
from garner.knowledge.findings import Stated
from garner.markdown.model import Kind

_OBSERVATION = re.compile(r"\[([^\W\d_][\w -]{1,40})\] ++(.+)", re.DOTALL)
_RELATION = re.compile(rf"([^\W\d_][\w-]*+(?: [a-z]++){{0,2}}) ++({LINK}(?: \([^()]*+\))?)")
_TAGS = re.compile(r"(?<!\S)#[^\W\d][\w/-]*+")
_CONTEXT = re.compile(r" \([^()]*+\)$")


def read(source: Source) -> Iterator[Stated]:
    items = [block for block in source.prose if block.kind is Kind.ITEM and "[" in block.text]
    if not items or not _looks_like_one(source):
        return
    for block in items:
        text = without_marker(block.text).strip()
        if observation := _OBSERVATION.fullmatch(text):
            yield from facts_of(observation[1], _content(observation[2]), text, block.first)
        elif relation := _RELATION.fullmatch(text):
            # Outside its own section, `- see [[X]]` is just a sentence.
            headings = [heading.lower() for heading in source.headings_over(block.first)]
            if "_" in relation[1] or "relations" in headings:
                yield from facts_of(relation[1], relation[2], text, block.first)


def _looks_like_one(source: Source) -> bool:
    if {"permalink", "title", "type"} <= source.properties.keys():
        return True
    headings = {heading_text(block).lower() for block in source.blocks if block.kind is Kind.HEADING}
    return len(headings & {"observations", "relations"}) + ("permalink" in source.properties) >= 2


def _content(text: str) -> str:
    text = _TAGS.sub("", text).rstrip()
    context = _CONTEXT.search(text)
    return text[: context.start()] if context and not STAMP.search(context[0]) else text
