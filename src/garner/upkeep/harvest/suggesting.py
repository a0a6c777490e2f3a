"""Answers for a promotion that need only a yes. They are the note's own words, never a model's."""

import re
from collections.abc import Iterator

from msgspec.structs import replace

from garner.errors import InputError
from garner.index.evidence import ref_in
from garner.index.files import NoteFile
from garner.index.gate import property_values
from garner.index.lookup import find_note
from garner.index.prose import plain
from garner.index.space import Space
from garner.markdown.model import Kind
from garner.rules.constitution import Tier
from garner.rules.folders import parent
from garner.upkeep.harvest.nearest import nearest
from garner.upkeep.promotion import DEFAULT_FOLDER, Suggestion, check_summary, suggest

_LONGEST_SUMMARY = 200
_JOTTING_BLOCKS = 3  # in a longer note, a lone link is more often an aside than the source
_SENTENCE_BREAK = re.compile(r"(?<=[.?!])(?<!\b[A-Z][rs]\.)(?<!\bMrs\.)(?<!\.\w\.)\s+|(?<=[。？！])")
_NOT_PROSE = re.compile(r"::|\{\{|<%|\$=|^\W*(?:#\S+\s*)+$")
_PICTURE = re.compile(r"!\[[^\[\]]*+\]\([^()]*+\)|<img [^<>]*+>")
_ADDRESS = re.compile(r"https?://[^\s<>()\[\]\"']*[^\s<>()\[\]\"'.,;:!?]")


def suggestion(space: Space, given: str) -> Suggestion:
    made = suggest(space, given)
    file, answers = find_note(space, made.path), made.answers
    if space.policy.capture_folder(parent(file.path)):
        answers = replace(answers, folder=_folder(space, file))
    if made.own_type:  # it will be adopted, and gets no contract
        return replace(made, answers=answers)
    summary = answers.summary or next(filter(_concludes, _sentences(file)), None)
    return replace(made, answers=replace(answers, summary=summary, source=answers.source or _source(file)))


def _folder(space: Space, file: NoteFile) -> str:
    """Beside a note on the same subject. One key accepts this, so a word in common isn't enough."""
    near = nearest(space, (Tier.SHARED,), file.path, file.note.blocks)
    folder = parent(near.path) if near and not ref_in(near.path) else DEFAULT_FOLDER
    return DEFAULT_FOLDER if space.policy.capture_folder(folder) else folder


def _sentences(file: NoteFile) -> Iterator[str]:
    yield from property_values(file.note.blocks).get("description", ())
    for block in file.note.blocks:
        is_said = block.kind in (Kind.PARAGRAPH, Kind.ITEM) and not (block.hold or block.task or block.quoted)
        if is_said and not _NOT_PROSE.search(block.text) and not _is_signed(file, block.first):
            yield from _SENTENCE_BREAK.split(" ".join(plain(block.text).split()))


def _is_signed(file: NoteFile, line: int) -> bool:
    return any(section.first <= line <= section.last for section in file.note.sections)


def _concludes(sentence: str) -> bool:
    try:
        check_summary(sentence, "")
    except InputError:
        return False
    return len(sentence) <= _LONGEST_SUMMARY and not sentence.endswith(":")


def _addresses(text: str) -> list[str]:
    """A picture's address isn't where the note comes from."""
    return _ADDRESS.findall(_PICTURE.sub("", text))


def _source(file: NoteFile) -> str:
    properties = property_values(file.note.blocks)
    if stated := properties.get("url") or properties.get("link"):
        return stated[0]
    body = [block for block in file.note.blocks if block.kind is not Kind.PROPERTY]
    addresses = {url for block in body for url in _addresses(block.text)}
    if len(addresses) == 1 and len(body) <= _JOTTING_BLOCKS:
        return addresses.pop()
    author = ", ".join(properties.get("author", ()))
    captured = properties.get("captured") or properties.get("date") or properties.get("created")
    return (f"A note by {author}" if author else "My own note") + (f" of {captured[0][:10]}" if captured else "")
