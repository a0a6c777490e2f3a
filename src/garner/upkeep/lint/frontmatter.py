"""`bad-frontmatter`, `bad-markdown` and `incomplete-contract`."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.index.gate import keywords
from garner.markdown.dates import read_date
from garner.markdown.model import Kind
from garner.upkeep.findings import Finding, finding_id
from garner.upkeep.lint.examined import Examined, Raised

BAD, BAD_MARKDOWN, INCOMPLETE = "bad-frontmatter", "bad-markdown", "incomplete-contract"

_ISO_DAY = re.compile(r"(19|20)\d\d-\d\d-\d\d")


def check(note: Examined) -> Iterator[Raised]:
    yield from map(Raised, _problems(note))
    for name, values in note.properties.items():
        for value in values:
            if _ISO_DAY.fullmatch(value) and not read_date(value) and (block := note.source.properties.get(name)):
                yield Raised(
                    note.finding(BAD, block, block.first, f"`{name}` is {value}, and there is no such day.", value)
                )
    kinds = [kind for kind in keywords(note.properties.get("type", ())) if kind in note.policy.contract_types]
    missing = [name for name in ("summary", "source") if not set(note.properties.get(name, ())) - {"null", "~"}]
    if kinds and missing and not note.file.note.unclear:
        block, lacks = note.source.properties["type"], " and ".join(missing)
        effect = "" if note.verdict.way else ", so it isn't cited"
        message = f"A note of type {kinds[0]} needs its {lacks}{effect}."
        found = note.finding(INCOMPLETE, block, block.first, message, lacks)
        yield Raised(replace(found, baseline=block.key in note.vault.ages.baseline(note.path)))


def _problems(note: Examined) -> Iterator[Finding]:
    for problem in note.file.note.problems:
        rule = BAD_MARKDOWN if "comment" in problem.message or "parser" in problem.message else BAD
        block = note.block_at(problem.line)
        # A broken line may be no block, and then the note as a whole tells whether it is as it was adopted.
        around = [block] if block else [one for one in note.blocks if one.kind is Kind.PROPERTY] or note.blocks
        is_old = bool(around) and note.vault.ages.baseline(note.path).issuperset(one.key for one in around)
        named = finding_id(rule, note.path, problem.message, block.key if block else "")
        yield Finding(named, rule, note.path, problem.line, problem.message, baseline=is_old)
