"""Asking the owner's model for a rewrite."""

import msgspec

from garner.errors import InputError
from garner.llm.errors import ReplyError
from garner.llm.seam import Seam
from garner.llm.settings import Purpose
from garner.upkeep.tend.rewriting import KEPT, MAX_CHARACTERS, MAX_EDITS, Edit, shown_lines
from garner.upkeep.tend.visit import Visit

_MAX_TOKENS = 4000
_INSTRUCTIONS = f"""Tidy this Markdown note: merge what repeats, shorten what rambles, and put what is current first.
Use the note's own words, and add no fact. Copy names, numbers, dates and links exactly. Keep every decision,
commitment, task, link and remark in brackets. Leave alone any line with {KEPT} or [withheld] in it.
Reply with JSON alone: {{"edits": [{{"old": "...", "new": "..."}}]}}, with at most {MAX_EDITS} edits, or none if the
note is fine. Each `old` is copied exactly, and occurs once in the note."""


class _Reply(msgspec.Struct):
    edits: list[Edit]


def prompt(visit: Visit) -> str:
    lines = shown_lines(visit)
    if not set(lines) - {KEPT, ""}:
        raise InputError(f"{visit.file.path} has no vetted prose, and a model is sent no other. Adopt it first.")
    if len(text := "\n".join(lines)) > MAX_CHARACTERS:
        raise InputError(f"{visit.file.path} has over {MAX_CHARACTERS:,} characters, too many to rewrite. Split it.")
    return text


def ask(seam: Seam, text: str, private: bool) -> list[Edit]:
    reply = seam.complete(Purpose.TEND, _INSTRUCTIONS, text, max_tokens=_MAX_TOKENS, private=private)
    try:
        return msgspec.json.decode(reply[reply.find("{") : reply.rfind("}") + 1], type=_Reply).edits
    except msgspec.DecodeError:
        raise ReplyError("The model's reply is not a list of edits. Try again, or try another model.") from None
