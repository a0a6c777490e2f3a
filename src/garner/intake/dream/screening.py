"""What no model, curator or card may be shown. The policy may have tightened since the text was staged."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from garner.intake.dream.sources import Part, Source
from garner.knowledge.library import Library
from garner.rules.secrets import redact
from garner.rules.sensitive import classify

LEFT_OUT = "[…]"
OWN_CALL = "You are making Garner's dream pass."

_PARAGRAPH = re.compile(r"^.*\S.*(?:\n.*\S.*)*", re.MULTILINE)
_SENTENCE = re.compile(r"\S(?:[^.!?\n]|[.!?](?=\S)|\n(?![\s*#-]|\d+\.))*+[.!?]?")
_DREAM_PASS = re.compile(rf"\A\s*/(?:garner:)?dream\b|{re.escape(OWN_CALL)}")


def screened(library: Library, source: Source, parts: Sequence[Part]) -> Iterator[Part]:
    """Every part, though some with no text left."""
    is_barred = is_unwanted(library, f"{source.title}\n{source.project}\n{source.author}")
    is_dream_pass = False
    for part in parts:
        if part.voice == "person":
            is_dream_pass = bool(_DREAM_PASS.search(part.text))
        text = "" if is_barred or is_dream_pass or part.echoes else _screened(library, part.text)
        yield replace(part, text=text if text.replace(LEFT_OUT, "").strip() else "")


def is_unwanted(library: Library, text: str) -> bool:
    return library.space.policy.off_limits_in(text) or library.forgotten.named_in(text)


def is_sensitive(library: Library, text: str) -> bool:
    found = classify("", " ".join(text.split()), False)
    return bool(found and found not in library.space.policy.agents_may_write)


def _screened(library: Library, text: str) -> str:
    text = _PARAGRAPH.sub(lambda found: LEFT_OUT if is_unwanted(library, found[0]) else found[0], redact(text))
    return _SENTENCE.sub(lambda found: LEFT_OUT if is_sensitive(library, found[0]) else found[0], text)
