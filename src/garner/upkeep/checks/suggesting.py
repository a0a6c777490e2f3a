"""Checks that a note's own sentences call for. None runs until the owner adds it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct

from garner.index import files
from garner.index.database import as_json, column
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.model import Block, Hold, Kind
from garner.upkeep.checks.attached import Attached, signed_lines
from garner.upkeep.findings import finding_id

# Only paths from the home folder or the root: any other is as likely to be an example, or in some project.
_PATH = r"(?:`((?:~|\$HOME)?/[^`\n<>*{}]{1,300})`|(?<![\w/:.`])((?:~|\$HOME)?/[\w.@+/-]{0,300}[\w/]))\**"
_IS = r"\s+(?:is|are)\s+(?:(?:now|just|really|still|only)\s+)?"
_SYMLINK = r"(?:sym(?:bolic)?|soft)[ -]?link"
_ARROW = r"\s*(?:->|→)\s*\**"
_SENTENCES = {
    rf"{_PATH}(?:{_IS}(?:an?\s+)?|\s*[|:(]\s*(?:an?\s+)?|\s+){_SYMLINK}(?:ed|s)?(?:\s+(?:pointing\s+)?(?:to|at)\s+\**"
    rf"|{_ARROW}|\s*\|\s*){_PATH}": "{} is a symlink to {}",
    rf"{_PATH}{_ARROW}{_PATH}\s*[(|]\s*(?:an?\s+)?{_SYMLINK}": "{} is a symlink to {}",
    rf"{_PATH}{_IS}(?:an?\s+(?:exact\s+)?copy\s+of|identical\s+to|the\s+same\s+as)\s+\**{_PATH}": "{} matches {}",
    rf"{_PATH}(?:{_IS}|\s+stays\s+)on\s+(?:branch\s+`?([\w./-]*\w)|the\s+`?([\w./-]+)`?\s+branch)": (
        "{} is on branch {}"
    ),
    r"\b(?:lives?|(?:is|are)\s+(?:kept|stored))\s+(?:in|at|under)\s+(?=`?~/)" + _PATH: "{} exists",
}
_HINTS = ("~/", "$HOME/", "ymlink", "ymbolic link", "copy of", "identical to", " branch")
_NOT_A_CLAIM = re.compile(r"\b(?:if|when|whether|unless|suppose|example|e\.g\.|should|until|ensure|make sure)\W", re.I)


class Suggestion(Struct, frozen=True):
    id: str
    path: str
    line: int
    check: str


def suggestions(space: Space, existing: Sequence[Attached], among: Iterable[str] | None = None) -> Iterator[Suggestion]:
    """For the vetted and the marked text of vetted notes, where it has no check yet."""
    checked = {(one.path, one.written.about) for one in existing}
    gatekeeper = Gatekeeper(space.db, space.policy)
    hinted = " OR ".join("instr(parsed, ?)" for _ in _HINTS)
    query = f"SELECT path FROM notes WHERE path IN (SELECT value FROM json_each(?)) AND ({hinted}) ORDER BY path"
    paths = as_json(files.note_paths(space.db) if among is None else among)
    for path in column(space.db, query, paths, *(hint.encode() for hint in _HINTS)):
        if (file := files.load(space.db, path)) and (verdict := gatekeeper.verdict(file)).way:
            marked = [held.block for held in verdict.held if held.reason in (Hold.SPECULATION, Hold.UNCONFIRMED)]
            is_signed = signed_lines(file, verdict)
            for block in (*verdict.citable, *marked):
                for check in () if (path, (block.first, block.last)) in checked else dict.fromkeys(_called_for(block)):
                    if not is_signed(block.first):
                        yield Suggestion(finding_id("check", path, block.key, check), path, block.first, check)


def _called_for(block: Block) -> Iterator[str]:
    if "/" not in block.text or block.quoted or block.task or block.kind not in (Kind.PARAGRAPH, Kind.ITEM, Kind.ROW):
        return
    for pattern, wording in _SENTENCES.items():
        for found in re.finditer(pattern, block.text, re.IGNORECASE):
            opening = re.split(r"[.!?]\s+(?=[A-Z])", block.text[max(0, found.start() - 300) : found.start()])[-1]
            if not _NOT_A_CLAIM.search(opening):
                yield wording.format(*(f'"{word}"' if " " in word else word for word in found.groups() if word))
