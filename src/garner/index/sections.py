"""The sections of a note that agents signed, and what the owner has said of each one's exact text."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Sequence
from hashlib import blake2b

from msgspec import Struct

from garner.index.marks import Mark, SectionMark, Status
from garner.markdown.model import Block, Kind, Note, Section
from garner.rules.policy import SIGNATURE, Policy

_NARROWEST_FIRST = (Status.REJECTED, Status.APPROVED, Status.OFFERED)
_CLOSING_FENCE = re.compile(r"\n(?:`{3,}|~{3,})\Z")


class Signed(Struct, frozen=True):
    """A section's own blocks: one that is signed inside it is a section apart."""

    blocks: Sequence[Block]  # the heading first
    signer: str  # empty if only a marker shows that it is an agent's
    date: str
    digest: str
    body: str  # a digest of all but the heading, which has the date
    mark: Mark[SectionMark] | None = None

    @property
    def status(self) -> Status | None:
        return self.mark.said.status if self.mark else None

    @property
    def is_waiting(self) -> bool:
        return self.status in (None, Status.OFFERED)

    @property
    def lines(self) -> tuple[int, int]:
        return self.blocks[0].first, self.blocks[-1].last

    def marked(self, path: str, status: Status, card: str = "") -> SectionMark:
        keys = tuple(dict.fromkeys(block.key for block in self.blocks))
        return SectionMark(path, keys, self.digest, self.body, status, self.signer, self.date, card)


def signed_in(path: str, note: Note, policy: Policy, marks: Sequence[Mark[SectionMark]] = ()) -> list[Signed]:
    if not note.sections and policy.signature == SIGNATURE:
        return []
    sections = {section.first: section for section in note.sections}
    sections |= {own.first: own for own in _in_own_form(note, policy, sections)}
    agents = [one for _, one in sorted(sections.items()) if one.marked or policy.names_agent(one.signer)]
    firsts = [block.first for block in note.blocks]
    owners: dict[int, Section] = {}
    for section in agents:
        inside = range(bisect_left(firsts, section.first), bisect_right(firsts, section.last))
        owners.update(dict.fromkeys(inside, section))
    blocks: dict[Section, list[Block]] = {}
    for position, section in owners.items():
        blocks.setdefault(section, []).append(note.blocks[position])
    return [_signed(path, section, its, policy, marks) for section, its in blocks.items()]


def unfenced(block: Block) -> str:
    """Code reads the same once a fence that was left open has been closed."""
    return (_CLOSING_FENCE.sub("", block.text) if block.kind is Kind.CODE else block.text).rstrip()


def _in_own_form(note: Note, policy: Policy, known: dict[int, Section]) -> Iterable[Section]:
    """The parser knows only the usual signature."""
    if policy.signature == SIGNATURE:
        return
    from garner.rules.policy_terms import signature_pattern

    headings = [block for block in note.blocks if block.kind is Kind.HEADING and not block.quoted]
    for position, heading in enumerate(headings):
        if found := signature_pattern(policy.signature).fullmatch(heading.text):
            usual = known.get(heading.first)
            ends = (later.first - 1 for later in headings[position + 1 :] if later.depth <= heading.depth)
            last = usual.last if usual else next(ends, note.blocks[-1].last)
            marked = usual is not None and (usual.marked or policy.names_agent(usual.signer))
            yield Section(heading.first, last, found["agent"], found["date"], marked)


def _signed(
    path: str, section: Section, blocks: list[Block], policy: Policy, marks: Sequence[Mark[SectionMark]]
) -> Signed:
    digest, body = _digest(blocks), _digest(blocks[1:])
    its = [
        mark
        for mark in marks
        if mark.said.digest == digest or (mark.said.status is Status.REJECTED and blocks[1:] and mark.said.body == body)
    ]
    # What was said of this very note comes before what followed the text here from another.
    here = [mark for mark in its if mark.said.path == path] or its
    mark = min(here, key=lambda mark: (_NARROWEST_FIRST.index(mark.said.status), mark.id), default=None)
    if mark and mark.said.digest == digest:
        return Signed(blocks, mark.said.signer, mark.said.date, digest, body, mark)
    # Under a marker, what follows the date may be a title.
    signer = section.signer if policy.names_agent(section.signer) else ""
    return Signed(blocks, signer, section.date, digest, body, mark)


def _digest(blocks: Sequence[Block]) -> str:
    text = "\0".join(map(unfenced, blocks))
    return blake2b(text.encode(errors="replace"), digest_size=12).hexdigest()


def card_id(path: str, sections: Iterable[Signed]) -> str:
    named = "\0".join([SectionMark.kind, path, *sorted({section.digest for section in sections})])
    return blake2b(named.encode(), digest_size=6).hexdigest()
