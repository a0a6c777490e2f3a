"""Reading one note through the gate."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from garner.errors import NotFoundError
from garner.index import documents, evidence, files
from garner.index.documents import Document
from garner.index.gate import Verdict, lines_for_agents
from garner.index.lookup import named, resolver_within
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.model import Block
from garner.rules.constitution import Actor
from garner.rules.receipt import Mirrored


class Part(Struct, frozen=True):
    """A run of citable lines. Line `lines[0] + n` of the file is line n of the text."""

    lines: tuple[int, int]
    text: str


class Reading(Struct, frozen=True):
    space: str
    path: str
    title: str
    summary: str
    parts: list[Part]
    links: list[str]  # the citable notes that it links to or embeds
    date: str
    date_from: str
    author: str | None
    author_from: str | None
    hash: str
    way: str | None
    vetted_at: str | None
    vetted_by: str | None
    edits_waiting: int
    failing: tuple[tuple[int, int], ...] = ()  # its lines whose check fails on this machine
    mirror: Mirrored | None = None


def read(spaces: Sequence[Space], reader: Actor, given: str) -> Reading:
    for space in spaces:
        actor = reader.within(space.name)
        if (ref := evidence.ref_in(given)) and (kept := evidence.load(space.db, ref)):
            lines = kept.item.text.split("\n")[: None if actor.sees_private else lines_for_agents(kept.item)]
            whole = Part((1, len(lines)), "\n".join(lines))
            for document in documents.by_path(space.db, given, actor.citable_tiers).values():
                return _reading(space, document, [whole], [])
        resolver = resolver_within(space, actor.citable_tiers)
        path = named(resolver, given)
        file = files.load(space.db, path) if path else None
        if not file:
            continue
        verdict = Gatekeeper(space.db, space.policy).verdict(file)
        for document in documents.by_path(space.db, file.path, actor.citable_tiers).values():
            if verdict.way and document.hash == file.hash:
                targets = (resolver.resolve(link, file.path) for block in verdict.citable for link in block.links)
                links = [target for target in dict.fromkeys(targets) if target and target != file.path]
                return _reading(space, document, list(_parts(verdict)), links)
    # One message for absent, unvetted and private notes, so that none can be told from another.
    raise NotFoundError(f"There is no vetted note at {given}. Use search to find one.")


def _reading(space: Space, document: Document, parts: list[Part], links: list[str]) -> Reading:
    shared = {name: getattr(document, name) for name in Reading.__struct_fields__ if hasattr(document, name)}
    return Reading(space=space.name, parts=parts, links=links, edits_waiting=document.waiting, **shared)


def _parts(verdict: Verdict) -> Iterator[Part]:
    """A part ends wherever text was left out, so that what remains isn't read as continuous."""
    left_out = [*verdict.waiting, *(held.block for held in verdict.held)]
    blocks = sorted(
        [(block, True) for block in verdict.citable] + [(block, False) for block in left_out], key=_position
    )
    run: list[Block] = []
    for block, citable in blocks:
        if citable:
            run.append(block)
        elif run:
            yield _joined(run)
            run = []
    if run:
        yield _joined(run)


def _position(entry: tuple[Block, bool]) -> int:
    return entry[0].first


def _joined(run: Sequence[Block]) -> Part:
    pieces, line = [], run[0].first
    for block in run:
        pieces.append("\n" * (block.first - line) + block.text)
        line = block.last
    return Part((run[0].first, line), "".join(pieces))
