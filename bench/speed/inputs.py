"""The notes and queries that every tool is timed on."""

import os
import random
import re
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bench.quality_sets import handbook, members
from bench.speed.measure import BenchError

SEED = 1
LARGE_NOTES = 6500
# Leaving out longer pages brings the sample to 15 MB, the size of a real vault of that many notes.
LARGE_NOTE_BYTES = 5400
QUERIES = 120
QUERY_WORDS = 3
LONG_AGO = 1_700_000_000


@dataclass(frozen=True)
class Corpus:
    name: str
    notes: dict[str, bytes]
    queries: list[str]
    hybrid: bool  # whether it is indexed and searched by meaning as well as by words

    def write(self, vault: Path) -> None:
        for name, content in self.notes.items():
            path = vault / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
            # As in a real vault, the notes were not all written within the last second.
            os.utime(path, (LONG_AGO, LONG_AGO))


Loader = Callable[[Path, int | None], Corpus]


def large(data: Path, limit: int | None) -> Corpus:
    """A seeded sample of English and German documentation pages, with queries drawn from them."""
    pages = dict(members(data / "large-vaults.tar.xz", "", ".md"))
    chance = random.Random(SEED)
    short = sorted(name for name, content in pages.items() if len(content) <= LARGE_NOTE_BYTES)
    chance.shuffle(short)
    notes = {name: pages[name] for name in short[: limit or LARGE_NOTES]}
    queries = [query for content in notes.values() if (query := query_from(content, chance))]
    return Corpus("large", notes, queries[:QUERIES], hybrid=False)


def small(data: Path, limit: int | None) -> Corpus:
    """A personal wiki, with the questions that it answers."""
    wiki = handbook(data)
    notes = {name: wiki.notes[name].encode() for name in sorted(wiki.notes)[:limit]}
    queries = [
        question.text
        for question in wiki.questions
        if question.kind in ("direct", "paraphrase") and notes.keys() & question.notes
    ]
    if not queries:
        raise BenchError(f"No question is about the first {limit} notes. Give --notes a larger number.")
    return Corpus("small", notes, queries, hybrid=True)


def query_from(note: bytes, chance: random.Random) -> str | None:
    """Words from one line of prose, so that even a tool which requires every word has a hit."""
    body = note.decode(errors="replace").split("\n---", 1)[-1]
    lines = [re.findall(r"(?<= )[^\W\d_]{5,}(?= )", line) for line in body.splitlines() if line[:1].isalpha()]
    prose = [words for words in lines if len(words) >= QUERY_WORDS]
    return " ".join(chance.sample(chance.choice(prose), QUERY_WORDS)) if prose else None
