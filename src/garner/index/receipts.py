"""What a citation says of its note. It is read from the cited part alone, so no waiting text gets in."""

import re
from collections.abc import Sequence

from msgspec.structs import replace

from garner.index.documents import Document, Signature
from garner.index.evidence import Judged
from garner.index.files import NoteFile
from garner.index.gate import Verdict, keywords, property_values
from garner.index.marks import Adoption, Status
from garner.index.sections import Signed
from garner.markdown.dates import date_in_name, read_date
from garner.markdown.links import note_name
from garner.markdown.model import Block
from garner.rules.constitution import Tier
from garner.store.change import content_hash

LONGEST_TITLE = 255  # it is indexed and embedded with every passage

_DATE_PROPERTIES = ("date", "created", "date created", "date_created", "captured", "updated", "modified")
_AUTHOR_PROPERTIES = ("author", "authors")
_WIKILINK = re.compile(r"\[\[(?:[^\]|]*\|)?([^\]]*)\]\]")

_Properties = dict[str, tuple[str, ...]]


def describe(file: NoteFile, verdict: Verdict, blocks: Sequence[Block], vetted: bool) -> Document:
    properties = property_values(blocks)
    adoption = verdict.mark.said if vetted and verdict.mark and isinstance(verdict.mark.said, Adoption) else None
    date, date_from = _date(file, properties, adoption)
    author, author_from = _author(file, properties, adoption)
    # A contract is met anew each time its author saves the note.
    at, by = (verdict.mark.at, verdict.mark.actor) if verdict.mark else (file.last_change[0], None)
    return Document(
        path=file.path,
        tier=_tier(vetted, verdict.private),
        title=" ".join(properties.get("title", ()))[:LONGEST_TITLE] or note_name(file.path),
        summary=" ".join(properties.get("summary", ())),
        type=", ".join(keywords(properties.get("type", ()))),
        hash=file.hash,
        date=date,
        date_from=date_from,
        author=author,
        author_from=author_from,
        way=verdict.way if vetted else None,
        vetted_at=at if vetted else None,
        vetted_by=by if vetted else None,
        waiting=len(verdict.waiting) if vetted else 0,
        aliases=properties.get("aliases", ()),
        tags=tuple(sorted({tag for block in blocks for tag in block.tags})),
        signed=tuple(_signature(one) for one in verdict.signed if vetted == (one.status is Status.APPROVED)),
    )


def _signature(section: Signed) -> Signature:
    at, by = (section.mark.at, section.mark.actor) if section.mark else (None, None)
    return Signature(section.lines, section.signer, read_date(section.date) or "", section.status, at, by)


def describe_evidence(judged: Judged, private: bool) -> Document:
    item, vetted = judged.item, judged.way is not None
    return Document(
        path=item.path,
        tier=_tier(vetted, private),
        title=item.title[:LONGEST_TITLE],
        summary="",
        type=item.form,
        hash=content_hash(item.text.encode()),
        date=item.date,
        date_from=item.date_from,
        author=item.author,
        author_from=item.form if item.author else None,
        way=judged.way,
        vetted_at=judged.vetted_at if vetted else None,
        vetted_by=judged.vetted_by if vetted else None,
        waiting=0,
        aliases=(),
        tags=(),
    )


def describe_mirrored(judged: Judged) -> Document:
    item = judged.item
    return replace(
        describe_evidence(judged, item.private),
        summary=str(item.details["summary"]),
        type=", ".join([item.form, *item.details["type"]]),
        hash=str(item.details["hash"]),
        author_from="git" if item.author else None,
        aliases=(note_name(item.origin),),
        tags=tuple(item.details["tags"]),
        mirrored=(item.mirror or "", item.origin, str(item.details["commit"])),
    )


def _tier(vetted: bool, private: bool) -> Tier:
    if vetted:
        return Tier.PRIVATE if private else Tier.SHARED
    return Tier.PRIVATE_WAITING if private else Tier.WAITING


def _date(file: NoteFile, properties: _Properties, adoption: Adoption | None) -> tuple[str, str]:
    for name in _DATE_PROPERTIES:
        for value in properties.get(name, ()):
            if date := read_date(value):
                return date, "property"
    if date := date_in_name(file.path):
        return date, "file name"
    return (adoption.date, adoption.date_from) if adoption else file.last_change


def _author(file: NoteFile, properties: _Properties, adoption: Adoption | None) -> tuple[str | None, str | None]:
    for name in _AUTHOR_PROPERTIES:
        if values := properties.get(name):
            return _WIKILINK.sub(r"\1", ", ".join(values)), "property"
    author = adoption.author if adoption else file.git_author
    return author, "git" if author else None
