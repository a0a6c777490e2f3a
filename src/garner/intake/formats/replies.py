"""Drops what a reply quotes, so that each sentence is cited to the person who wrote it."""

import re

_FORWARD_SUBJECT = re.compile(r"\[?(?:fwd?|wg|tr|rv|enc|vs)\s?:", re.IGNORECASE)
_FORWARD = re.compile(r"[-\s>]{0,40}(?:begin )?forwarded message", re.IGNORECASE)
_ORIGINAL = re.compile(
    r"\s{0,8}-{2,40} ?(?:original message|reply message|ursprüngliche nachricht|message d'origine|mensaje original"
    r"|On .{1,200} wrote:$)",
    re.IGNORECASE,
)
_FROM = re.compile(r"\*?(?:from|von|de|van|da|från|fra|от) ?:", re.IGNORECASE)
_SUBJECT = re.compile(r"\*?(?:subject|betreff|objet|asunto|assunto|onderwerp|oggetto|ämne|emne|тема) ?:", re.IGNORECASE)
_WROTE = re.compile(r"\b(?:wrote|writes|schrieb|écrit|escribió|escreveu|scritto|schreef|skrev|написал|пишет)|写道")
_DATED = re.compile(r"(?:On|Am|Le|El|Em|Il|Op|Den) .*\d|.*\d:\d\d")
_HEADER_LINES = 7
_MAX_ATTRIBUTION = 300


def own_words(body: str, subject: str) -> str:
    """What is forwarded stays, since it is the point of the mail and is seldom in the mailbox by itself."""
    if _FORWARD_SUBJECT.match(subject):
        return body
    lines = body.split("\n")
    kept: list[str] = []
    for number, line in enumerate(lines):
        if _FORWARD.match(line) and not line.startswith(">"):
            return "\n".join(kept + lines[number:])
        if _ORIGINAL.match(line) or _opens_headers(lines[number : number + _HEADER_LINES]):
            break
        if not line.startswith(">"):
            kept.append(line)
        elif number and not lines[number - 1].startswith(">"):
            _drop_attribution(kept)
            kept.append("")
    while kept and not kept[-1].strip("_- "):
        kept.pop()
    return "\n".join(kept)


def _opens_headers(lines: list[str]) -> bool:
    """Outlook marks what it quotes by nothing but that mail's headers."""
    return bool(_FROM.match(lines[0])) and any(map(_SUBJECT.match, lines[2:]))


def _drop_attribution(kept: list[str]) -> None:
    """That is "On Monday, Ada wrote:", which may be wrapped onto a second line."""
    while kept and not kept[-1]:
        kept.pop()
    if not kept or not kept[-1].endswith((":", "：")):
        return
    last, before = kept[-1][:_MAX_ATTRIBUTION], kept[-2][:_MAX_ATTRIBUTION] if len(kept) > 1 else ""
    wrapped = not _DATED.match(last) and _DATED.match(before) and not before.endswith((".", "!", "?"))
    if wrapped and _WROTE.search(f"{before} {last}"):
        del kept[-2:]
    elif _WROTE.search(last) or ("@" in last and _DATED.match(last)):
        kept.pop()
