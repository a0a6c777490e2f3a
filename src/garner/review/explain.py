"""Why a note is or isn't citable, and the way across."""

import shlex
from collections.abc import Sequence

from msgspec import Struct

from garner.errors import InputError
from garner.index import files
from garner.index.files import NoteFile
from garner.index.gate import Override, Verdict, keywords, property_values
from garner.index.lookup import find_note
from garner.index.marks import NoteMarks, Standing, Status
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.model import Block, Problem
from garner.rules.constitution import APPROVED, Way
from garner.rules.copies import original_of
from garner.rules.folders import is_scratch, parent
from garner.rules.policy import Policy
from garner.store.paths import vault_path

_EXCERPT_LENGTH = 100


class Excerpt(Struct, frozen=True):
    lines: tuple[int, int]
    text: str
    reason: str


class Explanation(Struct, frozen=True):
    path: str
    vetted: bool
    reason: str
    remedy: str | None = None
    way: str | None = None
    private: bool = False
    left_out: Sequence[Excerpt] = ()  # the parts of a vetted note that aren't citable
    problems: Sequence[str] = ()


def why(space: Space, given: str) -> Explanation:
    try:
        file = find_note(space, given)
    except InputError as error:
        if files.is_unreadable(space.db, path := vault_path(given)):
            return Explanation(path, False, str(error))
        raise
    gatekeeper = Gatekeeper(space.db, space.policy)
    marks = gatekeeper.marks.on(file.path, file.note)
    verdict = gatekeeper.verdict(file, marks)
    problems = [describe_problem(file.path, problem) for problem in file.note.problems]
    if not verdict.way:
        reason, remedy = obstacle(file, verdict, marks, space.policy)
        remedy = " ".join([remedy, *_section_remedies(verdict)])
        return Explanation(file.path, False, reason, remedy, private=verdict.private, problems=problems)
    waits = "not vetted yet" if verdict.way == APPROVED else "new or reworded since adoption"
    adopt = f"Run `{command('adopt', file.path)}` to vet the {'rest' if verdict.way == APPROVED else 'edits'} too."
    left_out = [_excerpt(block, waits) for block in verdict.waiting]
    left_out += [_excerpt(held.block, held.reason) for held in verdict.held]
    return Explanation(
        file.path,
        True,
        _how_vetted(verdict),
        " ".join([adopt] * bool(verdict.waiting) + _section_remedies(verdict)) or None,
        verdict.way,
        verdict.private,
        sorted(left_out, key=lambda excerpt: excerpt.lines),
        problems,
    )


def describe_problem(path: str, problem: Problem) -> str:
    return f"{path}:{problem.line}: {problem.message}"


def command(name: str, path: str) -> str:
    return f"garner {name} {shlex.quote('./' + path if path.startswith('-') else path or '.')}"


def _section_remedies(verdict: Verdict) -> list[str]:
    remedies = []
    if any(section.is_waiting for section in verdict.signed):
        remedies.append("A signed section waits for its card: run `garner review` and approve it.")
    for section in verdict.signed:
        if section.mark and section.status is Status.REJECTED:
            undo = f"`garner undo {section.mark.said.card}`"
            remedies.append(f"The section at line {section.lines[0]} was rejected; {undo} reopens its card.")
    return remedies


def _how_vetted(verdict: Verdict) -> str:
    if verdict.way == APPROVED:
        return "Only the signed sections that you approved are vetted."
    if not verdict.mark:
        return "It meets the contract: it has a vetted type, a summary and a source."
    if isinstance(verdict.mark.said, Standing):
        folder = verdict.mark.said.path
        return (
            f"It is filed in {folder or 'the vault'}, a standing source of truth since {(verdict.mark.at or '')[:10]}."
        )
    return f"It was adopted on {(verdict.mark.at or '')[:10]}."


def obstacle(file: NoteFile, verdict: Verdict, marks: NoteMarks, policy: Policy) -> tuple[str, str]:
    """What keeps an unvetted note out, and what to do about it."""
    adopt, promote = f"`{command('adopt', file.path)}`", f"`{command('promote', file.path)}`"
    properties = property_values(file.note.blocks)
    kind = ", ".join(keywords(properties.get("type", ())))
    match verdict.overrides[0] if verdict.overrides else None:
        case Override.UNCLEAR:
            names = " and ".join(f"`{name}`" for name in file.note.unclear)
            return f"Its {names} can't be told, being broken or repeated.", "Fix the properties at the top of the note."
        case Override.CONFLICT:
            original = original_of(file.path)
            reason = f"It looks like a sync service's conflict copy{f' of {original}' if original else ''}."
            return reason, "Run `garner sync`, then `garner review`. If it is a note of its own, rename it."
        case Override.CAPTURE_FOLDER:
            folder = policy.capture_folder(parent(file.path))
            return f"It is in {folder}, a capture folder.", f"Run {promote} to vet it and file it."
        case Override.CAPTURE_TYPE:
            return f"It has `type: {kind}`, which marks raw capture.", f"Run {promote} to vet it."
        case Override.DRAFT:
            return "It is marked as a draft.", f"Remove its `draft` property, or run {promote}."
        case Override.DEMOTED:
            return "It was demoted.", f"Run {adopt} to vet it again."
    if verdict.has_contract:
        return "It meets the contract, which here only opens a card.", "Run `garner review`, and approve it."
    if Way.ADOPTION not in policy.ways:
        return "Nobody has vetted it, and the policy turns adoption off.", f"Run {promote}."
    if marks.adoptions:
        return "None of the text that was adopted under this name is left in it.", f"Run {adopt} to vet the new text."
    if is_scratch(file.path):
        return "It has the name of a scratch file, which folders don't vet.", f"Rename it, or run {adopt}."
    lacking = [f"`{name}`" for name in ("summary", "source") if not properties.get(name)]
    if kind in policy.contract_types and lacking:
        return f"It has `type: {kind}` but no {' or '.join(lacking)}.", f"Add that, or run {adopt}."
    return "Nobody has vetted it yet.", f"Run {adopt} to vet it as it stands, or {promote} to give it a summary."


def _excerpt(block: Block, reason: str) -> Excerpt:
    text = " ".join(block.text.split())
    return Excerpt((block.first, block.last), text[:_EXCERPT_LENGTH] + "…" * (len(text) > _EXCERPT_LENGTH), reason)
