"""A fuller rewrite, by a model or an agent. It can quote, and so change, only the note's vetted text."""

import re
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from garner.errors import InputError, RefusedError
from garner.index.gate import keywords, property_values
from garner.markdown.lines import clean
from garner.markdown.model import Kind
from garner.rules.constitution import Tier
from garner.rules.receipt import Hit
from garner.rules.secrets import redact
from garner.upkeep.tend import terms
from garner.upkeep.tend.additions import Support
from garner.upkeep.tend.draft import Draft, Line
from garner.upkeep.tend.losses import losses
from garner.upkeep.tend.remarks import TASK_FIELD
from garner.upkeep.tend.standing import State
from garner.upkeep.tend.visit import Visit

MAX_EDITS = 50
MAX_CHARACTERS = 40_000
KEPT = "[…]"  # stands for a line that the rewriter may not see or change

_FAULTS_TOLD = 5
_FIXED = (Kind.PROPERTY, Kind.CODE, Kind.HTML)
_HIDING = re.compile(
    r"%%|<[!/a-zA-Z%]|```|~~~|`\$?=|[\x00-\x08\x0b-\x1f\x7f-\x9f\u200b\u202a-\u202e\u2066-\u2069\ufeff]"
)
_DECISIONS = re.compile(r"\b(?:decisions?|decided|commitments?|agreements?|promises)\b", re.IGNORECASE)


class Edit(Struct, frozen=True, forbid_unknown_fields=True):
    old: str
    new: str


class _Placed(Struct, frozen=True):
    """An edit, widened to whole lines."""

    start: int
    stop: int
    old: str
    new: str


def shown_lines(visit: Visit) -> list[str]:
    """A line for each of the note's. One with a comment or a block id is kept whole."""
    lines = [KEPT if line.text.strip() else "" for line in visit.draft.lines]
    for block in visit.standing.verdict.citable:
        for row, text in enumerate(block.text.split("\n"), block.first - 1):
            if block.kind not in _FIXED and not visit.is_signed(row + 1) and text == visit.draft.lines[row].text:
                lines[row] = text
    return lines


def rewrite(visit: Visit, edits: Sequence[Edit], by: str) -> None:
    """Raises RefusedError, saying what the checker found."""
    if not 0 < len(edits) <= MAX_EDITS or sum(len(edit.old) + len(edit.new) for edit in edits) > MAX_CHARACTERS:
        raise InputError(f"A rewrite has 1 to {MAX_EDITS} edits, and at most {MAX_CHARACTERS:,} characters.")
    lines = shown_lines(visit)
    placed = _placed(lines, edits)
    faults, hits = _checked(visit, lines, placed)
    if faults:
        raise RefusedError(" ".join(["The rewrite was refused.", *list(dict.fromkeys(faults))[:_FAULTS_TOLD]]))
    draft = visit.draft
    for edit in reversed(placed):
        draft = _applied(visit, draft, edit, hits)
    cited = [hit for its in hits.values() for hit in its if hit.path != visit.file.path]
    step = f"A rewrite by {by}. Code checked its names, numbers, links and commitments, but not its meaning."
    if draft.text == visit.draft.text:
        raise InputError("The rewrite changes nothing.")
    held = [sum(bool(block.hold) for block in one.note.blocks) for one in (visit.draft, draft)]
    if held[0] != held[1] or not visit.change(draft, step, list(dict.fromkeys(cited))):
        raise RefusedError("The rewrite was refused. It changes what vets, hides or checks some of the note's text.")


def _placed(lines: Sequence[str], edits: Sequence[Edit]) -> list[_Placed]:
    text, spans = "\n".join(lines), []
    for edit in edits:
        old, new = clean(edit.old), clean(edit.new)
        if not old.strip() or KEPT in old + new or text.count(old) != 1 or "…]" in old or "[…" in old:
            raise InputError(f"`old` must be vetted prose that the note has exactly once, and this isn't: {old[:80]}")
        spans.append((text.index(old), text.index(old) + len(old), new))
    spans.sort()
    if any(one[1] > other[0] for one, other in pairwise(spans)):
        raise InputError("Two edits overlap. Join them into one.")
    placed: list[_Placed] = []
    for start, end, new in spans:
        if text[end - 1] == "\n" and (not new or new.endswith("\n")):
            end, new = end - 1, new.removesuffix("\n")
        first, last = text.count("\n", 0, start), text.count("\n", 0, end)
        head, tail = text[:start].rpartition("\n")[2], text[end:].partition("\n")[0]
        if placed and placed[-1].stop > first:  # it begins on the line where the one before ends
            before = placed.pop()
            head, first = before.new[: len(before.new) - len(lines[first]) + len(head)], before.start
        if KEPT in lines[first : last + 1]:
            raise InputError("An edit reaches into text that can't be rewritten. Quote whole lines of vetted prose.")
        placed.append(_Placed(first, last + 1, "\n".join(lines[first : last + 1]), head + new + tail))
    return placed


def _checked(visit: Visit, lines: Sequence[str], placed: Sequence[_Placed]) -> tuple[list[str], dict[str, list[Hit]]]:
    """The faults, and for each new sentence the lines that it rests on."""
    result = list(lines)
    for edit in reversed(placed):
        result[edit.start : edit.stop] = [edit.new]
    note, whole = "\n".join(lines), "\n".join(result)
    old, new = "\n\n".join(edit.old for edit in placed), "\n\n".join(edit.new for edit in placed)
    faults = _barred(visit, old, new)
    decisions = "\n\n".join(edit.old for edit in placed if _is_decision(visit, lines, edit))
    faults += [*losses(old, new, whole, False), *losses(decisions, decisions, whole, True)]
    tiers = (Tier.SHARED, Tier.PRIVATE) if visit.standing.verdict.private else (Tier.SHARED,)
    support, hits = Support(visit.space, visit.file.path, tiers), {}
    for sentence in set(terms.sentences(new)) - set(terms.sentences(note)) if not faults else ():
        found, hits[sentence] = support.check(sentence, old, note)
        faults += found
    return sorted(faults), dict(sorted(hits.items()))


def _barred(visit: Visit, old: str, new: str) -> list[str]:
    barred = {
        "It adds a comment, HTML, code or a control character.": len(_HIDING.findall(new)) > len(_HIDING.findall(old)),
        "It holds a key or a password.": redact(new) != new,
        "It is on a topic that the vault rules out.": visit.space.policy.off_limits_in(new),
    }
    return [fault for fault, applies in barred.items() if applies]


def _is_decision(visit: Visit, lines: Sequence[str], edit: _Placed) -> bool:
    above = [line for line in lines[: edit.start] if line.lstrip("-\t ").startswith("#")][-1:]
    within = [line for line in lines[edit.start : edit.stop] if line.lstrip("-\t ").startswith("#")]
    kinds = keywords(property_values(visit.standing.verdict.citable).get("type", ()))
    return "decision" in kinds or any(map(_DECISIONS.search, above + within))


def _applied(visit: Visit, draft: Draft, edit: _Placed, hits: dict[str, list[Hit]]) -> Draft:
    text = edit.new
    for sentence, its in hits.items():
        if cited := dict.fromkeys(visit.records.citation(hit) for hit in its if hit.path != visit.file.path):
            words = TASK_FIELD.split(sentence)[0].rstrip(".| ")
            text = text.replace(words, f"{words} ({'; '.join(cited)})", 1)
    rows = range(edit.start + 1, edit.stop + 1)
    sources = tuple(line for line in rows if visit.standing.states.get(line) is State.VETTED)
    end = draft.lines[edit.start].end
    return draft.spliced(edit.start, edit.stop, [Line(line, sources, end) for line in text.split("\n")] if text else [])
