"""Whether a person's words may leave the machine. When in doubt they may not."""

from datetime import date
from pathlib import PurePosixPath

from garner.errors import InputError
from garner.index.forgotten import Forgotten, spaced
from garner.index.space import Space
from garner.recall.coverage import Coverage
from garner.recall.results import NO_FILTERS
from garner.recall.retrieval import Retrieval
from garner.rules.constitution import Tier
from garner.rules.secrets import REDACTED, redact
from garner.rules.sensitive import classify

_PRIVATE = (Tier.PRIVATE, Tier.PRIVATE_WAITING)
_PASSAGES_READ = 10
_TELLING_SHARE = 0.4  # of a question's words, weighted by their rarity


class Screen:
    """Make one once the space is refreshed."""

    def __init__(self, space: Space) -> None:
        self._space = space
        self._forgotten = Forgotten(space.db)
        rows = space.db.execute("SELECT path, title FROM documents WHERE tier IN (?, ?)", _PRIVATE).fetchall()
        self._has_private = bool(rows)
        self._names = {spaced(name) for path, title in rows for name in (title, PurePosixPath(path).stem)}

    def passes(self, text: str) -> bool:
        # A question names its predicate ("What is Ada's salary?"), so it is read as both.
        if REDACTED in redact(text) or classify(text, text, about_child=False):
            return False
        padded = spaced(text)
        is_ruled_out = self._space.policy.off_limits_in(text) or self._forgotten.shows_in(text)
        return not is_ruled_out and not any(name.strip() and name in padded for name in self._names)

    def passes_question(self, question: str) -> bool:
        return self.passes(question) and not (self._has_private and self._is_about_private_text(question))

    def _is_about_private_text(self, question: str) -> bool:
        try:
            retrieval = Retrieval([self._space], lambda _: _PRIVATE, question, NO_FILTERS, date.today())
        except InputError:
            return True
        coverage = Coverage(retrieval.question, retrieval.corpus)
        texts = (f"{hit.title}\n{hit.heading}\n{hit.text}" for _, hit in retrieval.best(_PASSAGES_READ))
        return any(coverage.share(coverage.found_in(text)) >= _TELLING_SHARE for text in texts)
