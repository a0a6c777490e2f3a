"""Keeping links true when notes move."""

import posixpath
from collections.abc import Iterator, Mapping

from garner.errors import GarnerError, StaleError
from garner.index import files
from garner.index.files import NoteFile
from garner.index.lookup import resolver
from garner.index.space import Space
from garner.markdown.edits import retarget_links
from garner.markdown.model import Link
from garner.store.change import content_hash


def current_text(space: Space, file: NoteFile) -> str:
    data = space.store.read(file.path)
    if content_hash(data) != file.hash:
        raise StaleError(f"{file.path} changed since it was read. Look at it and try again.")
    return data.decode()


class Move:
    """After it, every link leads to the same note as before."""

    def __init__(self, space: Space, moves: Mapping[str, str]) -> None:
        """`moves` gives the new path of each note by its old one."""
        self._space = space
        self._moves = {old: new for old, new in moves.items() if old != new}
        self._arrivals = set(self._moves.values())
        paths = files.note_paths(space.db)
        self._before = resolver(paths)
        self._after = resolver([self._moved(path) for path in paths])

    def wiki_target(self, path: str) -> str:
        return self._after.shortest_target(path)

    def repair(self, path: str, text: str) -> str:
        """The text of the note that is now at `path`, with its links mended."""
        return retarget_links(text, lambda link: self._new_target(link, path))

    def linking_notes(self) -> Iterator[NoteFile]:
        """The other notes that need mending."""
        for file in files.every_note(self._space.db) if self._moves else ():
            links = (link for block in file.note.blocks for link in block.links)
            if file.path not in self._moves and any(self._new_target(link, file.path) for link in links):
                yield file

    def _new_target(self, link: Link, source: str) -> str | None:
        meant = self._before.resolve(link, source) if link.target else None
        if not meant:
            return self._rebased(link, source) if link.target and source in self._moves else None
        meant, source = self._moved(meant), self._moved(source)
        is_relative_path = not link.wiki and "/" in link.target  # other tools follow these to the letter
        if self._after.resolve(link, source) == meant and not (is_relative_path and self._arrivals & {meant, source}):
            return None
        if link.wiki:
            return self.wiki_target(meant)
        relative = posixpath.relpath("/" + meant, "/" + posixpath.dirname(source))
        if self._after.resolve(Link(relative, link.line, wiki=False), source) != meant:
            relative = "./" + relative
        return relative if self._moves else None

    def _rebased(self, link: Link, source: str) -> str | None:
        """For a link from the moving note to a file that is no note, such as a picture beside it."""
        if link.target.startswith("/") or (link.wiki and not link.target.startswith(("./", "../"))):
            return None
        meant = posixpath.normpath(posixpath.join(posixpath.dirname(source), link.target))
        if not link.target.startswith(("./", "../")) and not self._exists(meant):
            return None  # Obsidian finds it by name, from anywhere
        relative = posixpath.relpath("/vault/" + meant, "/vault/" + posixpath.dirname(self._moved(source)))
        return relative if relative.startswith("../") or not link.wiki else "./" + relative

    def _exists(self, path: str) -> bool:
        try:
            self._space.store.read(path)
        except GarnerError:
            return False
        return True

    def _moved(self, path: str) -> str:
        return self._moves.get(path, path)
