"""The one way in. The command line and the MCP server call nothing else.

Each method imports what it needs, because a new process must answer before a person notices the wait.
"""

from __future__ import annotations

import os
import threading
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar

from garner.errors import GarnerError, InputError, StaleError, VaultError
from garner.rules.constitution import Actor
from garner.store.folder import FolderStore, find_vault

if TYPE_CHECKING:
    from datetime import date

    from garner.index.space import Space
    from garner.intake.capture import Captured
    from garner.intake.setup import Survey
    from garner.recall.read import Reading
    from garner.recall.results import Answer, Filters, Hit, SearchResult
    from garner.review.adoption import Adopted, Demoted
    from garner.review.explain import Explanation
    from garner.review.undo import Undone
    from garner.rules.policy import Policy
    from garner.store.protocol import Store
    from garner.upkeep.doctor import Diagnosis
    from garner.upkeep.promotion import Promoted, Promotion, Suggestion
    from garner.upkeep.sync import StageProgress, Synced
    from garner.upkeep.watcher import Watcher

Result = TypeVar("Result")
StrPath = str | os.PathLike[str]

OWNER = Actor()
_STALE_ATTEMPTS = 8


class Brain:
    """An actor and the spaces that it may reach. Writes go to the first. Threads may share one."""

    def __init__(self, actor: Actor, stores: Sequence[tuple[str, Store]], root: Path | None = None) -> None:
        self.actor = actor
        self.root = root
        self._stores = stores
        self._store = stores[0][1]
        self._turn = threading.RLock()
        self._watchers: list[Watcher] = []

    @classmethod
    def open(cls, vault: StrPath | None = None, *, actor: Actor = OWNER) -> Self:
        """Open a vault: the one given, else `GARNER_VAULT`, else the nearest folder up that holds `_garner/`."""
        store = FolderStore(cls.locate(vault))
        store.check()
        return cls(actor, [("vault", store)], store.root)

    @classmethod
    def init(cls, vault: StrPath | None = None, *, actor: Actor = OWNER) -> Self:
        """Set a folder up as a vault, if it isn't one, and open it. This vets nothing."""
        from garner.intake.setup import set_up

        actor.require_owner("set a vault up")
        store = FolderStore(cls.locate(vault))
        store.create()
        set_up(store, actor)
        return cls.open(store.root, actor=actor)

    @staticmethod
    def locate(vault: StrPath | None = None) -> StrPath:
        """The folder that `open` would use."""
        return vault or os.environ.get("GARNER_VAULT") or find_vault(Path.cwd()) or Path.cwd()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        while self._watchers:
            self._watchers.pop().stop()
        with self._turn:
            for space in self.__dict__.pop("_spaces", ()):
                space.close()

    def watch(self, *, keyword: bool = False) -> None:
        """Until closed, follow changes to the files and make vectors in the background."""
        from garner.upkeep.watcher import Watcher

        self._watchers = self._watchers or [Watcher(space, keyword) for space in self._spaces]

    # Recall

    def search(
        self,
        query: str,
        *,
        limit: int = 10,
        keyword: bool = False,
        unvetted: bool = False,
        filters: Filters | None = None,
        today: date | str | None = None,
    ) -> SearchResult:
        """Vetted passages, best first. With `unvetted`, the owner sees what can't be cited instead."""
        from garner.recall.results import Filters
        from garner.recall.search import search

        day, within = _day(today), filters or Filters()
        return self._grounded(
            lambda: search(
                self._spaces,
                self.actor,
                query,
                limit=limit,
                keyword=keyword,
                unvetted=unvetted,
                filters=within,
                today=day,
            ),
            lambda result: result.hits,
        )

    def ask(
        self, question: str, *, keyword: bool = False, filters: Filters | None = None, today: date | str | None = None
    ) -> Answer:
        """The vetted sentences that answer, or the nearest passages, or neither."""
        from garner.recall.ask import ask
        from garner.recall.results import Filters

        day, within = _day(today), filters or Filters()
        return self._grounded(
            lambda: ask(self._spaces, self.actor, question, keyword=keyword, filters=within, today=day),
            lambda answer: answer.citations,
        )

    def read(self, path: StrPath) -> Reading:
        """The citable text of one note, by its path, name or alias."""
        from garner.recall.read import read

        return self._grounded(lambda: read(self._spaces, self.actor, self._relative(path)), lambda note: [note])

    def policy(self) -> Policy:
        """The rules as they stand now."""
        with self._turn:
            self._mending(lambda: self._spaces[0].catch_up(scan=False))
            return self._spaces[0].policy

    # Capture

    def capture(self, text: str, *, author: str | None = None) -> Captured:
        """Keep the text as a new note in the inbox, where it can't be cited."""
        from garner.intake.capture import capture

        return capture(self._store, self.actor, text, self.actor.name or author)

    # Vetting

    def survey(self) -> Survey:
        """The vault's folders, with counts and a suggestion for each."""
        from garner.intake.setup import survey

        self.actor.require_owner("list the vault's folders")
        return survey(self._store)

    def adopt(
        self, paths: StrPath | Iterable[StrPath], *, standing: bool = False, progress: StageProgress | None = None
    ) -> Adopted:
        """Vet notes as they stand. With `standing`, vet whatever is filed in these folders, now or later."""
        from garner.review.adoption import adopt

        named = self._all_relative(paths)
        return self._deciding("adopt", lambda space: adopt(space, self.actor, named, standing), progress)

    def demote(self, paths: StrPath | Iterable[StrPath]) -> Demoted:
        """Keep notes from being cited, however they were vetted, until they are adopted or promoted again."""
        from garner.review.adoption import demote

        named = self._all_relative(paths)
        return self._deciding("demote", lambda space: demote(space, self.actor, named))

    def suggest_promotion(self, note: StrPath) -> Suggestion:
        """Answers to start from: what the note states already, related notes, and a folder."""
        from garner.upkeep.promotion import suggest

        def suggestion(space: Space) -> Suggestion:
            space.refresh(scan=False)
            return suggest(space, self._relative(note))

        return self._deciding("promote", suggestion)

    def promote(self, note: StrPath, answers: Promotion) -> Promoted:
        """Give a note its contract, file it, and mend the links to it."""
        from garner.upkeep.promotion import promote

        return self._deciding("promote", lambda space: promote(space, self.actor, self._relative(note), answers))

    def undo(self, change: str) -> Undone:
        """Take back a change by its id, or the start of it."""
        from garner.review.undo import undo

        return self._deciding("undo", lambda space: undo(space, self.actor, change))

    def why(self, note: StrPath) -> Explanation:
        """Whether a note is citable, the reason, and the way across."""
        from garner.review.explain import why

        return self._deciding("ask why a note is left out", lambda space: why(space, self._relative(note)))

    # Upkeep

    def sync(self, *, keyword: bool = False, progress: StageProgress | None = None) -> Synced:
        """Index now what would otherwise be indexed on demand, and make every vector unless `keyword`."""
        from garner.upkeep.sync import sync

        self.actor.require_owner("list the vault's files")
        return self._mending(lambda: sync(self._spaces, self.actor, keyword, progress))

    def use_embedding_model(self, name_or_folder: str) -> None:
        """Choose this machine's model for meaning. The next `sync` makes its vectors."""
        from garner.index.embedding import choose_model

        self.actor.require_owner("choose a model")
        choose_model(name_or_folder)

    def doctor(self, *, write_off: bool = False) -> Diagnosis:
        """Name any damage and mend the index. `write_off` gives up on missing records, so that citing can resume."""
        from garner.upkeep.doctor import diagnose

        self.actor.require_owner("examine the vault")
        rebuilt = iter((False, True))
        return self._mending(lambda: diagnose(self._spaces[0], self.actor, write_off, next(rebuilt)))

    # What every call goes through

    @cached_property
    def _spaces(self) -> list[Space]:
        from garner.index.space import Space

        return [Space(name, store) for name, store in self._stores]

    def _grounded(self, recall: Callable[[], Result], cited: Callable[[Result], Iterable[Hit | Reading]]) -> Result:
        """Recall, then make sure that each file about to be cited is still as it was indexed."""

        def attempt() -> Result:
            scanned = [space.refresh(scan=False) for space in self._spaces]
            result = recall()
            unsure = [space for space, was_scanned in zip(self._spaces, scanned, strict=True) if not was_scanned]
            if all(space.is_current({c.path for c in cited(result) if c.space == space.name}) for space in unsure):
                return result
            for space in unsure:
                space.refresh()
            return recall()

        return self._mending(attempt)

    def _deciding(self, doing: str, decide: Callable[[Space], Result], progress: StageProgress | None = None) -> Result:
        """Decide on the vault as it is now, and again if another writer gets in first."""
        self.actor.require_owner(doing)
        space = self._spaces[0]

        def attempt() -> Result:
            space.catch_up(progress=progress and (lambda done, total: progress("Reading notes", done, total)))
            return decide(space)

        for _ in range(_STALE_ATTEMPTS):
            try:
                return self._mending(attempt)
            except StaleError:
                if space.is_current(()):
                    raise
        return self._mending(attempt)

    def _mending(self, work: Callable[[], Result]) -> Result:
        """Run alone among this process's threads. If the index is damaged, rebuild it and run once more."""
        import sqlite3

        from garner.index.database import is_damage

        with self._turn:
            try:
                try:
                    return work()
                except (GarnerError, ValueError, sqlite3.Error) as error:
                    if not is_damage(error):
                        raise
                for space in self._spaces:
                    space.discard_index()
                return work()
            except (sqlite3.Error, OSError) as error:
                raise VaultError(f"The index under GARNER_HOME can't be used: {error}. Check its disk.") from error

    def _all_relative(self, paths: StrPath | Iterable[StrPath]) -> list[str]:
        return [self._relative(path) for path in ([paths] if isinstance(paths, str | os.PathLike) else paths)]

    def _relative(self, given: StrPath) -> str:
        """A whole path into the vault, as a file manager gives it, is as good as a vault path."""
        path = Path(given)
        if self.root and path.is_absolute():
            inside = path if path.resolve() != self.root and path.is_relative_to(self.root) else path.resolve()
            if inside.is_relative_to(self.root):
                return inside.relative_to(self.root).as_posix()
        return os.fspath(given).replace(os.sep, "/")


def _day(given: date | str | None) -> date:
    from datetime import date

    try:
        return date.fromisoformat(given) if isinstance(given, str) else given or date.today()
    except ValueError:
        raise InputError(f"{given!r} is not a date. Write it as YYYY-MM-DD.") from None
