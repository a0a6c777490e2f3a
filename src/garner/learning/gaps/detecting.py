"""Finding, in one day's turns of a conversation, what the agent lacked."""

import re
from collections.abc import Sequence
from itertools import pairwise

import msgspec
from msgspec import Struct

from garner.intake.transcripts.conversation import Turn
from garner.learning.gaps.records import LONGEST_FIELD, NEEDS, Need
from garner.llm.errors import ReplyError
from garner.llm.replies import json_in
from garner.llm.seam import Seam
from garner.llm.settings import Purpose

_MOST = 10
_MAX_TOKENS = 800
_TURN_CHARACTERS, _MOST_TURNS = 1500, 60
_OPENING = 600  # an agent that lacks something says so early; further on it is an aside
_SHORTEST_QUOTE = 8
_NOT_PROSE = re.compile(r"```.*?(?:```|\Z)|^>[^\n]*", re.DOTALL | re.MULTILINE)
_SENTENCE_END = re.compile(r"(?<=[.?!。？])\s+|\n+")
_LACK = r"\bI (?:do not|don't|didn't|did not) (?:\w+ )?(?:have|see)|\bI have no|\bI lack"
_CANNOT = r"\bI(?: can't| cannot| couldn't| could not| wasn't able to|(?: am|'m| was) (?:unable|not able) to)"
_ADMISSIONS: dict[Need, str] = {
    "permission": rf"(?:{_LACK}) (?:\w+ )?(?:permission|access|authori[sz]ation)"
    r"|\bI(?: am|'m) not (?:allowed|permitted)",
    "tool": rf"(?:{_LACK}) (?:\w+ ){{0,2}}(?:tool|integration|connector|ability|way to)\b",
    "data": rf"(?:{_LACK}) (?:\w+ ){{0,3}}(?:data|figures)\b|(?:{_CANNOT}) access\b",
    "knowledge": rf"(?:{_LACK}) (?:\w+ ){{0,3}}(?:information|records?|details|notes?|mention)\b|(?:{_CANNOT}) find\b"
    r"|\bI (?:do not|don't) know\b|\b(?:not|isn't|nothing) in your (?:vetted )?notes\b",
}
_INSTRUCTIONS = f"""The data is a conversation between a person and an agent, as JSON.
Find what the person wanted and didn't get because the agent lacked something. Most conversations have none.
Leave out whatever was answered later on.
Reply with JSON only: {{"gaps": [{{"asked": "...", "quote": "...", "question": "...", "kind": "..."}}]}}
- `asked` is the person's request and `quote` the words that show it went unmet, both copied exactly.
- `question` is the request as one short question that stands alone, with no name or number that the turns lack.
- `kind` is one of: {", ".join(NEEDS)}."""


class Found(Struct, frozen=True):
    question: str
    need: Need
    quote: str


def by_rule(turns: Sequence[Turn]) -> list[Found]:
    """A request whose last reply opens by admitting a lack. An earlier reply may only be a step on the way."""
    starts = [position for position, turn in enumerate(turns) if turn.role == "person"]
    exchanges = [(turns[start], turns[end - 1]) for start, end in pairwise([*starts, len(turns)]) if end - start > 1]
    return [found for request, reply in exchanges if (found := _admitted(request.text, reply.text))][:_MOST]


def _admitted(request: str, reply: str) -> Found | None:
    asked = _sentences(request)
    questions = [sentence for sentence in asked if sentence.endswith(("?", "？"))] or asked[:1] * (len(asked) <= 2)
    if (
        not questions
        or len(questions[-1]) > LONGEST_FIELD
        or (questions[-1].isascii() and questions[-1].count(" ") < 2)
    ):
        return None
    for sentence in _sentences(reply[:_OPENING]):
        for need, admission in _ADMISSIONS.items():
            if re.search(admission, sentence.replace("’", "'"), re.IGNORECASE):
                return Found(questions[-1], need, sentence[:LONGEST_FIELD])
    return None


def _sentences(text: str) -> list[str]:
    return [sentence.strip() for sentence in _SENTENCE_END.split(_NOT_PROSE.sub("", text)) if sentence.strip()]


def by_model(seam: Seam, turns: Sequence[Turn], series: str, private: bool) -> list[Found]:
    shown = [{"role": turn.role, "text": turn.text[:_TURN_CHARACTERS]} for turn in turns[-_MOST_TURNS:]]
    data = msgspec.json.encode(shown).decode()
    reply = json_in(
        seam.complete(
            Purpose.GAPS, _INSTRUCTIONS, data, max_tokens=_MAX_TOKENS, job="gaps", conversation=series, private=private
        )
    )
    if not isinstance(entries := reply.get("gaps") if isinstance(reply, dict) else reply, list):
        raise ReplyError("The model's reply was no list of gaps. Try another model.")
    return [found for entry in entries[:_MOST] if isinstance(entry, dict) and (found := _checked(entry, turns))]


def _checked(entry: dict[str, object], turns: Sequence[Turn]) -> Found | None:
    """Both quotes must be there. A question that brings in a name or a number gives way to the person's words."""
    asked, quote, question = (_flat(str(entry.get(name) or "")) for name in ("asked", "quote", "question"))
    whole = _flat(" ".join(turn.text for turn in turns))
    is_asked = any(asked in _flat(turn.text) for turn in turns if turn.role == "person")
    if min(len(asked), len(quote)) < _SHORTEST_QUOTE or not is_asked or quote not in whole:
        return None
    known = set(re.findall(r"\w+", whole.casefold()))
    brought = [word for word in re.findall(r"\w+", question)[1:] if not word.islower() and word.casefold() not in known]
    need = next((need for need in NEEDS if need == entry.get("kind")), NEEDS[-1])
    return Found((asked if brought or not question else question)[:LONGEST_FIELD], need, quote[:LONGEST_FIELD])


def _flat(text: str) -> str:
    return " ".join(text.split())
