"""The order of the walk: first, whatever would have answered a question that was really asked."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec.structs import replace

from garner.errors import InputError
from garner.index.space import Space
from garner.recall import asked
from garner.recall.coverage import Coverage
from garner.recall.results import NO_FILTERS, Hit
from garner.recall.retrieval import Retrieval
from garner.rules.constitution import Actor
from garner.upkeep.harvest.model import Item, ItemKind, Question

_MOST_QUESTIONS = 100
_PASSAGES_READ = 20
_NOTES_A_QUESTION = 3
_ANSWERING_SHARE = 0.6


def in_order(space: Space, actor: Actor, items: Sequence[Item]) -> list[Item]:
    """Questions are put again, so a note that was written after the question counts too."""
    paths = {item.path for item in items}
    questions: defaultdict[str, list[Question]] = defaultdict(list)
    for latest, times in _open_questions(space) if items else ():
        first_hits = {hit.path: hit for hit in reversed(list(_matches(space, actor, latest.question)))}
        best = sorted((hit for hit in first_hits.values() if hit.path in paths), key=lambda hit: -hit.score)
        for hit in best[:_NOTES_A_QUESTION]:
            by = latest.name or latest.actor
            questions[hit.path].append(Question(latest.question, times, _failed(latest), latest.at, by, hit.lines[0]))
    return sorted((replace(item, questions=questions[item.path]) for item in items), key=_rank)


def _rank(item: Item) -> tuple[int, int, int, str, str]:
    missed = sum(question.times for question in item.questions if question.unanswered)
    name = item.date if item.kind is ItemKind.IMPORT else item.path.casefold()
    return -missed, -len(item.questions), list(ItemKind).index(item.kind), item.folder.casefold(), name


def _failed(question: asked.Asked) -> bool:
    return question.status in ("none", "related")


def _open_questions(space: Space) -> list[tuple[asked.Asked, int]]:
    """Each by its latest asking, with how often it was asked. Those that failed come first."""
    latest: dict[str, asked.Asked] = {}
    times = Counter[str]()
    for one in asked.questions(space):
        if one.kind != "unvetted" and one.question not in (asked.FORGOTTEN, asked.OFF_LIMITS):
            key = " ".join(one.question.casefold().split()).rstrip("?")
            latest.setdefault(key, one)
            times[key] += 1
    # A search by meaning always finds something, so only the unvetted matches tell that it missed.
    still = [key for key, one in latest.items() if _failed(one) or (one.kind == "search" and one.unvetted_matches)]
    still.sort(key=lambda key: not _failed(latest[key]))
    return [(latest[key], times[key]) for key in still[:_MOST_QUESTIONS]]


def _matches(space: Space, actor: Actor, question: str) -> Iterator[Hit]:
    try:
        retrieval = Retrieval([space], actor.waiting_in, question, NO_FILTERS, date.today())
    except InputError:
        return
    coverage = Coverage(retrieval.question, retrieval.corpus)
    for _, hit in retrieval.best(_PASSAGES_READ):
        if coverage.share(coverage.found_in(f"{hit.title}\n{hit.heading}\n{hit.text}")) >= _ANSWERING_SHARE:
            yield hit
