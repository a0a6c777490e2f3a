"""The pages that one request may open, across its spaces, and which of their evidence it may cite."""

import re
from collections.abc import Sequence
from datetime import date
from functools import partial
from typing import TYPE_CHECKING

from garner.index.database import column
from garner.knowledge.fact import Origin
from garner.knowledge.findings import HOUSEHOLD, TEAM
from garner.knowledge.library import Library
from garner.knowledge.names import note_in, note_key
from garner.knowledge.tables import decode_fact
from garner.recall.compiled import naming
from garner.recall.compiled.inquiry import Inquiry, Word
from garner.recall.compiled.naming import Named
from garner.recall.compiled.topic import Reach, Topic
from garner.rules.constitution import Actor
from garner.rules.receipt import Hit

if TYPE_CHECKING:
    from garner.index.space import Space
    from garner.recall.corpus import Corpus

_NAMES = "SELECT key FROM names WHERE private <= ?1 UNION SELECT subject FROM facts WHERE private <= ?1"
_VALUES = "SELECT DISTINCT object AS key FROM facts WHERE private <= ?1 AND object IS NOT NULL"
_GROUPS = "SELECT target FROM names WHERE private <= ? AND kind IN (?, ?)"
_FIELD = re.compile(r"[\w -]+::? ")
_SPEAKER = re.compile(r"\b(?:(?P<we>our|we)|my|I)\b", re.IGNORECASE)


class Shelf:
    def __init__(self, spaces: Sequence[Space], actor: Actor, corpus: Corpus, day: date, as_of: date | None) -> None:
        self._reaches = [
            Reach(Library(space, actor.within(space.name), day), _passing(corpus, space), as_of) for space in spaces
        ]
        self._named: dict[str, list[list[Named]]] = {}

    def named_in(self, inquiry: Inquiry) -> list[list[Named]]:
        """The groups of pages that the question may be about. Last come names that are only some claim's value."""
        if inquiry.text not in self._named:
            self._named[inquiry.text] = self._groups(inquiry)
        return self._named[inquiry.text]

    def _groups(self, inquiry: Inquiry) -> list[list[Named]]:
        groups = naming.grouped(self._matches(inquiry, _NAMES))
        taken = {one.topic for group in groups for one in group}
        values = [one for one in self._matches(inquiry, _VALUES) if one.is_whole and one.topic not in taken]
        return naming.bounded(groups + naming.grouped(values) + self._speakers(inquiry))

    def about_note(self, space: str, path: str) -> list[Topic]:
        return [reach.topic(note_key(path)) for reach in self._reaches if reach.library.space.name == space]

    def is_structured(self, quote: Hit) -> bool:
        """Whether it is an import's field or a property that links. Their words don't show what is said of whom."""
        db = next(reach.library.space.db for reach in self._reaches if reach.library.space.name == quote.space)
        facts = map(decode_fact, column(db, "SELECT body FROM facts WHERE source = ?", quote.path))
        is_field = bool(_FIELD.match(quote.text))
        for fact in facts:
            is_import, is_quoted = fact.origin is Origin.IMPORT, quote.lines[0] <= fact.stated.line <= quote.lines[1]
            if (is_import and (is_field or is_quoted)) or (is_field and is_quoted and fact.stated.link):
                return True
        return False

    def _speakers(self, inquiry: Inquiry) -> list[list[Named]]:
        """A space's only household or team is "we", and "I" is the subject called "me"."""
        if not (found := _SPEAKER.search(inquiry.text)):
            return []
        word, group = Word(found[0], found.start()), []
        for reach in self._reaches:
            db, sees_private = reach.library.space.db, reach.library.actor.sees_private
            ours = {reach.topic(key) for key in column(db, _GROUPS, sees_private, HOUSEHOLD, TEAM)}
            topics = ours if found["we"] else set(filter(None, map(reach.find, ("me", "I"))))
            group += [Named(topic, (word,), True) for topic in topics if len(topics) == 1]
        return [group]

    def _matches(self, inquiry: Inquiry, query: str) -> list[Named]:
        matcher, found = naming.Matcher(inquiry), []
        for reach in self._reaches:
            space, sees_private = reach.library.space, reach.library.actor.sees_private
            every = space.remembered(f"{query} {sees_private}", partial(_spaced_names, space, query, sees_private))
            # Most names share no letters with a question, and stemming them all would be slow.
            keys = sorted({name[1:] for start in matcher.openings for name in every if start in name})
            runs = [(key, *run) for key in keys for run in matcher.runs(key)]
            found += [Named(reach.topic(key), words, is_whole) for key, words, is_whole in runs]
        return found


def _spaced_names(space: Space, query: str, sees_private: bool) -> list[str]:
    """Each after a space, as its other words are."""
    return [f" {key}" for key in column(space.db, query, sees_private) if not note_in(key) and "@" not in key]


def _passing(corpus: Corpus, space: Space) -> set[str] | None:
    """The paths that pass the filters, or None if there are no filters."""
    sources = [source for source in corpus.sources if source.space is space]
    if any(source.allowed is None for source in sources):
        return None
    return {note.path for source in sources for note in source.outlines(source.allowed or ()).values()}
