"""Getting vetted text out."""

import time
from typing import TYPE_CHECKING

from msgspec.structs import replace

from garner.facade.base import Base, StrPath, day_of

if TYPE_CHECKING:
    from datetime import date

    from garner.recall.asked import Kind
    from garner.recall.read import Reading
    from garner.recall.results import Answer, Filters, SearchResult
    from garner.rules.constitution import Actor


class Recall(Base):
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

        started, day, within = time.perf_counter(), day_of(today), filters or Filters()
        result = self._grounded(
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
        return self._recorded("unvetted" if unvetted else "search", query, result, started)

    def ask(
        self,
        question: str,
        *,
        keyword: bool = False,
        filters: Filters | None = None,
        today: date | str | None = None,
        as_of: date | str | None = None,
        passages_only: bool = False,
        prose: bool = True,
    ) -> Answer:
        """What the claims say, else the vetted sentences that answer, else the nearest passages, or nothing.

        `as_of` answers as on that day, which is then also `today`, and uses nothing dated later.
        If a model is named for answers it adds its wording, unless `prose` is off.
        """
        from garner.facade.prose import answered
        from garner.recall.ask import ask
        from garner.recall.results import Filters

        started, day, within = time.perf_counter(), day_of(as_of or today), filters or Filters()

        def ask_as(actor: Actor) -> Answer:
            return self._grounded(
                lambda: ask(
                    self._spaces,
                    actor,
                    question,
                    keyword=keyword,
                    filters=within,
                    today=day,
                    as_of=day if as_of else None,
                    passages_only=passages_only,
                ),
                lambda answer: answer.citations,
            )

        answer = answered(self, question, ask_as) if prose else ask_as(self.actor)
        return self._recorded("ask", question, answer, started)

    def _recorded[Served: (SearchResult, Answer)](
        self, kind: Kind, question: str, result: Served, started: float
    ) -> Served:
        from garner.recall.asked import record

        with self._turn:
            return replace(result, id=record(self._spaces, self._mine.actor, kind, question, result, started))

    def read(self, path: StrPath, *, space: str | None = None) -> Reading:
        """The citable text of one note, by its path, name or alias. A hit's `space` tells apart two of one path."""
        from garner.recall.read import read

        brain, most = (self.working_in(space), 1) if space else (self, None)
        return self._grounded(lambda: read(brain._spaces[:most], self.actor, self._relative(path)), lambda note: [note])
