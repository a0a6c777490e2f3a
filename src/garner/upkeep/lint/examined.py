"""A note as the rules see it, and the vault around it."""

import re
from collections.abc import Iterator
from datetime import date, timedelta
from functools import cached_property

from msgspec import Struct

from garner.index import files, log, lookup
from garner.index.database import column
from garner.index.files import NoteFile
from garner.index.gate import Override, Verdict, property_values
from garner.index.marks import NoteMarks
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.knowledge.conventions.source import Source, lines
from garner.markdown.links import Resolver, note_name
from garner.markdown.model import Block, Kind
from garner.review.baseline import Baseline, name_tag
from garner.rules.constitution import Tier
from garner.rules.folders import LOG_FOLDERS, is_template, listed_folder, parent
from garner.rules.wording import clipped
from garner.upkeep.ages import Ages
from garner.upkeep.findings import Finding, finding_id

_SHELVED = re.compile(r"\W*(?:dormant|someday|archived?|history|timeline|changelog|icebox|previous(?:ly)?)\b", re.I)
_QUOTED = re.compile(r'"[^"\n]*+"|“[^”\n]*+”|~~.+?~~')
_DIGITS = re.compile(r"\d+")
_SHORT = 60


class Raised(Struct, frozen=True):
    """A finding, with what decides whether it is shown."""

    finding: Finding
    due: str = ""  # the first day on which it is one
    if_cited: bool = False


class Surroundings:
    """Make a new one after the index changes."""

    def __init__(self, space: Space) -> None:
        self.space = space
        self.gatekeeper = Gatekeeper(space.db, space.policy)
        self.ages = Ages(space)

    def note(self, path: str) -> Examined | None:
        file = files.load(self.space.db, path)
        return Examined(self, file) if file else None

    @cached_property
    def attachments(self) -> list[str]:
        return self.space.while_files_last("attachments", self.space.store.attachments)

    @cached_property
    def paths(self) -> list[str]:
        """All that a link can lead to, which a note that isn't indexed is among."""
        unindexed = (path for path in self.skipped if path[-1] != "/")
        return [*lookup.note_paths(self.space), *unindexed, *self.attachments]

    @cached_property
    def skipped(self) -> list[str]:
        return self.space.while_files_last("skipped", lambda: [one.path for one in files.skipped(self.space.db)])

    @cached_property
    def unentered(self) -> tuple[str, ...]:
        """Folders whose files are unknown."""
        return tuple(path for path in self.skipped if path[-1] == "/")

    @cached_property
    def resolver(self) -> Resolver:
        return lookup.titled_resolver(self.space, "resolver for lint", self.paths, Tier)

    @cached_property
    def is_logseq(self) -> bool:
        return self.space.while_files_last("is logseq", lambda: lookup.is_logseq(self.paths))

    @cached_property
    def is_adopted(self) -> bool:
        return any(log.of_kind(self.space.db, Baseline.kind))

    @cached_property
    def adopted_names(self) -> set[str]:
        """The `name_tag` of each file that was there at an adoption."""
        db = self.space.db

        def tags() -> set[str]:
            said = (baseline for _, baseline in log.decoded(db, Baseline))
            adopted = column(db, "SELECT path FROM age_records WHERE path IS NOT NULL")
            return {*(name for baseline in said for name in baseline.names), *map(name_tag, adopted)}

        adoptions = column(db, "SELECT count(*) FROM age_records WHERE path IS NOT NULL")
        return self.space.kept("adopted names", (adoptions, [one.id for one in log.of_kind(db, Baseline.kind)]), tags)


class Examined:
    def __init__(self, vault: Surroundings, file: NoteFile) -> None:
        self.vault = vault
        self.policy = vault.space.policy
        self.file = file
        self.path = file.path
        self.blocks = file.note.blocks
        self.properties = property_values(self.blocks)
        self.source = Source(file.path, " ".join(self.properties.get("title", ())) or note_name(file.path), self.blocks)

    @cached_property
    def marks(self) -> NoteMarks:
        return self.vault.gatekeeper.marks.on(self.path, self.file.note)

    @cached_property
    def verdict(self) -> Verdict:
        return self.vault.gatekeeper.verdict(self.file, self.marks)

    @property
    def is_template(self) -> bool:
        return is_template(self.path) or any(name in self.properties for name in ("template", "template-name"))

    @property
    def is_copy(self) -> bool:
        return Override.CONFLICT in self.verdict.overrides

    @cached_property
    def is_log(self) -> bool:
        return self.source.is_day or listed_folder(parent(self.path), LOG_FOLDERS) is not None

    @property
    def is_knowledge(self) -> bool:
        """Whether it is kept as true, vetted yet or not: no log, capture, draft or demoted note."""
        return not (self.is_log or self.verdict.overrides or self.is_template)

    def is_shelved(self, block: Block) -> bool:
        return any(map(_SHELVED.match, self.source.headings_over(block.first)))

    def own_lines(self, block: Block) -> Iterator[tuple[int, str]]:
        """What the writer says on each line, with code and quotations blanked."""
        if block.kind not in (Kind.CODE, Kind.HTML) and not block.quoted:
            for number, _, safe in lines(block):
                yield number, _QUOTED.sub(lambda quoted: "\0" * len(quoted[0]), safe)

    def block_at(self, line: int) -> Block | None:
        return self.file.note.block_at(line)

    def since(self, block: Block) -> str:
        return self.vault.ages.since(self.path, block)

    @cached_property
    def _baseline(self) -> set[str]:
        return self.vault.ages.baseline(self.path)

    def was_adopted_with(self, *blocks: Block) -> bool:
        """Until a vault's first adoption, all that isn't vetted is yet to be adopted."""
        if not (self.vault.is_adopted or self.verdict.way):
            return True
        return all(block.key in self._baseline for block in blocks)

    def finding(self, rule: str, block: Block, line: int, message: str, value: str = "") -> Finding:
        named = finding_id(rule, self.path, block.key, value)
        return Finding(named, rule, self.path, line, message, value, baseline=self.was_adopted_with(block))


def are_editions(one: str, other: str) -> bool:
    """Whether two paths differ only in their folders' numbers, as `2025/Budget.md` and `2026/Budget.md` do."""
    return one.rpartition("/")[2] == other.rpartition("/")[2] and _DIGITS.sub("", one) == _DIGITS.sub("", other)


def days_after(day: str, days: int) -> str:
    try:
        return (date.fromisoformat(day) + timedelta(days)).isoformat()
    except OverflowError:
        return date.max.isoformat()


def short(text: str) -> str:
    return clipped(text, _SHORT)
