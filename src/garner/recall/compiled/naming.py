"""Which pages a question names, wholly or in part."""

from collections.abc import Iterator, Sequence
from itertools import islice, pairwise

from msgspec import Struct

from garner.knowledge.names import name_key
from garner.recall.compiled import senses
from garner.recall.compiled.inquiry import Inquiry, Word
from garner.recall.compiled.topic import Topic
from garner.recall.compiled.words import name_words, stem

MOST_PAGES = 8
_MOST_NAMESAKES = 3  # part of a name that fits more pages than this names none of them
_MOST_REPEATS = 8  # of one name's words in a question
_PARTICLES = ("up", "off", "out", "in")

_Reading = Sequence[tuple[str, tuple[Word, ...]]]  # stems, each with the words that it stands for


class Named(Struct, frozen=True):
    topic: Topic
    words: tuple[Word, ...]
    is_whole: bool

    def rest(self, inquiry: Inquiry) -> list[Word]:
        """The words of the question that the name leaves. "The Platform team" is all name, if Platform is a team."""
        kind, after = self.topic.entity.kind, self.words[-1].end + 1
        left = [word for word in inquiry.words if word not in self.words]
        return [word for word in left if not (word.start == after and senses.is_a(kind, word.text))]


class Matcher:
    def __init__(self, inquiry: Inquiry) -> None:
        asked = sorted((*inquiry.words, *inquiry.qualifiers), key=lambda word: word.start)
        self._words = frozenset(inquiry.words)
        self._readings = list(_readings(inquiry.text, asked))
        self.openings = {f" {spelled[:4]}" for word in inquiry.words for spelled in (word.stem, name_key(word.text))}

    def runs(self, name: str) -> Iterator[tuple[tuple[Word, ...], bool]]:
        """Each stretch of the question that is a stretch of the name, and whether it is all of the name."""
        stems = [stem(word) for word in name_words(name)]
        for reading in self._readings:
            for start in islice((n for n, (first, _) in enumerate(reading) if first in stems), _MOST_REPEATS):
                rest = reading[start : start + len(stems)]
                length = _shared(stems[stems.index(rest[0][0]) :], [one for one, _ in rest])
                if words := tuple(word for _, words in rest[:length] for word in words if word in self._words):
                    yield words, length == len(stems)


def _readings(text: str, words: Sequence[Word]) -> Iterator[_Reading]:
    """Beside the plain one, those that close up "picks up" and "day care", as names do."""
    yield [(word.stem, (word,)) for word in words]
    for word in words:
        if (particle := text[word.end + 1 : word.end + 12].lower().partition(" ")[0].rstrip("?.,")) in _PARTICLES:
            yield [(stem(word.stem + particle) if one is word else one.stem, (one,)) for one in words]
    yield from ([(stem(first.text + second.text), (first, second))] for first, second in pairwise(words))


def _shared(one: Sequence[str], other: Sequence[str]) -> int:
    return next((n for n, (a, b) in enumerate(zip(one, other, strict=False)) if a != b), min(len(one), len(other)))


def grouped(found: Sequence[Named]) -> list[list[Named]]:
    """Pages by the words that name them, the surest group first."""
    whole: dict[Word, set[frozenset[Word]]] = {}
    for one in found:
        for word in one.words if one.is_whole else ():
            whole.setdefault(word, set()).add(frozenset(one.words))
    groups: dict[tuple[Word, ...], dict[Topic, Named]] = {}
    for one in sorted(found, key=lambda one: (-len(one.words), not one.is_whole)):
        # "Acme Labs" doesn't name Acme, nor "Acme" Acme Labs if there is an Acme.
        own, around = set(one.words), whole.get(one.words[0], ())
        if not any(own < words or (own == words and not one.is_whole) for words in around):
            groups.setdefault(one.words, {}).setdefault(one.topic, one)
    listed = [list(group.values()) for group in groups.values()]
    return [group for group in listed if group[0].is_whole or len(group) <= _MOST_NAMESAKES]


def bounded(groups: Sequence[list[Named]]) -> list[list[Named]]:
    kept, room = [], MOST_PAGES
    for group in groups:
        if len(group) <= room:
            kept.append(group)
            room -= len(group)
    return kept
