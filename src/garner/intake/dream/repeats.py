"""Findings that would ask again: what an earlier card quoted, or the vetted notes already say."""

from collections.abc import Iterator
from functools import cached_property

from garner.index import log
from garner.index.forgotten import spaced, words_of
from garner.intake.dream import records
from garner.intake.dream.checking import Checked
from garner.intake.dream.finding import Finding, Outline
from garner.intake.dream.known import is_known
from garner.intake.dream.records import Draft
from garner.intake.dream.sources import Source, sitting_of
from garner.knowledge import sentences
from garner.knowledge.fact import Proposal
from garner.knowledge.library import Library
from garner.recall.compiled.words import is_stop_word, stem
from garner.review import cards


class Repeats:
    def __init__(self, library: Library) -> None:
        self._library = library

    def is_repeat(self, source: Source, checked: Checked) -> bool:
        """An agent's words are an echo if half are known. A person's are news if any sentence is."""
        quote, by_agent = checked.finding.quote, checked.part.voice == "agent"
        padded = spaced(quote)
        if checked.finding.kind != "fact" and any(padded in old or old in padded for old in self._asked):
            return True
        if isinstance(checked.finding, Outline) and self._is_outlined(source, checked.finding):
            return True
        said = [sentence.text for sentence in sentences.split(quote, 1)] or [quote]
        known = sum(len(text) for text in said if is_known(self._library, text, source.path, by_agent))
        return known >= sum(map(len, said)) * (0.5 if by_agent else 1)

    def note_quote(self, quote: str) -> None:
        self._asked.append(spaced(quote))

    def note_draft(self, source: Source, finding: Finding) -> None:
        if isinstance(finding, Outline):
            self._requests.append(_telling(finding.request))
            self._sittings.add((source.series, source.day))
        self.note_quote(finding.quote)

    def _is_outlined(self, source: Source, outline: Outline) -> bool:
        """A conversation gives one a day, however many passes read it. A request that is made again gives none."""
        words = _telling(outline.request)
        return (source.series, source.day) in self._sittings or any(words <= old for old in self._requests)

    @cached_property
    def _asked(self) -> list[str]:
        """The quotes of every earlier card, whatever became of it."""
        return [spaced(quote) for quote in self._earlier_quotes()]

    @cached_property
    def _outlines(self) -> list[Draft]:
        return [draft for _, draft in records.drafts(self._library.space.db) if len(draft.quotes) > 1]

    @cached_property
    def _requests(self) -> list[set[str]]:
        return [_telling(draft.quotes[0]) for draft in self._outlines]

    @cached_property
    def _sittings(self) -> set[tuple[str, str] | None]:
        return {sitting_of(self._library.space, draft.source) for draft in self._outlines}

    @cached_property
    def decided(self) -> set[str]:
        return {decision.card for _, decision in cards.decisions(self._library.space.db)}

    def _earlier_quotes(self) -> Iterator[str]:
        db = self._library.space.db
        yield from (draft.quotes[-1] for _, draft in records.drafts(db))
        yield from (proposal.quote for _, proposal in log.decoded(db, Proposal))


def _telling(text: str) -> set[str]:
    return {stem(word) for word in words_of(text) if not is_stop_word(word) and word != "please"}
