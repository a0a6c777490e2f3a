"""Which file a link means, as Obsidian and Logseq decide it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from copy import copy
from typing import Self
from unicodedata import normalize
from urllib.parse import unquote

from garner.markdown.dates import date_in_name, read_date
from garner.markdown.model import Link, fold_name

_NOTE_SUFFIX = re.compile(r"\.(?:md|markdown)\Z", re.IGNORECASE)
# Only what Logseq escapes, so that a name like `100%25 rye` is the only kind that is misread.
_LOGSEQ_ESCAPE = re.compile(r"%(?:2[235AEF]|3[ACEF]|5[CF]|7C)", re.IGNORECASE)


def note_name(path: str) -> str:
    """The name that a person sees: no folder, no `.md`, and Logseq's encodings undone."""
    stem = _NOTE_SUFFIX.sub("", path.rpartition("/")[2])
    if "___" in stem and all(stem.split("___")):
        stem = stem.replace("___", "/")
    return normalize("NFC", _LOGSEQ_ESCAPE.sub(lambda escape: unquote(escape[0]), stem))


class Resolver:
    """Resolves links among vault paths, which use `/`. Case and Unicode form don't matter."""

    def __init__(self, paths: Iterable[str], logseq: bool = False) -> None:
        self._aliased: Callable[[str], Iterable[str]] = lambda _: ()
        # Each file is known by every ending of its path, with and without `.md`.
        self._by_path: defaultdict[str, list[str]] = defaultdict(list)
        self._by_ending: defaultdict[str, list[str]] = defaultdict(list)
        self._by_other_name: defaultdict[str, list[str]] = defaultdict(list)
        self._journals: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(set(paths), key=_nearest_first):
            self._add(path, logseq)

    def with_aliases(self, aliased: Callable[[str], Iterable[str]]) -> Self:
        """The same files, also known by aliases. `aliased` gives the paths that have one, by its `fold_name`."""
        twin = copy(self)
        twin._aliased = aliased
        return twin

    def resolve(self, link: Link, source: str) -> str | None:
        """The file that the link in the note at `source` opens."""
        return next(self._matches(link, source), None)

    def candidates(self, link: Link, source: str) -> list[str]:
        """Every file that the link could mean, best first. An alias counts only if no file has the name."""
        return list(dict.fromkeys(self._matches(link, source)))

    def shortest_target(self, path: str) -> str:
        """The shortest spelling of a wikilink that can only mean this note."""
        name = note_name(path)
        return name if self.candidates(Link(name, 0), "") == [path] else path.removesuffix(".md")

    def _add(self, path: str, logseq: bool) -> None:
        folded = fold_name(path)
        for spelling in {folded, _NOTE_SUFFIX.sub("", folded)}:
            self._by_path[spelling].append(path)
            while spelling := spelling.partition("/")[2]:
                self._by_ending[spelling].append(path)
        if logseq and _NOTE_SUFFIX.search(path):
            name = note_name(path)
            for spelling in {name, unquote(name), name.replace(".", "/")}:  # Dots were the first encoding.
                self._by_other_name[fold_name(spelling)].append(path)
            if "/journals/" in f"/{folded}" and (day := date_in_name(path)):
                self._journals[day].append(path)

    def _matches(self, link: Link, source: str) -> Iterator[str]:
        if not link.target:
            yield source
            return
        found = False
        for path in self._files(link, source):
            found = True
            yield path
        if not found:
            yield from self._by_other_name.get(name := fold_name(link.target), ())
            yield from sorted(self._aliased(name), key=_nearest_first)
            if self._journals and (day := read_date(link.target)):
                yield from self._journals.get(day, ())

    def _files(self, link: Link, source: str) -> Iterator[str]:
        target = fold_name(link.target)
        folder = fold_name(source).rpartition("/")[0]
        if target.startswith("/"):
            yield from self._at(posixpath.normpath(target).lstrip("/"), link)
            return
        beside = posixpath.normpath(posixpath.join(folder, target))
        if target.startswith(("./", "../")):
            yield from self._at(beside, link)
            return
        # A wikilink starts at the root. Everything that writes Markdown links starts at the note.
        for path in (target, beside) if link.wiki else (beside, target):
            yield from self._at(path, link)
        endings = self._by_ending.get(target, ())
        if len(endings) > 1 and folder:
            below = source.rpartition("/")[0] + "/"
            yield from (path for path in endings if path.startswith(below))
        yield from endings

    def _at(self, path: str, link: Link) -> Sequence[str]:
        """The files at a folded path. Of two that differ only in case, the one spelled like the link wins."""
        paths = self._by_path.get(path, ())
        if len(paths) < 2:
            return paths
        name = note_name(link.target)
        return sorted(paths, key=lambda path: (note_name(path) != name, not _NOTE_SUFFIX.search(path)))


def _nearest_first(path: str) -> tuple[int, int, str]:
    return path.count("/"), len(path), path
