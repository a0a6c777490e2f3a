"""Scores search and ask on the public question sets, through the calls that users make."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest import mock

from bench import quality_sets
from bench.quality_sets import Collection, Question
from garner import Brain
from garner.recall.results import Hit

FIRST_NOTES = 5
FIRST_CHARACTERS = 4000
HITS_ASKED_FOR = 50

Row = tuple[str, str, list[float]]  # the measure, its target, and a score for each question


def run(data: Path, work: Path) -> str:
    """A Markdown table. Vaults and vectors stay under `work`, so a second run is quick."""
    rows = [*_longmemeval(data, work), *_locomo(data, work), *_handbook(data, work)]
    lines = [f"| {name} | {len(scores)} | {mean(scores):.1%} | {target} |" for name, target, scores in rows]
    return "\n".join(["| Measure | Questions | Garner | Target |", "|---|--:|--:|--:|", *lines])


def _longmemeval(data: Path, work: Path) -> Iterator[Row]:
    scores = []
    for collection in quality_sets.longmemeval(data):
        with adopted(collection, work) as brain:
            scores += [float(notes_found(q, search(brain, q)) == 1) for q in collection.questions]
    yield "LongMemEval-S: every gold conversation among the first 5 notes", "94%", scores


def _locomo(data: Path, work: Path) -> Iterator[Row]:
    results = []
    for collection in quality_sets.locomo(data):
        with adopted(collection, work) as brain:
            results += [(question, search(brain, question)) for question in collection.questions]
    yield "LoCoMo: gold conversations among the first 5 notes", "90%", [notes_found(*r) for r in results]
    yield "LoCoMo: gold turns within the first 4,000 characters", "87%", [turns_found(*r) for r in results]


def _handbook(data: Path, work: Path) -> Iterator[Row]:
    collection = quality_sets.handbook(data)
    with adopted(collection, work) as brain:
        for kind, target in ("direct", "100%"), ("paraphrase", "70%"):
            scores = [float(notes_found(q, search(brain, q)) > 0) for q in collection.questions if q.kind == kind]
            yield f"Real vault: a right note in the first 5, {kind} questions", target, scores
        for kind, when, target in (
            ("direct", "direct questions, citing a right note", "90%"),
            ("absent-near", "the topic is there and the fact is not", "10% at most"),
            ("absent-far", "the topic is absent", "0%"),
        ):
            scores = [float(_answered(brain, q)) for q in collection.questions if q.kind == kind]
            yield f"`ask` says `answered`: {when}", target, scores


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
        brain.sync()
        yield brain


def search(brain: Brain, question: Question) -> list[Hit]:
    result = brain.search(question.text, limit=HITS_ASKED_FOR, today=question.today)
    if result.notice:
        raise RuntimeError(result.notice)
    return result.hits


def notes_found(question: Question, hits: list[Hit]) -> float:
    first = list(dict.fromkeys(hit.path for hit in hits))[:FIRST_NOTES]
    return len(question.notes.intersection(first)) / len(question.notes)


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
