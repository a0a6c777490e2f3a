"""Choosing the sentences that answer a question. When in doubt, none do."""

import re
from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from garner.index.documents import PASSAGE_BITS, passage_range
from garner.index.passages import HEADING_SEPARATOR
from garner.index.prose import plain
from garner.index.statements import Statement, statements
from garner.index.word_reader import Phrase
from garner.recall import hits, properties
from garner.recall.corpus import STATED_DATES, Corpus
from garner.recall.coverage import Coverage
from garner.recall.expectations import Expectations
from garner.recall.means import Means
from garner.recall.mentions import Mentions
from garner.recall.question import Question
from garner.recall.reasons import Reasons, asks_why
from garner.recall.results import Hit
from garner.recall.signals import Candidate
from garner.recall.subject import Fit, subject_of

_ANSWERS = 0.72  # the share of the question that a statement must hold
_EACH_FURTHER_SENTENCE = 0.05
_IN_ITS_OWN_WORDS = 0.3  # the merit of holding the terms itself, and not through a heading
_NEAR_THE_TOP = 0.6  # far below the best passage, having the words is a coincidence
_FEW_TERMS = 3  # a how or a why with one of so few words changed is another question
_OPENING_PASSAGES = 4
_MOST_QUOTES = 3
_RUNNER_UP = 0.95
_REFERS_BACK = re.compile(r"(?:It|Its|This|That|These|They|Their|He|His|She|Her|Because|Otherwise|Doing|To do)\b")
_LABELLED_LINK = re.compile(r"\[[^\[\]]*\]\([^()]*\)")
_PARAGRAPH = re.compile(r"[^\n]*\S[^\n]*(?:\n[^\n]*\S[^\n]*)*")


class _Quote(Struct, frozen=True):
    source: Hit
    start: int
    end: int
    merit: float
    fit: Fit

    def citations(self) -> Iterator[Hit]:
        """One for each paragraph, because a blank line may stand for text that is withheld."""
        for paragraph in _PARAGRAPH.finditer(self.source.text, self.start, self.end):
            first = self.source.lines[0] + self.source.text.count("\n", 0, paragraph.start())
            yield replace(self.source, text=paragraph[0].rstrip(), lines=(first, first + paragraph[0].count("\n")))


class Quoter:
    def __init__(self, question: Question, corpus: Corpus) -> None:
        self._expectations = Expectations(question)
        self._coverage = Coverage(self._expectations.question, corpus)
        self._subject = subject_of(self._expectations)
        self._mentions = Mentions(self._expectations, self._coverage, wants_description=bool(self._subject))
        kind = Reasons if asks_why(question.text) else Means if self._mentions.asks_how else None
        self._explanation = kind(self._expectations, self._coverage) if kind else None

    def answering(self, found: list[tuple[Candidate, Hit]]) -> list[Hit]:
        """The best quote from each of the passages that answer best."""
        leading = [(candidate, hit) for candidate, hit in found if hit.score >= _NEAR_THE_TOP * found[0][1].score]
        read = [*found, *self._openings(found)] if self._subject else leading
        options = (max(self._quotes(*pair, pair in leading), key=_merit, default=None) for pair in read)
        quotes = sorted(filter(None, options), key=_merit, reverse=True)
        citations: list[Hit] = []
        for quote in quotes[:_MOST_QUOTES]:
            if quote.fit == quotes[0].fit and quote.merit >= _RUNNER_UP * quotes[0].merit:
                citations += [new for new in quote.citations() if not any(_overlap(new, old) for old in citations)]
        return citations

    def _openings(self, found: list[tuple[Candidate, Hit]]) -> list[tuple[Candidate, Hit]]:
        """How the subject's own notes begin. That seldom repeats the name, so it ranks below what does."""
        notes = {
            (candidate.source, candidate.passage >> PASSAGE_BITS): candidate
            for candidate, hit in reversed(found)
            if self._subject and self._subject.is_named_by(hit.title)
        }
        openings = [
            replace(candidate, passage=passage_range(note)[0] + number)
            for (_, note), candidate in notes.items()
            for number in range(_OPENING_PASSAGES)
        ]
        return hits.read(openings)

    def _quotes(self, candidate: Candidate, passage: Hit, is_leading: bool) -> Iterator[_Quote]:
        coverage = self._coverage
        hit, start = hits.with_neighbours(candidate, passage)
        context = coverage.found_in(f"{candidate.note.names}\n{self._headings(hit)}")
        if candidate.signals.period == 1 and hit.date_from in STATED_DATES:
            context.update(term.phrase for term in coverage.terms if term.dated)
        if coverage.share(context | coverage.found_in(hit.text)) < _ANSWERS:
            return
        for statement in statements(hit.text):
            if not start <= statement.start < start + len(passage.text) or self._is_padded(statement):
                continue
            if properties.is_mute(hit.text[statement.start : statement.entry_end]) or _is_under_mute(statement):
                continue
            words = hit.text[statement.start : statement.end]
            # A link that is labelled with the task leads to the instructions, and isn't them.
            own = coverage.found_in(_visible(_LABELLED_LINK.sub("", words) if self._mentions.asks_how else words))
            # The names in sample code are arbitrary, so a line of it must hold the question by itself.
            held = own if statement.is_code else context | own | coverage.found_in(plain(statement.lead_in))
            share = coverage.share(held) - _EACH_FURTHER_SENTENCE * (len(statement.sentences) - 1)
            if share >= _ANSWERS and coverage.has_exact_terms(held) and self._says_what_is_asked(held, context):
                # A passage that answers by its heading alone is quoted to its end.
                is_whole = own or properties.is_description(statement.sentences[0])
                least = statement.end if is_whole else max(statement.end, start + len(passage.text))
                end = self._end_of_answer(hit, statement, least)
                if end and (fit := self._fit(hit, statement, end, is_leading)) is not None:
                    merit = share + _IN_ITS_OWN_WORDS * coverage.share(own) + candidate.score
                    yield _Quote(hit, statement.start, end, merit, fit)

    def _headings(self, hit: Hit) -> str:
        """Those that a statement is read under. An order in "Installation > Moving house" is not how to install."""
        nearest = plain(hit.heading.rpartition(HEADING_SEPARATOR)[2])
        return "" if self._mentions.asks_how and not self._coverage.found_in(nearest) else plain(hit.heading)

    def _fit(self, hit: Hit, statement: Statement, end: int, is_leading: bool) -> Fit | None:
        """How well it describes the question's subject, or None if it is no answer."""
        subject = self._subject
        if subject and not statement.is_code and (fit := subject.fit(hit, statement.start, end)):
            return fit
        if not is_leading or (subject and subject.is_strict):
            return None
        return None if self._mentions.is_mere(hit, hit.text[statement.start : end], statement.is_code) else Fit.NONE

    def _says_what_is_asked(self, held: set[Phrase], context: set[Phrase]) -> bool:
        """A name alone is no answer. In "Who works at Acme?" the light verb is all else that there is to match."""
        verb = self._expectations.verb
        subject = [term for term in self._coverage.terms if term.is_content]
        if self._explanation and len(subject) <= _FEW_TERMS:
            return all(term.phrase in held for term in subject)
        is_a_name = len(subject) == 1 or all(term.exact or term.phrase in context for term in subject)
        return not verb or not is_a_name or verb.phrase in held

    def _is_padded(self, statement: Statement) -> bool:
        """Whether it starts or ends with a sentence about something else, which might pass for the answer."""
        sentences = [plain(sentence) for sentence in statement.sentences]
        on_topic = [bool(self._coverage.found_in(sentence)) for sentence in sentences]
        if len(sentences) == 1 or (on_topic[0] and (on_topic[-1] or _REFERS_BACK.match(sentences[-1]))):
            return False
        # "Work expands. That's Parkinson's law." needs its first sentence, as the second only names it.
        return not on_topic[-1] or self._expectations.says_more(sentences[-1])

    def _end_of_answer(self, hit: Hit, statement: Statement, least: int) -> int | None:
        """A statement that only asks, names or introduces is quoted with what follows it."""
        said = plain(hit.text[statement.start : least])
        is_description, is_sentence = properties.is_description(said), said.endswith((".", "!", "。"))
        if is_description or is_sentence:
            point = said.partition(" ")[2] if is_description else said
            if self._expectations.are_met(point) and self._explains(hit, statement, least):
                return least
        if is_sentence and self._expectations.says_more(said):
            return None  # it makes its own point, and that isn't the answer
        end = max(least, statement.entry_end)
        if end == least and said.endswith(("?", "？")):
            return None
        is_met = self._expectations.are_met(_visible(hit.text[statement.start : end]))
        return end if is_met and self._explains(hit, statement, end) else None

    def _explains(self, hit: Hit, statement: Statement, end: int) -> bool:
        """Whether it has the reason or the means, if one is asked for."""
        if not self._explanation:
            return True
        heading = hit.heading.rpartition(HEADING_SEPARATOR)[2]
        if heading in ("", hit.title):  # a title speaks only for how its note opens
            heading = hit.title if properties.are_all(hit.text[: statement.start]) else ""
        label = plain(f"{heading}\n{statement.lead_in}")
        quote = hit.text[statement.start : end]
        return self._explanation.are_in(f"```\n{quote}" if statement.is_code else quote, label)


def _is_under_mute(statement: Statement) -> bool:
    """An item of a property's list."""
    return bool(statement.lead_in) and properties.is_mute(f"{statement.lead_in}\n{''.join(statement.sentences)}")


def _visible(markdown: str) -> str:
    """A bare address is part of what a sentence says; a link's is not."""
    return " ".join([plain(markdown), *re.findall(r"(?<!\]\()https?://\S+", markdown)])


def _merit(quote: _Quote) -> tuple[Fit, float]:
    return quote.fit, quote.merit


def _overlap(one: Hit, other: Hit) -> bool:
    same_note = (one.space, one.path) == (other.space, other.path)
    return same_note and (one.text in other.text or other.text in one.text)
