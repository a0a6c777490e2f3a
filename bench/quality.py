"""Scores search and ask on the public question sets, through the calls that users make."""

import os
import shutil
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from statistics import mean
from unittest import mock

from bench import quality_sets
from bench.quality_misses import CAUSES, Diagnosis
from bench.quality_sets import Collection, Question
from garner import Brain
from garner.recall.results import Hit

FIRST_NOTES = 5
FIRST_CHARACTERS = 4000
HITS_ASKED_FOR = 50


@dataclass(frozen=True)
class Score:
    question: Question
    value: float
    cause: str | None = None  # of a miss


Row = tuple[str, str, list[Score]]  # the measure, its target, and a score for each question


def run(data: Path, work: Path) -> str:
    """Two Markdown tables. Vaults and vectors stay under `work`, so a second run is quick."""
    rows = [*_longmemeval(data, work), *_locomo(data, work), *_handbook(data, work), *_german(data, work)]
    lines = ["| Measure | Tuning part | Held out | All | Target |", "|---|--:|--:|--:|--:|"]
    for name, target, scores in rows:
        parts = [[s for s in scores if s.question.held_out == held_out] for held_out in (False, True)]
        cells = (f"{mean(s.value for s in part):.1%} of {len(part)}" for part in (*parts, scores))
        lines.append(f"| {name} | {' | '.join(cells)} | {target} |")
    lines += ["", f"| Questions missed, wholly or in part | {' | '.join(CAUSES)} |", "|---|" + "--:|" * len(CAUSES)]
    for name, _, scores in rows:
        if causes := Counter(score.cause for score in scores if score.cause):
            lines.append(f"| {name} | {' | '.join(str(causes[cause]) for cause in CAUSES)} |")
    return "\n".join(lines)


def _longmemeval(data: Path, work: Path) -> Iterator[Row]:
    scores = []
    for collection in quality_sets.longmemeval(data):
        with adopted(collection, work) as brain:
            diagnosis = Diagnosis(collection, "english")
            scores += [_share_of_notes(q, search(brain, q), diagnosis) for q in collection.questions]
    every = [replace(score, value=score.value == 1) for score in scores]
    yield "LongMemEval-S: every gold conversation among the first 5 notes", "94%", every


def _locomo(data: Path, work: Path) -> Iterator[Row]:
    notes, turns, typos = [], [], []
    for collection in quality_sets.locomo(data):
        with adopted(collection, work) as brain:
            diagnosis = Diagnosis(collection, "english")
            for question in collection.questions:
                hits = search(brain, question)
                notes.append(_share_of_notes(question, hits, diagnosis))
                turns.append(Score(question, turns_found(question, hits)))
                typos.append(Score(question, notes_found(question, search(brain, quality_sets.mistyped(question)))))
    yield "LoCoMo: gold conversations among the first 5 notes", "90%", notes
    yield "The same, with a typo in each question's longest word", "none", typos
    yield "LoCoMo: gold turns within the first 4,000 characters", "87%", turns


def _handbook(data: Path, work: Path) -> Iterator[Row]:
    collection = quality_sets.handbook(data)
    diagnosis = Diagnosis(collection, "english")
    with adopted(collection, work) as brain:
        for kind, target in ("direct", "100%"), ("paraphrase", "70%"):
            scores = [_any_note(q, search(brain, q), diagnosis) for q in collection.questions if q.kind == kind]
            yield f"Real vault: a right note in the first 5, {kind} questions", target, scores
        for kind, when, target in (
            ("direct", "direct questions, citing a right note", "90%"),
            ("absent-near", "the topic is there and the fact is not", "10% at most"),
            ("absent-far", "the topic is absent", "0%"),
        ):
            scores = [Score(q, _answered(brain, q)) for q in collection.questions if q.kind == kind]
            yield f"`ask` says `answered`: {when}", target, scores


def _german(data: Path, work: Path) -> Iterator[Row]:
    collection = quality_sets.german(data)
    diagnosis = Diagnosis(collection, "german")
    with adopted(collection, work) as brain:
        scores = [_any_note(q, search(brain, q, keyword=True), diagnosis) for q in collection.questions]
    yield "German pages, words only: a link's text finds its page in the first 5", "none", scores


def _share_of_notes(question: Question, hits: list[Hit], diagnosis: Diagnosis) -> Score:
    missed = set(question.notes).difference(_first_notes(hits))
    cause = diagnosis.cause(question, missed, FIRST_NOTES) if missed else None
    return Score(question, notes_found(question, hits), cause)


def _any_note(question: Question, hits: list[Hit], diagnosis: Diagnosis) -> Score:
    found = notes_found(question, hits) > 0
    return Score(question, found, None if found else diagnosis.cause(question, set(question.notes), None))


@contextmanager
def adopted(collection: Collection, work: Path) -> Iterator[Brain]:
    """The collection as a wholly adopted vault, with all its vectors."""
    vault = work / collection.name / "vault"
    for path, text in collection.notes.items():
        if not (note := vault / path).exists() or note.read_bytes() != text.encode():
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_bytes(text.encode())
    shutil.rmtree(vault / "_garner", ignore_errors=True)
    with mock.patch.dict(os.environ, GARNER_HOME=str(work / collection.name / "home")), Brain.init(vault) as brain:
        brain.adopt(["."])
        brain.sync(keyword=collection.keyword)
        yield brain


def search(brain: Brain, question: Question, keyword: bool = False) -> list[Hit]:
    result = brain.search(question.text, limit=HITS_ASKED_FOR, keyword=keyword, today=question.today)
    if result.notice:
        raise RuntimeError(result.notice)
    return result.hits


def _first_notes(hits: list[Hit]) -> list[str]:
    return list(dict.fromkeys(hit.path for hit in hits))[:FIRST_NOTES]


def notes_found(question: Question, hits: list[Hit]) -> float:
    return len(question.notes.intersection(_first_notes(hits))) / len(question.notes)


def turns_found(question: Question, hits: list[Hit]) -> float:
    """Only lines that fit wholly within the budget count."""
    read, characters = set(), 0
    for hit in hits:
        for number, line in enumerate(hit.text.splitlines(keepends=True), hit.lines[0]):
            characters += len(line)
            if characters <= FIRST_CHARACTERS:
                read.add((hit.path, number))
    return len(question.turns & read) / len(question.turns)


def _answered(brain: Brain, question: Question) -> bool:
    answer = brain.ask(question.text)
    cites_well = not question.notes or any(hit.path in question.notes for hit in answer.citations)
    return answer.status == "answered" and cites_well
