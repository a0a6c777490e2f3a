"""Keeping one tantivy index for each tier in step with the documents."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from tantivy import Index, IndexWriter, TextAnalyzerBuilder, Tokenizer

from garner.index.word_reader import ANALYZER, WordReader, reporting_damage, schema
from garner.rules.constitution import Tier

if TYPE_CHECKING:
    from garner.index.space import Space

_FORMAT = 1  # raise it when the schema or the analysis changes
_LEAST_WRITER_BYTES = 15_000_000  # that tantivy accepts; it clears a table in proportion
_WRITER_BYTES = 48_000_000
_FEW_DOCUMENTS = 50
_DEAD_SHARE = 0.25  # of the live entries; beyond it the index is rebuilt


def catch_up(space: Space, tiers: Iterable[Tier]) -> None:
    """Bring these tiers' word indexes up to date. Call it once the documents are committed."""
    for tier in tiers:
        reader(space, tier)


def reader(space: Space, tier: Tier) -> WordReader | None:
    """The tier's words as they are now, or None if it has no text."""
    index: TierIndex = space.cache.get(f"words/{tier}") or TierIndex(space, tier)
    space.cache[f"words/{tier}"] = index
    with reporting_damage():
        return index.current()


class TierIndex:
    """The state file is written after tantivy commits, and the backlog is cleared last.

    So a kill at any point leaves work that is simply done again.
    """

    def __init__(self, space: Space, tier: Tier) -> None:
        self._space = space
        self._tier = tier
        self._place = f"{space.folder}/words/{tier}"  # as text: paths would be a tenth of opening a space
        self._snapshot: tuple[bytes, WordReader] | None = None

    @property
    def _folder(self) -> Path:
        return Path(self._place)

    @property
    def _state_file(self) -> Path:
        return Path(f"{self._place}.state")

    def current(self) -> WordReader | None:
        if self._is_behind(state := self._state()):
            with self._space.writing():
                self._update()
            state = self._state()
        return None if state == b"empty" else self._reader()

    def _is_behind(self, state: bytes) -> bool:
        return state not in (self._built, b"empty") or bool(self._backlog(limit=1))

    def _update(self) -> None:
        if not self._is_behind(self._state()):
            return  # another process did it while this one waited for the lock
        if self._state() != self._built or not self._apply_backlog():
            self._rebuild()
        self._clear_backlog()

    @contextmanager
    def from_nothing(self) -> Iterator[IndexWriter]:
        """A writer that must be given every document of the tier, and be committed."""
        self._state_file.unlink(missing_ok=True)
        self._clear_folder()
        with self._writer(_WRITER_BYTES) as writer:
            yield writer
        self._state_file.write_bytes(self._built)
        self._clear_backlog()

    def _clear_backlog(self) -> None:
        self._space.db.execute("DELETE FROM word_backlog WHERE tier = ?", (self._tier,))

    def _clear_folder(self) -> None:
        import shutil

        shutil.rmtree(self._folder, ignore_errors=True)
        self._folder.mkdir(parents=True, exist_ok=True)

    def _reader(self) -> WordReader:
        segments = _contents(f"{self._place}/meta.json")
        if self._snapshot is None or self._snapshot[0] != segments:
            self._snapshot = segments, WordReader(Index.open(self._place))
        return self._snapshot[1]

    @property
    def _built(self) -> bytes:
        return f"{_FORMAT} {self._space.policy.language}".encode()

    def _state(self) -> bytes:
        try:
            return _contents(f"{self._place}.state")
        except FileNotFoundError:
            return b""

    def _backlog(self, limit: int = -1) -> list[int]:
        query = "SELECT document FROM word_backlog WHERE tier = ? LIMIT ?"
        return [number for (number,) in self._space.db.execute(query, (self._tier, limit))]

    def _apply_backlog(self) -> bool:
        """Returns whether the result is fit to keep."""
        changed = self._backlog()
        with self._writer(_memory_for(changed)) as writer:
            for number in changed:
                writer.delete_documents_by_term("document", number)
            self._add(writer, changed)
            writer.commit()
        words = self._reader()
        return words.dead <= words.size * _DEAD_SHARE

    def _rebuild(self) -> None:
        rows = self._space.db.execute("SELECT id FROM documents WHERE tier = ?", (self._tier,))
        numbers = [number for (number,) in rows]
        if self._state() != self._built:
            self._clear_folder()
        self._folder.mkdir(parents=True, exist_ok=True)
        if not numbers and self._state() != self._built:
            self._state_file.write_bytes(b"empty")
            return
        with self._writer(_memory_for(numbers)) as writer:  # in place, so that other processes can go on reading
            writer.delete_all_documents()
            self._add(writer, numbers)
            writer.commit()
        if self._state() != self._built:
            self._state_file.write_bytes(self._built)

    def _add(self, writer: IndexWriter, numbers: list[int]) -> None:
        from garner.index import word_entries

        word_entries.add_stored(writer, self._space.db, numbers, self._space.policy.language)

    @contextmanager
    def _writer(self, memory: int) -> Iterator[IndexWriter]:
        index = Index(schema(), str(self._folder))
        index.register_tokenizer(ANALYZER, TextAnalyzerBuilder(Tokenizer.whitespace()).build())
        writer = index.writer(memory, num_threads=1)  # more would settle ties differently in each build
        try:
            yield writer
        finally:
            writer.wait_merging_threads()  # also gives up tantivy's lock


def _memory_for(numbers: list[int]) -> int:
    return _LEAST_WRITER_BYTES if len(numbers) < _FEW_DOCUMENTS else _WRITER_BYTES


def _contents(file: str) -> bytes:
    """Read several times on every search, so without a buffer's set-up."""
    with open(file, "rb", buffering=0) as opened:
        return opened.readall()
