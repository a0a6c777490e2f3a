"""The file that a dead link most likely meant. Worked out only when findings are listed."""

import re
from collections import Counter, defaultdict
from difflib import SequenceMatcher
from functools import cached_property

from msgspec.structs import replace

from garner.index import files
from garner.index.marks import Adoption
from garner.markdown.links import note_name
from garner.upkeep.findings import Finding
from garner.upkeep.lint.examined import Surroundings
from garner.upkeep.lint.links import DEAD

_ALIKE = 0.85
_MOST_SLIPS = 4  # letters in either name that the other lacks; more is another word
_SHORTEST = 5  # shorter names are too often one letter from another
_MOST_COMPARED = 5
_COMMON = 200  # names; a piece that more have doesn't narrow them down
_PUNCTUATION = re.compile(r"[\W_]+")
_NUMBERS = re.compile(r"\d+")


class Targets:
    def __init__(self, vault: Surroundings) -> None:
        self._vault = vault

    def suggest(self, finding: Finding) -> Finding:
        if finding.rule != DEAD or "#" in finding.value:
            return finding
        name = _loose(finding.value)
        paths = self._renamed.get(name) or self._names.likely(name)
        if len(paths) != 1 or paths[0] == finding.path:
            return finding
        return replace(finding, fix=paths[0], message=f"{finding.message} Did you mean {paths[0]}?")

    @cached_property
    def _names(self) -> _Names:
        return self._vault.space.kept("link targets", self._vault.paths, lambda: _Names(self._vault.paths))

    @cached_property
    def _renamed(self) -> dict[str, list[str]]:
        return self._vault.space.while_unchanged("renamed notes", self._follow_adoptions)

    def _follow_adoptions(self) -> dict[str, list[str]]:
        """An adoption follows its note's text, and so knows where that went."""
        db, marks = self._vault.space.db, self._vault.gatekeeper.marks
        query = "SELECT 1 FROM marks WHERE displaced AND kind = ? AND path NOT IN (SELECT path FROM files) LIMIT 1"
        renamed = defaultdict(list)
        for path in self._vault.paths if db.execute(query, (Adoption.kind,)).fetchone() else ():
            if stored := files.stored(db, path):
                for old in {mark.said.path for mark in marks.on(path, stored).adoptions} - {path}:
                    renamed[_loose(old)].append(path)
        return renamed


class _Names:
    def __init__(self, paths: list[str]) -> None:
        self._paths = paths
        self._likely: dict[str, list[str]] = {}

    def likely(self, name: str) -> list[str]:
        if name not in self._likely:
            self._likely[name] = self._named.get(name) or self._nearest(name)
        return self._likely[name]

    @cached_property
    def _named(self) -> dict[str, list[str]]:
        named = defaultdict(list)
        for path in self._paths:
            named[_loose(path)].append(path)
        return named

    @cached_property
    def _by_piece(self) -> dict[str, list[str]]:
        holders = defaultdict(list)
        for name in self._named:
            for piece in _pieces(name):
                holders[piece].append(name)
        return {piece: names for piece, names in holders.items() if len(names) <= _COMMON}

    def _nearest(self, name: str) -> list[str]:
        """Names that differ in a number are different things, as `Q3 plan` and `Q4 plan` are."""
        shared = Counter(other for piece in _pieces(name) for other in self._by_piece.get(piece, ()))
        scores = {
            other: _likeness(name, other)
            for other, _ in shared.most_common(_MOST_COMPARED)
            if max(len(name), len(other)) >= _SHORTEST and _NUMBERS.findall(other) == _NUMBERS.findall(name)
        }
        best = max([_ALIKE, *scores.values()])
        return [path for other, score in scores.items() if score == best for path in self._named[other]]


def _likeness(name: str, other: str) -> float:
    ratio = SequenceMatcher(None, name, other).ratio()
    return ratio if round((1 - ratio) * len(name + other)) <= _MOST_SLIPS else 0


def _loose(path: str) -> str:
    name = note_name(path).casefold()
    return _PUNCTUATION.sub("", name) or name


def _pieces(name: str) -> list[str]:
    return sorted({f" {name} "[start : start + 3] for start in range(len(name))})
