"""What is taken out of text before any model sees it."""

import re

from garner.llm.settings import Model
from garner.rules.secrets import redact
from garner.rules.sensitive import classify

WITHHELD = "[withheld]"

_SENTENCE_BREAK = re.compile(r"((?<=[.!?])[ \t]+|\n)")
_LABELLED = re.compile(r"([^\W\d][\w '-]{0,40})[*\"]{0,2}::?\*{0,2} (.+)")


def cleared(text: str, model: Model) -> str:
    """Without secrets, and without sensitive sentences unless the owner allows them. Every line keeps its place."""
    text = redact(text.encode(errors="replace").decode())
    if model.allow_sensitive:
        return text
    return "".join(WITHHELD if is_sensitive(part) else part for part in _SENTENCE_BREAK.split(text))


def is_sensitive(sentence: str) -> bool:
    labelled = _LABELLED.search(sentence)
    return bool(classify("", sentence, False) or (labelled and classify(labelled[1], labelled[2], False)))
