"""Finding what is worth keeping with no model: decisions, and changes that are announced."""

import re
from collections.abc import Iterator

from garner.index.prose import plain
from garner.intake.dream import days
from garner.intake.dream.backlog import Portion
from garner.intake.dream.finding import Finding
from garner.intake.dream.screening import LEFT_OUT
from garner.intake.dream.sources import Part
from garner.intake.transcripts.conversation import Mode
from garner.knowledge import sentences
from garner.rules.wording import MONTHS, WEEKDAYS

_LONGEST_SENTENCE = 400

_DECISION = re.compile(
    r"\b(?:(?:we|i)(?:['’]ve| have)? (?:finally |all |both )?(?:decided|agreed|chose|settled on|went with)"
    r"|(?:we|i)(?:['’]ll| will|['’]re| are|['’]m| am) (?:go|going|stick|sticking) with|let['’]s (?:go|stick) with"
    r"|(?:the|our|my|final) decision is|from now on|going forward)\b|^\W*(?:decision|decided):",
    re.IGNORECASE,
)
_KEEPSAKE = re.compile(
    r"^\W*(?:(?:please|and|also),? )?(?:remember(?: that|:| this)|(?:remember,?|note that) (?:i|we|my|our)\b"
    r"|for the record|for future reference|(?:i|we) prefer\b"
    r"|(?:i|we) (?:always|never)\b(?! (?:get|got|see|saw|had|said|heard|knew|thought|\w+[^e\W]ed)\b))",
    re.IGNORECASE,
)
_CHANGE = re.compile(
    r"\b(?:(?:moves?|moved|moving|switch(?:es|ed|ing)|chang(?:es|ed|ing)|rescheduled|postponed) (?:\w+ ){0,5}?to"
    r"|(?:is|are|was|were|been) cancell?ed|no longer|(?:is|are) now|now (?:starts?|meets?|costs?|lives?|works?)"
    r"|(?:starts?|ends?|opens?|closes?) (?:\w+ ){1,3}(?:later|earlier)|there (?:is|are|will be) no (?:\w+ ){1,3}on)\b",
    re.IGNORECASE,
)
_WHEN = re.compile(rf"\d|(?i:{'|'.join(WEEKDAYS)}|tomorrow|next \w)|{'|'.join(map(str.title, MONTHS))}")
_UNSURE = re.compile(
    r"\?|\b(?:if|maybe|perhaps|might|whether|should we|suppose|unless|not yet|I think|pretend|imagine|doubt"
    r"|(?:not|n['’]t) (?:true|sure|think|believe)|(?:story|poem|scene) (?:where|in which))\b",
    re.IGNORECASE,
)
# It picks from what the agent offered, and says nothing by itself.
_POINTER = re.compile(
    r"\bwith (?:(?:that|this|it|those|yours?|the (?:first|second|third|last|former|latter))"
    r"(?: (?:one|option|plan|approach|suggestion|idea))?|(?:option |number |plan |#)?(?:\d|[a-d]))"
    r"(?:\W+(?:then|please|for now))?\W*$",
    re.IGNORECASE,
)
_QUOTATION = re.compile(r'"[^"]*(?:"|$)|“[^”]*(?:”|$)')
# What follows such a lead-in is material to work on, and often someone else's.
_HANDED_OVER = re.compile(
    r"\b(?:translate|proofread|summari[sz]e|rewrite|rephrase|reply to|wrote|writes|sent me|forwarded"
    r"|(?:this|the following|an?) (?:e-?mail|mail|message|letter|article|memo|post))\b[^\n:.]{0,80}:(?=\s).*",
    re.IGNORECASE | re.DOTALL,
)
_REASON = re.compile(r"(?:because|since|that way|the reason|otherwise|it['’]s|it|this|that|they)\b", re.IGNORECASE)
_MOVES = (
    r"(?:(?:has |have |is |are )?(?:move[sd]?|moving|switche[sd]|change[sd]|rescheduled)(?: from \w+)? to"
    r"|(?:is|are) now (?:on|at))"
)
_NAME = r"[A-Z][\w'’-]*(?: [A-Z][\w'’-]*)*"
_FACTS = {
    "day": rf"(?i:{_MOVES}) (?P<value>(?i:{'|'.join(WEEKDAYS)}))s?\b",
    "time": rf"(?i:{_MOVES}) (?P<value>\d\d?(?::\d\d(?: ?[ap]m)?| ?[ap]m))\b",
    "lives in": rf"(?:now )?lives in (?P<value>{_NAME})",
    "works at": rf"(?:now )?works (?:at|for) (?P<value>{_NAME})",
}
_ONCE = re.compile(r"\b(?:this week|next week|just|only|for once)\b", re.IGNORECASE)
_PASTED = re.compile(r"^[ \t]*(?:(```|~~~).*?(?:^[ \t]*\1|\Z)|>[^\n]*)", re.MULTILINE | re.DOTALL)


def findings(portion: Portion) -> list[Finding]:
    """The best first."""
    found = [finding for part in portion.parts if part.voice != "agent" for finding in _stated(portion, part)]
    return sorted(found, key=lambda finding: ("fact", "decision", "section").index(finding.kind))


def _stated(portion: Portion, part: Part) -> Iterator[Finding]:
    prose = _PASTED.sub("", part.text)
    if part.voice == "person":
        prose = _HANDED_OVER.sub("", prose)
    said = [sentence.text for sentence in sentences.split(prose, 1)]
    for sentence, after in zip(said, [*said[1:], ""], strict=False):
        seen = plain(sentence)
        if len(seen) > _LONGEST_SENTENCE or _UNSURE.search(seen) or LEFT_OUT in sentence:
            continue
        yield from _facts(sentence, seen, part.day)
        if _DECISION.search(_QUOTATION.sub("", seen)) and not _POINTER.search(seen):
            keeps_reason = portion.source.mode is not Mode.EXECUTION and _REASON.match(after) and "?" not in after
            is_next = f"{sentence} {after}" in part.text and LEFT_OUT not in after
            yield Finding("decision", f"{sentence} {after}" if keeps_reason and is_next else sentence)
        elif _KEEPSAKE.search(seen) if part.voice == "person" else _is_news(seen):
            yield Finding("section", sentence)


def _is_news(seen: str) -> bool:
    """Advertisements and articles are full of "is now", so a change must be about a day, a time or an amount."""
    return bool(
        _CHANGE.search(seen) and (_WHEN.search(seen) or re.search(r"cancell?ed|postponed|\bmov(?:e|ing)", seen))
    )


def _facts(sentence: str, seen: str, day: str) -> Iterator[Finding]:
    spoken = days.spoken(seen, day)
    starts = [on for phrase, on in spoken.items() if re.search(rf"(?i)\b(?:from|starting|since|as of) {phrase}", seen)]
    starts += [on for phrase, on in spoken.items() if phrase.lower().startswith("from ")]
    if len(spoken) > len(starts) or _ONCE.search(seen):
        return  # it may hold for one day only
    for predicate, pattern in _FACTS.items():
        if found := re.search(rf"(?:^|[,:;] |\bthat )(?P<subject>[\w'’-]+(?: [\w'’-]+){{0,3}}?) {pattern}", seen):
            subject, value = found["subject"], found["value"]
            yield Finding("fact", sentence, "", "", subject, predicate, value, starts[0] if starts else "")
