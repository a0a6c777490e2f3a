"""What is taken out of text before any model sees it."""

import json
import re
from typing import Any

from garner.llm.settings import Model
from garner.rules.policy import Policy
from garner.rules.secrets import redact
from garner.rules.sensitive import classify

WITHHELD = "[withheld]"

_SENTENCE_BREAK = re.compile(r"((?<=[.!?])[ \t]+|\n)")
_LABELLED = re.compile(r"\b([^\W\d][\w '-]{0,40})[*\"]{0,2}::?\*{0,2} (.+)")


def cleared_data(data: str, model: Model, policy: Policy) -> str:
    """JSON is cleared a string at a time, so that it stays JSON and no escape hides a secret."""

    def walk(value: Any) -> Any:
        if isinstance(value, dict):
            return {walk(name): walk(inner) for name, inner in value.items()}
        if isinstance(value, list):
            return [walk(inner) for inner in value]
        return cleared(value, model, policy) if isinstance(value, str) else value

    try:
        # Again as a whole, for a secret that only its key gives away.
        return redact(json.dumps(walk(json.loads(data)), ensure_ascii=False))
    except ValueError, RecursionError:
        return cleared(data, model, policy)


def cleared(text: str, model: Model, policy: Policy) -> str:
    """Without secrets, nor sentences that are off limits or, unless allowed, sensitive. Each line keeps its place."""

    def is_barred(sentence: str) -> bool:
        return policy.off_limits_in(sentence) or (not model.allow_sensitive and _is_sensitive(sentence))

    parts = _SENTENCE_BREAK.split(redact(text.encode(errors="replace").decode()))
    return "".join(WITHHELD if is_barred(part) else part for part in parts)


def _is_sensitive(sentence: str) -> bool:
    labelled = _LABELLED.search(sentence)
    return bool(classify("", sentence, False) or (labelled and classify(labelled[1], labelled[2], False)))
