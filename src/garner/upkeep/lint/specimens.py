"""Telling boxes that are samples, or are there to be ticked again and again, from commitments. English only."""

import re
from collections.abc import Sequence

from garner.index.prose import plain
from garner.knowledge.conventions.source import without_marker
from garner.markdown.model import Block
from garner.rules.folders import parent
from garner.upkeep.lint.examined import Examined

_BOX = r"(?:tasks?|to-?dos?|check ?box(?:es)?|checklist items?)"
# `Sample project` is a sample. `Blood samples`, `Demo day` and `Test the alarm` are work.
_MADE_UP = rf"(?:example|sample|demo|test|dummy) (?:{_BOX}|(?:project|note|page|file|list|vault|attachment)s?|data)"
_LABEL = re.compile(
    r"\b(?:check ?lists?|packing|routines?|templates?|tutorial|runbook|playbook|recipe|cheat ?sheet)\b"
    rf"|^\W*(?:(?:some|more|an?|for) )?(?:examples?|samples?|{_MADE_UP})[\W\d]*$"
    rf"|^\W*(?:examples?(?::| of )|(?:example|sample) {_BOX}\b)",
    re.IGNORECASE,
)
_LEAD_IN = re.compile(r"\b(?:examples?|e\.g\.|like (?:this|so)):$", re.IGNORECASE)
_IDLE_FOLDER = re.compile(
    rf"(?<![^\W_])(?:archives?|archived|examples?|samples?|demos?|fixtures|tests|testing|{_MADE_UP})\b", re.IGNORECASE
)
# A commitment says what to do. These say what they are.
_FILLER = re.compile(
    rf"(?:this|an?|another) (?:[\w-]+ ){{0,2}}{_BOX}\b(?! (?:to|list|force|app|manager)\b)[^:]*"
    rf"|(?:{_MADE_UP}|{_BOX}|test|example|do something|something|foo|bar)[\W\d]*|lorem ipsum.*",
    re.IGNORECASE,
)
_TAG = re.compile(r"(?<!\S)#[\w/-]+")
_FEWEST_IN_A_LEGEND = 6


def holds_no_commitments(note: Examined, boxes: Sequence[Block]) -> bool:
    labels = [note.source.title, *note.properties.get("type", ())]
    return any(map(_LABEL.search, labels)) or bool(_IDLE_FOLDER.search(parent(note.path))) or _is_legend(boxes)


def _is_legend(boxes: Sequence[Block]) -> bool:
    """A key to the marks that can go in a box shows many, and hardly any twice."""
    marks = {block.task.status for block in boxes if block.task}
    return len(marks) >= _FEWEST_IN_A_LEGEND and 4 * len(marks) > 3 * len(boxes)


def is_specimen(note: Examined, block: Block, above: Sequence[Block]) -> bool:
    """`above` are the items that it hangs on."""
    return (
        any(map(_LABEL.search, note.source.headings_over(block.first)))
        or any(_LEAD_IN.search(wording(one)) for one in above)
        or _FILLER.fullmatch(plain(_TAG.sub("", _first_line(block)))) is not None
    )


def wording(block: Block) -> str:
    return plain(_first_line(block))


def _first_line(block: Block) -> str:
    return without_marker(block.text).partition("\n")[0]
