"""Forgetting a note on a server, where nobody has a folder to delete it from."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Any

import msgspec

from garner.errors import RefusedError
from garner.index import files
from garner.index.database import column
from garner.index.forgotten import spaced, strings_in, words_of
from garner.index.marks import Adoption, SectionMark
from garner.index.space import Space
from garner.markdown.model import Kind
from garner.markdown.parse import parse
from garner.rules.constitution import GARNER_FOLDER
from garner.store.change import Change, FileEdit, content_hash
from garner.store.protocol import FileWrite
from garner.upkeep.harvest.acts import TRASH

# The records that may hold a note's text without naming its path.
_COPIES = (FileEdit.kind, "offer", "set-aside", "draft", "tending", "report", "digest")
_FRAME = (Kind.HEADING, Kind.PROPERTY, Kind.TABLE_HEAD)
_TELLING_WORDS = 4  # fewer could be any note's


def text_at(space: Space, path: str) -> str | None:
    """Of a note that can be forgotten, or that was deleted and is still in the history."""
    if not space.store.common or path.startswith((f"{GARNER_FOLDER}/", ".")):
        return None
    if path in files.note_paths(space.db):
        return space.store.read(path).decode(errors="replace")
    return "\n\n".join(edit.removed for edit in _deletions(space) if edit.path == path) or None


def _deletions(space: Space) -> Iterator[FileEdit]:
    bodies = column(space.db, "SELECT body FROM records WHERE kind = ?", FileEdit.kind)
    return (edit for body in bodies if (edit := msgspec.json.decode(body, type=FileEdit)).hash is None)


class Remains:
    """Where one note is still found: under its earlier names, in offers of it, and in what `undo` keeps."""

    def __init__(self, space: Space, path: str, text: str) -> None:
        if space.policy.protects(path):
            raise RefusedError(f"The policy protects {path}, so it isn't erased.")
        self._space, self.path, self.text = space, path, text
        blocks = parse(text).blocks
        said = [words for block in blocks if block.kind not in _FRAME and (words := words_of(block.text))]
        long = [words for words in said if len(words) >= _TELLING_WORDS]
        self._telling = [spaced(*words) for words in long or [[word for words in said for word in words]] if words]
        self._keys = {block.key for block in blocks}
        self._others = set(files.note_paths(space.db)) - {path}
        moved = {edit.path for edit in _deletions(space) if self.is_in(edit.removed)}
        self.trashed = {name for name, held in _trash(space) if held == text or self.is_in(held)}
        self.paths = {path, *(moved - self._others), *self.trashed}

    def is_in(self, text: str) -> bool:
        return any(map(spaced(text).__contains__, self._telling))

    def cards(self) -> set[str]:
        """Those on which it was offered to the team."""
        offers = map(msgspec.json.decode, column(self._space.db, "SELECT body FROM records WHERE kind = 'offer'"))
        return {offer["card"] for offer in offers if self.is_in(offer.get("text", ""))}

    def quoted(self, kind: str, body: dict[str, Any]) -> set[str]:
        """The strings of a record that it has from the note."""
        if "identity" in body:
            return {body["path"]} if self._is_its_mark(kind, body["path"], body["identity"]) else set()
        if kind == "evidence":  # a source of its own
            return set()
        return {said for said in strings_in(body) if said in self.paths or (kind in _COPIES and self.is_in(said))}

    def _is_its_mark(self, kind: str, path: str, identity: list[str]) -> bool:
        """A mark follows its text. One that another note rests on stays, or that note's state would change."""
        if path == self.path and kind in (Adoption.kind, SectionMark.kind):  # it would pass to a copy, and vet that
            return True
        is_on_it = path in self.paths or (path not in self._others and not self._keys.isdisjoint(identity))
        return is_on_it and self._others_keys.isdisjoint(identity)

    @cached_property
    def _others_keys(self) -> set[str]:
        return {key for path, keys in files.every_note_keys(self._space.db) if path != self.path for key in keys}


def delete(space: Space, change: Change, note: Remains | None, is_named: Callable[[str], bool]) -> list[str]:
    """The note, and what the trash has of it or of a subject. Unlike `Change.write`, this keeps no way back."""
    deleted = [note.path] if note and files.load(space.db, note.path) else []
    deleted += [path for path, text in _trash(space) if is_named(f"{path}\n{text}") or (note and path in note.trashed)]
    change.files += [FileWrite(path, None, content_hash(space.store.read(path))) for path in deleted]
    return deleted


def _trash(space: Space) -> Iterator[tuple[str, str]]:
    """A vault's is its owner's to empty."""
    for name in space.store.names_in(TRASH) if space.store.common else ():
        yield f"{TRASH}/{name}", space.store.read(f"{TRASH}/{name}").decode(errors="replace")
