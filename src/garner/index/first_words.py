"""Indexing the words of a space's first documents while they are being made."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager

from tantivy import IndexWriter

from garner.index import database, documents, word_entries
from garner.index.glossary import Glossary
from garner.index.passages import Passage
from garner.index.space import Space
from garner.index.word_reader import reporting_damage
from garner.index.words import TierIndex
from garner.rules.constitution import Tier

_DOCUMENTS_AT_ONCE = 100  # so that tantivy's thread isn't woken for each


@contextmanager
def first_build(space: Space) -> Iterator[documents.Indexer | None]:
    """For `Space.project`, in a transaction that this commits. None if another process has got there first."""
    with space.alone(), database.first_load(space.db, "generation"), reporting_damage(), ExitStack() as building:
        build = _FirstBuild(space, building)
        # The rows and each tier reach the disk side by side. No tier is read until all have, and its state says so.
        with ThreadPoolExecutor(len(Tier)) as pool, space.writing():
            yield None if space.generation else build
            build.hand_over()
            commits = [pool.submit(writer.commit) for writer in build.writers.values()]
        for commit in commits:
            commit.result()


class _FirstBuild:
    def __init__(self, space: Space, building: ExitStack) -> None:
        self.writers: dict[Tier, IndexWriter] = {}
        self._space = space
        self._building = building
        self._waiting: list[tuple[int, Tier, list[str]]] = []
        self._glossary = Glossary(space.policy.language)

    def analyse(self, document: documents.Document, passages: Sequence[Passage]) -> list[str]:
        texts = [(passage.heading, passage.text) for passage in passages]
        return word_entries.analyse(self._glossary, document.path, document.title, document.aliases, texts)

    def add(self, number: int, tier: Tier, entries: list[str]) -> None:
        self._waiting.append((number, tier, entries))
        if len(self._waiting) == _DOCUMENTS_AT_ONCE:
            self.hand_over()

    def hand_over(self) -> None:
        for number, tier, entries in self._waiting:
            if tier not in self.writers:
                self.writers[tier] = self._building.enter_context(TierIndex(self._space, tier).from_nothing())
            word_entries.add(self.writers[tier], number, entries)
        self._waiting.clear()
