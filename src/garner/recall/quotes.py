"""Choosing the sentences that answer a question. When in doubt, none do."""

from collections.abc import Iterator

from msgspec import Struct
from msgspec.structs import replace

from garner.index.prose import plain
from garner.recall import expectations
from garner.recall.coverage import Coverage
from garner.recall.question import Question
from garner.recall.results import Hit
from garner.recall.signals import Candidate
from garner.recall.statements import Statement, statements

_ANSWERS = 0.75  # the share of the question that a statement must hold
_EACH_FURTHER_SENTENCE = 0.04
_MOST_QUOTES = 3
_RUNNER_UP = 0.85


class _Quote(Struct, frozen=True):
    hit: Hit
    merit: float


def answering(question: Question, coverage: Coverage, found: list[tuple[Candidate, Hit]]) -> list[Hit]:
    """The best quote of each passage that answers, the best first."""
    quotes = [
        max(options, key=lambda quote: quote.merit)
        for candidate, hit in found
        if (options := list(_quotes(question, coverage, candidate, hit)))
    ]
    quotes.sort(key=lambda quote: -quote.merit)
    return [quote.hit for quote in quotes[:_MOST_QUOTES] if quote.merit >= _RUNNER_UP * quotes[0].merit]


def _quotes(question: Question, coverage: Coverage, candidate: Candidate, hit: Hit) -> Iterator[_Quote]:
    context = coverage.found_in(f"{hit.path.removesuffix('.md')}\n{hit.title}\n{plain(hit.heading)}")
    if candidate.signals.period == 1:
        context.update(term.phrase for term in coverage.terms if term.dated)
    if coverage.share(context | coverage.found_in(hit.text)) < _ANSWERS:
        return
    for statement in statements(hit.text):
        own = coverage.found_in(plain(hit.text[statement.start : statement.end]))
        held = context | own | coverage.found_in(plain(statement.lead_in))
        share = coverage.share(held) - _EACH_FURTHER_SENTENCE * (statement.sentences - 1)
        if share < _ANSWERS or not coverage.has_exact_terms(held):
            continue
        quoted = _excerpt(hit, statement, whole=held == context)
        if expectations.are_met(question, plain(quoted.text)):
            yield _Quote(quoted, share + 0.1 * coverage.share(own) + candidate.score)


def _excerpt(hit: Hit, statement: Statement, whole: bool) -> Hit:
    if whole:
        return hit
    start, end = statement.start, statement.end
    if expectations.leads_on(plain(hit.text[start:end])):
        end = statement.entry_end
    text = hit.text[start:end].rstrip()
    first = hit.lines[0] + hit.text.count("\n", 0, start)
    return replace(hit, text=text, lines=(first, first + text.count("\n")))
