"""Why a search missed: the first of these causes that fits the labelled text that it didn't return."""

from datetime import date

from bench.quality_sets import Collection, Question
from garner.index import analysis
from garner.recall.question import analyse

TOO_MANY = "More right notes than places"
PERIOD = "Dated outside the period asked for"
OTHER_WORDS = "No telling word in common"
FEW_WORDS = "Under half of the words in common"
OUTRANKED = "Has the words, but is outranked"
CAUSES = [TOO_MANY, PERIOD, OTHER_WORDS, FEW_WORDS, OUTRANKED]

_EVERYWHERE = 0.8  # a word in this share of the notes, such as a speaker's name, tells nothing


class Diagnosis:
    def __init__(self, collection: Collection, language: str) -> None:
        self._notes = collection.notes
        self._language = language
        self._terms: dict[str, set[str]] = {}

    def cause(self, question: Question, missed: set[str], places: int | None) -> str:
        """`places` is how many notes may be returned, if all the right ones are wanted."""
        asked = analyse(question.text, self._language, question.today or date.today())
        if places and len(question.notes) > places:
            return TOO_MANY
        days = [date.fromisoformat(path[:10]) for path in missed if path[:4].isdigit()]
        if (period := asked.period) and any(not period.first <= day <= period.last for day in days):
            return PERIOD
        words = {term.phrase[0] for term in asked.terms if term.is_content and len(term.phrase) == 1}
        telling = {word for word in words if not self._is_everywhere(word)}
        shared = max(len(telling & self._in_evidence(question, path)) for path in missed)
        return OTHER_WORDS if not shared else FEW_WORDS if 2 * shared < len(telling) else OUTRANKED

    def _is_everywhere(self, word: str) -> bool:
        self._terms = self._terms or {path: self._terms_of(text) for path, text in self._notes.items()}
        return sum(word in terms for terms in self._terms.values()) >= _EVERYWHERE * len(self._notes)

    def _in_evidence(self, question: Question, path: str) -> set[str]:
        lines = self._notes[path].split("\n")
        turns = " ".join(lines[line - 1] for note, line in question.turns if note == path)
        return self._terms_of(question.quote or turns or self._notes[path])

    def _terms_of(self, text: str) -> set[str]:
        return set(analysis.terms(text, self._language))
