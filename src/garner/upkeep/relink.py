"""Keeping links true when a note moves."""

import posixpath
from collections.abc import Iterator

from garner.errors import GarnerError, StaleError
from garner.index import files
from garner.index.files import NoteFile
from garner.index.lookup import resolver
from garner.index.space import Space
from garner.markdown.edits import retarget_links
from garner.markdown.links import note_name
from garner.markdown.model import Link
from garner.store.change import content_hash


def current_text(space: Space, file: NoteFile) -> str:
    data = space.store.read(file.path)
    if content_hash(data) != file.hash:
        raise StaleError(f"{file.path} changed since it was read. Look at it and try again.")
    return data.decode()


class Move:
    """After it, every link leads to the same note as before."""

    def __init__(self, space: Space, old: str, new: str) -> None:
        self._space = space
        self._old, self._new = old, new
        paths = files.note_paths(space.db)
        self._before = resolver(paths)
        self._after = resolver([new if path == old else path for path in paths])

    def wiki_target(self, path: str) -> str:
        """The shortest spelling that can only mean this note."""
        name = note_name(path)
        return name if self._after.candidates(Link(name, 0), "") == [path] else path.removesuffix(".md")

    def repair(self, path: str, text: str) -> str:
        """The text of the note that is now at `path`, with its links mended."""
        return retarget_links(text, lambda link: self._new_target(link, path))

    def linking_notes(self) -> Iterator[NoteFile]:
        """The other notes that need mending."""
        for file in files.every_note(self._space.db) if self._old != self._new else ():
            links = (link for block in file.note.blocks for link in block.links)
            if file.path != self._old and any(self._new_target(link, file.path) for link in links):
                yield file

    def _new_target(self, link: Link, source: str) -> str | None:
        meant = self._before.resolve(link, source) if link.target else None
        if not meant:
            return self._rebased(link) if link.target and source == self._old != self._new else None
        meant, source = self._moved(meant), self._moved(source)
        is_relative_path = not link.wiki and "/" in link.target  # other tools follow these to the letter
        if self._after.resolve(link, source) == meant and not (is_relative_path and self._new in (meant, source)):
            return None
        if link.wiki:
            return self.wiki_target(meant)
        relative = posixpath.relpath("/" + meant, "/" + posixpath.dirname(source))
        if self._after.resolve(Link(relative, link.line, wiki=False), source) != meant:
            relative = "./" + relative
        return None if self._old == self._new else relative

    def _rebased(self, link: Link) -> str | None:
        """For a link from the moving note to a file that is no note, such as a picture beside it."""
        if link.target.startswith("/") or (link.wiki and not link.target.startswith(("./", "../"))):
            return None
        meant = posixpath.normpath(posixpath.join(posixpath.dirname(self._old), link.target))
        if not link.target.startswith(("./", "../")) and not self._exists(meant):
            return None  # Obsidian finds it by name, from anywhere
        relative = posixpath.relpath("/vault/" + meant, "/vault/" + posixpath.dirname(self._new))
        return relative if relative.startswith("../") or not link.wiki else "./" + relative

    def _exists(self, path: str) -> bool:
        try:
            self._space.store.read(path)
        except GarnerError:
            return False
        return True

    def _moved(self, path: str) -> str:
        return self._new if path == self._old else path
