"""The steps that `search` and `ask` share."""

from collections.abc import Sequence
from datetime import date
from typing import TYPE_CHECKING

from msgspec.structs import replace

from garner.errors import ModelError
from garner.index import files
from garner.recall import compounds, coverage, hits, periods, question, ranking, spelling
from garner.recall.corpus import Corpus, Tiers
from garner.recall.results import Filters, Hit, Mode
from garner.rules.constitution import Tier
from garner.rules.folders import parent

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.recall.meaning import Meaning
    from garner.recall.signals import Candidate


class Retrieval:
    """One query over some tiers. It goes by words until `add_meaning` succeeds."""

    def __init__(self, spaces: Sequence[Space], tiers: Tiers, query: str, filters: Filters, today: date) -> None:
        self._spaces = spaces
        self._filters = filters
        self._as_typed = question.analyse(query, spaces[0].policy.language, today)
        self.corpus = Corpus(spaces, tiers, filters)
        self.corpus.require_folder(filters.folder)
        mended = spelling.corrected(self._as_typed, self.corpus)
        self.question = _dated(compounds.widened(mended, self.corpus), self.corpus)
        self.meaning: Meaning | None = None
        self.notice = _unreadable(spaces, tiers)

    @property
    def mode(self) -> Mode:
        return "hybrid" if self.meaning else "keyword"

    def add_meaning(self) -> None:
        from garner.recall.meaning import Meaning

        try:
            self.meaning = Meaning(self.corpus, self.question)
        except ModelError as error:
            self.notice = f"These results are keyword-only. {error} {self.notice or ''}".strip()

    def best(self, limit: int) -> list[tuple[Candidate, Hit]]:
        return hits.read(ranking.rank(self.corpus, self.question, self.meaning, limit)[:limit])

    def matches_in(self, tiers: Tiers) -> int:
        """How many notes match well in other tiers."""
        return coverage.count_matching_notes(self._as_typed, Corpus(self._spaces, tiers, self._filters))


def _dated(asked: question.Question, corpus: Corpus) -> question.Question:
    """In an old journal, "in March" is its own last March."""
    period = asked.period
    if period and period.lacks_year and (newest := corpus.newest_day()) and newest < period.first:
        return replace(asked, period=periods.in_earlier_year(asked.text, newest) or period)
    return asked


def _unreadable(spaces: Sequence[Space], tiers: Tiers) -> str | None:
    """Without this, a note that can't be read would look like one that doesn't exist."""
    count = sum(
        not {Tier.PRIVATE, Tier.PRIVATE_WAITING}.isdisjoint(tiers(space.name))
        or not space.policy.private_folder(parent(path))
        for space in spaces
        for path in files.failures(space.db)
    )
    return f"{count} of the vault's notes or folders couldn't be read; `garner doctor` says why." if count else None
