"""What a conversation came to. People seldom say "we decided", so this is most of what a rule can offer."""

import re
from collections.abc import Iterable, Iterator

from garner.intake.dream.backlog import Portion
from garner.intake.dream.finding import Outline
from garner.intake.transcripts.conversation import Mode
from garner.intake.transcripts.modes import has_reasons
from garner.knowledge import sentences

_LONGEST_REQUEST = 400
_LEAST_REQUEST = 5  # words
_SUMMARY_LENGTH = {Mode.EXECUTION: 450, Mode.MIXED: 900, Mode.DISCUSSION: 1400}
_LEAST_ANSWER = 240  # bytes

_ASSENT = re.compile(r"(?:\W*(?:yes|yeah|okay|ok|sure|please|continue|proceed|go ahead|do it|do that))+\W*", re.I)
# Such a request can't be understood without the turns before it.
_FOLLOW_UP = re.compile(
    r"\W*(?:ok|okay|alright|no|nope|yes|yeah|hm+|well|actually|oh|so|and|but|also|now|still|wait|never mind|you|that|it"
    r"|great|thanks|fair enough)\b|.*\b(?:also|again|as well|that (?:one|example)|the same)\b",
    re.IGNORECASE,
)
# Routine upkeep and looks: the files record what came of these.
_CHORE = re.compile(
    r"\b(?:tests?|lint\w*|type ?(?:check\w*|errors?)|typos?|formatting|commit|rebase|merge conflicts?|changelog|bump"
    r"|(?:build|compil\w+|ci) (?:errors?|fail\w*)|colou?rs?|padding|margins?|fonts?|brighter|darker|dimmer)\b"
    r"|#[0-9a-f]{6}\b",
    re.IGNORECASE,
)
_HOW = re.compile(r"\bhow (?:can|do|does|should|to)\b", re.IGNORECASE)
# Trying the agent out, or asking it about itself.
_TRIAL = re.compile(
    r"\b(?:available to you|your (?:tools|capabilities|system prompt|instructions)|what can you do|who are you"
    r"|(?:what|which) (?:tools|model) (?:do|are|can) you|are you (?:there|done|stuck)|say (?:hello|hi)|lorem ipsum"
    r"|let['’]s (?:test|see how|pretend)|(?:just|only) (?:a test|testing)|pretend (?:we|you|that))\b",
    re.IGNORECASE,
)
_CHEER = re.compile(r"\A(?:perfect|excellent|great|done|sure|certainly)[.!]\s+", re.IGNORECASE)
_OFFER = re.compile(r"\W*(?:would you like|do you want|want me|shall i|should i|let me|now let|i['’]ll|next,? i)", re.I)
_FAILURE = re.compile(r"\W*(?:api error|error\b|i (?:can['’]t|cannot|couldn['’]t|don['’]t have)|sorry)", re.IGNORECASE)
_GAP = re.compile(r"```|~~~|\[…\]|\[redacted", re.IGNORECASE)


def best(portions: Iterable[Portion]) -> tuple[Portion, Outline] | None:
    """Of one conversation's exchanges, one with reasons, else the fullest. The earlier wins a tie."""
    found = ((portion, outline) for portion in portions for outline in _exchanges(portion))
    return max(found, key=lambda entry: _worth(entry[1]), default=None)


def _worth(outline: Outline) -> tuple[bool, int]:
    return has_reasons(outline.request), min(len(outline.request), 100) + min(len(outline.quote), 250)


def _exchanges(portion: Portion) -> Iterator[Outline]:
    """What the agent said on its way to the end of its turn is no summary."""
    request, mode = "", portion.source.mode or Mode.MIXED
    for part, following in zip(portion.parts, [*portion.parts[1:], None], strict=False):
        if part.voice == "person":
            if not _ASSENT.fullmatch(part.text[:80]):
                opens = not portion.source.start and part.key == portion.source.parts[0].key
                request = _request(part.text)
                request = request if _is_substantial(request, mode, opens) else ""
        elif request and not (following and following.voice == "agent") and (summary := _summary(part.text, mode)):
            yield Outline("section", summary, request=request)


def _is_substantial(request: str, mode: Mode, opens: bool) -> bool:
    """Where files were edited, most later turns only steer the work, so one must give or ask for reasons."""
    if request.endswith(":") or _TRIAL.search(request) or (not opens and _FOLLOW_UP.match(request)):
        return False
    if mode is Mode.DISCUSSION or has_reasons(request) or _HOW.search(request):
        return True
    return opens and not _CHORE.search(request)


def _request(text: str) -> str:
    """Its first paragraph, as what follows is often pasted."""
    first = re.split(r"\\?\n\\?\s*\n|(?<=:)\\?\n", text.strip(), maxsplit=1)[0]
    opening = first if len(first) <= _LONGEST_REQUEST and not _GAP.search(first) else _opening(first, _LONGEST_REQUEST)
    words = re.findall(r"[\u3040-\u9fff]{1,2}|\w+", opening)
    return opening if len(words) >= _LEAST_REQUEST and not opening.startswith(("/", "'/", "<", "{")) else ""


def _summary(text: str, mode: Mode) -> str:
    text = _CHEER.sub("", text)
    if len(text.encode()) < _LEAST_ANSWER or _FAILURE.match(text) or _OFFER.match(text):
        return ""
    summary = _opening(text, _SUMMARY_LENGTH[mode])
    return summary if len(summary.encode()) >= _LEAST_ANSWER // 2 else ""


def _opening(text: str, size: int) -> str:
    """Whole sentences from the start, up to any code, gap or offer to do more, and never ending on a lead-in."""
    text, end = _GAP.split(text, maxsplit=1)[0][: size * 2], 0
    for sentence in sentences.split(text, 1):
        stop = sentence.start + len(sentence.text)
        if stop > size or (end and _OFFER.match(sentence.text)):
            break
        if not (sentence.text.rstrip("*_ ").endswith(":") or re.fullmatch(r"#.*|\*\*[^*]*\*\*", sentence.text)):
            end = stop
    return text[:end].strip()
