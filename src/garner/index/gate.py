"""The gate. It alone decides what may be cited, and every grounding path reads only what it passed."""

from collections.abc import Sequence
from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from garner.index.evidence import Evidence, Form, Word
from garner.index.marks import Adoption, Mark, NoteMarks, SectionMark, Standing, Status
from garner.index.mirrors import Mirror
from garner.index.sections import Signed, signed_in, unfenced
from garner.markdown.model import Block, Hold, Kind, Note
from garner.rules.constitution import APPROVED, ASSERTED, CAPTURE_TYPES, TRUSTED, Way
from garner.rules.folders import is_scratch, parent
from garner.rules.policy import Policy

AGENT_SECTION = "in a section that an agent signed"

_PROPERTY = Kind.PROPERTY  # enums are slow
_DECISIVE = {"type", "draft", "visibility"}
_NO = {"", "false", "no", "off", "0", "null", "~"}
# Any other `visibility` is private, so that a misspelling can't leak.
_SHARED = {"", "public", "shared", "world", "all", "everyone", "team", "internal", "household", "family", "visible"}


class Override(StrEnum):
    """What keeps a whole note out, however it was vetted."""

    UNCLEAR = "unclear-properties"
    CONFLICT = "conflict-copy"
    CAPTURE_FOLDER = "capture-folder"
    CAPTURE_TYPE = "capture-type"
    DRAFT = "draft"
    DEMOTED = "demoted"


class Held(Struct, frozen=True):
    block: Block
    reason: str


class Verdict(Struct, frozen=True):
    """Each block of the note is in exactly one of `citable`, `waiting` and `held`."""

    way: str | None  # a Way; APPROVED if only signed sections are vetted; None if nothing is
    overrides: Sequence[Override]
    private: bool
    citable: Sequence[Block]
    waiting: Sequence[Block]
    held: Sequence[Held]
    mark: Mark[Adoption] | Mark[Standing] | Mark[SectionMark] | None = None
    signed: Sequence[Signed] = ()  # none if an override keeps the note out
    has_contract: bool = False  # where contracts are reviewed, and so vet nothing by themselves
    is_adoptable: bool = False  # said only of a note that no way vets


def judge(path: str, note: Note, policy: Policy, marks: NoteMarks, is_conflict_copy: bool) -> Verdict:
    signed = signed_in(path, note, policy, marks.sections)
    verdict = _judge_unsigned(path, note, policy, marks, is_conflict_copy, signed)
    verdict = _with_sections(verdict, signed) if signed and not verdict.overrides else verdict
    return _without(verdict, marks.struck) if marks.struck else verdict


def _without(verdict: Verdict, struck: Sequence[str]) -> Verdict:
    wrong = [Held(replace(block, hold=Hold.WRONG), Hold.WRONG) for block in verdict.citable if block.key in struck]
    citable = [block for block in verdict.citable if block.key not in struck]
    return replace(verdict, citable=citable, held=[*verdict.held, *wrong])


def _with_sections(verdict: Verdict, signed: Sequence[Signed]) -> Verdict:
    """An approval vets its section, whether or not the rest of the note is vetted."""
    approved = [section for section in signed if section.status is Status.APPROVED]
    blocks = {block.first: block for section in approved for block in section.blocks if not block.hold}
    if blocks and not verdict.way:
        verdict = replace(verdict, way=APPROVED, mark=approved[-1].mark)
    citable = sorted([*verdict.citable, *blocks.values()], key=lambda block: block.first)
    held = [held for held in verdict.held if held.block.first not in blocks]
    return replace(verdict, citable=citable, held=held, signed=signed)


def _judge_unsigned(
    path: str, note: Note, policy: Policy, marks: NoteMarks, is_conflict_copy: bool, signed: Sequence[Signed]
) -> Verdict:
    properties = property_values(note.blocks)
    private = _is_private(path, note, properties, policy)
    open_blocks, held = _set_aside(note, signed)
    if overrides := _overrides(path, note, properties, policy, marks, is_conflict_copy):
        return Verdict(None, overrides, private, (), open_blocks, held)
    has_contract = Way.CONTRACT in policy.ways and "type" in properties and _meets_contract(open_blocks, policy)
    if has_contract and not policy.review_contracts:
        return Verdict(Way.CONTRACT, (), private, open_blocks, (), held)
    if Way.STANDING in policy.ways and marks.standing and not is_scratch(path):
        return Verdict(Way.STANDING, (), private, open_blocks, (), held, marks.standing)
    is_adoptable = has_contract or Way.ADOPTION in policy.ways  # approving a contract adopts its text
    if is_adoptable and marks.adoptions:
        adopted = marks.adopted_keys()
        citable, waiting = _split(open_blocks, adopted)
        # With no adopted text left this is another note under an old name, and its name isn't vetted either.
        if citable or not adopted:
            return Verdict(Way.ADOPTION, (), private, citable, waiting, held, marks.adoptions[-1], (), has_contract)
    return Verdict(None, (), private, (), open_blocks, held, None, (), has_contract, is_adoptable)


def judge_evidence(item: Evidence, word: Word, policy: Policy) -> str | None:
    """How an import or an assertion was vetted, if it was. Nothing in its own text bears on this."""
    if word.distrusted or is_suppressed(item, policy):
        return None
    if item.form is Form.ASSERTION:
        return ASSERTED
    if item.mirror and Way.STANDING in policy.ways:
        return Way.STANDING
    return TRUSTED if word.trusted_item or (word.trusted_source and Way.STANDING in policy.ways) else None


def lines_for_agents(item: Evidence) -> int:
    """How many of an item's first lines are shared.

    Of a contact, only the name: its details reach agents as claims, each of which can be held back.
    """
    from garner.rules.sensitive import classify

    if item.private or (item.form is Form.EVENT and classify("event", item.title, False)):
        return 0
    return 1 if item.form is Form.CONTACT else item.text.count("\n") + 1


def keeps_out_of_mirror(path: str, policy: Policy) -> str | None:
    """Why a file of a git mirror can't be cited, if its path says so."""
    if policy.ignores(path):
        return "ignored by the policy"
    if folder := policy.capture_folder(parent(path)):
        return f"{folder} is a capture folder"
    return "it has a throwaway name" if is_scratch(path) else None


def as_mirrored(item: Evidence, mirror: Mirror, policy: Policy) -> Evidence | None:
    """A file as its mirror and today's policy let it be seen, if they do."""
    if policy.suppresses(mirror.name) or keeps_out_of_mirror(item.origin, policy):
        return None
    return replace(item, private=True) if mirror.private or policy.private_folder(parent(item.origin)) else item


def is_suppressed(item: Evidence, policy: Policy) -> bool:
    named = (item.details.get(name) for name in ("host", "project") if item.form is Form.CONVERSATION)
    return policy.suppresses(item.sender, item.calendar, *(name for name in named if isinstance(name, str)))


def property_values(blocks: Sequence[Block]) -> dict[str, tuple[str, ...]]:
    values = {}
    for block in blocks:
        if block.kind is not _PROPERTY:
            break
        values[block.name] = tuple(filter(None, map(str.strip, block.values)))
    return values


def keywords(values: Sequence[str]) -> list[str]:
    """Values as they compare: `[[Inbox]]` and `#inbox` are `inbox`."""
    return [part.strip("[]# ").casefold() for value in values for part in value.split(",")]


def _is_private(path: str, note: Note, properties: dict[str, tuple[str, ...]], policy: Policy) -> bool:
    return bool(
        policy.private_folder(parent(path))
        or not _SHARED.issuperset(keywords(properties.get("visibility", ())))
        or not _NO.issuperset(keywords(properties.get("private", ())))
        or {"visibility", "private"}.intersection(note.unclear)
    )


def _overrides(
    path: str,
    note: Note,
    properties: dict[str, tuple[str, ...]],
    policy: Policy,
    marks: NoteMarks,
    is_conflict_copy: bool,
) -> list[Override]:
    applies = {
        Override.UNCLEAR: not _DECISIVE.isdisjoint(note.unclear),
        Override.CONFLICT: is_conflict_copy,
        Override.CAPTURE_FOLDER: policy.capture_folder(parent(path)),
        Override.CAPTURE_TYPE: any(kind in CAPTURE_TYPES for kind in keywords(properties.get("type", ()))),
        Override.DRAFT: not _NO.issuperset(keywords(properties.get("draft", ()))),
        Override.DEMOTED: marks.demotions,
    }
    return [override for override, holds in applies.items() if holds]


def _meets_contract(blocks: Sequence[Block], policy: Policy) -> bool:
    properties = property_values(blocks)
    kinds = keywords(properties.get("type", ()))
    stated = all(set(properties.get(name, ())) - {"null", "~"} for name in ("summary", "source"))
    return stated and len(kinds) == 1 and kinds[0] in policy.contract_types


def _set_aside(note: Note, sections: Sequence[Signed]) -> tuple[list[Block], list[Held]]:
    """Parts the blocks that vetting can cover from those that stay out of even a vetted note."""
    signed = {block.first for section in sections for block in section.blocks}
    open_blocks, held = [], []
    for block in note.blocks:
        if block.hold or block.first in signed:
            held.append(Held(block, block.hold or AGENT_SECTION))
        else:
            open_blocks.append(block)
    return open_blocks, held


def _split(blocks: Sequence[Block], adopted: set[str]) -> tuple[list[Block], list[Block]]:
    citable, waiting = [], []
    for block in blocks:
        if block.key in adopted or (block.kind is Kind.CODE and _key_while_open(block) in adopted):
            citable.append(block)
        elif block.last > block.first and (parts := _vetted_prefix(block, adopted)):
            citable.append(parts[0])
            waiting.append(parts[1])
        else:
            waiting.append(block)
    return citable, waiting


def _key_while_open(block: Block) -> str:
    """Adding a section closes a fence that the note left open, and that must not unvet the code."""
    from garner.markdown.fingerprint import block_key

    return block_key(block.kind, unfenced(block), block.quoted)


def _vetted_prefix(block: Block, adopted: set[str]) -> tuple[Block, Block] | None:
    from garner.markdown.parse import vetted_prefix

    return vetted_prefix(block, adopted)


def unvetted_blocks(verdict: Verdict) -> list[Block]:
    """What the owner may look through, labelled. Rows that another tool was told to forget are not among it."""
    held = [held.block for held in verdict.held if held.reason != Hold.WITHDRAWN]
    return sorted([*verdict.waiting, *held], key=lambda block: block.first)
