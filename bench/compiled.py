"""Scores `ask` on questions that need several sources: compiled first, and from passages alone.

The bar: compiled first is right on 90% of the questions, and at least 50 points above passages alone.
Right means `answered`, with every expected value and no known wrong one; or, where the sources don't say, not
`answered`.

python -m bench.compiled --data DIR [--work DIR] [--misses]
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from statistics import mean
from unittest import mock

from bench.compiled_worlds import WORLDS
from garner import Brain
from garner.recall.results import Answer

QUESTIONS = Path(__file__).with_name("compiled_questions.toml")
BAR = 0.9
LEAD = 0.5
JUDGED = ("household", "dossiers")  # their questions were set before the answering code was written

Scores = list[tuple[bool, bool]]  # for each question: compiled first, passages alone


def run(data: Path, work: Path, misses: bool = False) -> str:
    """A Markdown table."""
    worlds = tomllib.loads(QUESTIONS.read_text("utf-8"))
    rows = {name: list(_scores(name, world, data, work / "compiled", misses)) for name, world in worlds.items()}
    rows[" and ".join(JUDGED)] = judged = [score for name in JUDGED for score in rows[name]]
    compiled, passages = _shares(judged)
    verdict = "met" if compiled >= BAR and compiled - passages >= LEAD else "NOT met"
    lines = ["| World | Questions | Compiled first | Passages alone |", "|---|--:|--:|--:|"]
    lines += ["| {} | {} | {:.1%} | {:.1%} |".format(name, len(row), *_shares(row)) for name, row in rows.items()]
    return "\n".join([*lines, "", f"The bar of {BAR:.0%}, and {LEAD * 100:.0f} points above passages, is {verdict}."])


def is_right(question: dict, answer: Answer) -> bool:
    if "has" not in question:
        return answer.status != "answered"
    text = answer.answer.casefold()
    complete = all(any(way in text for way in value.casefold().split("|")) for value in question["has"])
    wrong = any(value.casefold() in text for value in question.get("not", []))
    return answer.status == "answered" and complete and not wrong


def _shares(scores: Scores) -> tuple[float, float]:
    return mean(compiled for compiled, _ in scores), mean(passages for _, passages in scores)


def _scores(name: str, world: dict, data: Path, work: Path, misses: bool) -> Iterator[tuple[bool, bool]]:
    with _built(name, world, data, work / name) as brain:
        for question in world["questions"]:
            days = {"as_of": question["as_of"]} if "as_of" in question else {"today": world["today"]}
            compiled, passages = (brain.ask(question["ask"], passages_only=only, **days) for only in (False, True))
            if misses and not is_right(question, compiled):
                print(f"{question}\n  {compiled.status}: {compiled.answer}\n", file=sys.stderr)
            yield is_right(question, compiled), is_right(question, passages)


@contextmanager
def _built(name: str, world: dict, data: Path, work: Path) -> Iterator[Brain]:
    """The world, set up from nothing by the commands that its owner would type."""
    shutil.rmtree(work, ignore_errors=True)
    vault, imports = work / "vault", work / "imports"
    WORLDS[name](data, vault, imports)
    steps = [["init"], ["adopt", "."], ["ingest", str(imports), "--trust"]]
    with mock.patch.dict(os.environ, GARNER_HOME=str(work / "home"), GARNER_VAULT=str(vault)):
        for step in [*steps, *(["remember", *fact] for fact in world["remember"]), ["sync"]]:
            command = [sys.executable, "-m", "garner", *step]
            subprocess.run(command, cwd=vault, stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
        with Brain.open(vault) as brain:
            yield brain


def main() -> None:
    parser = argparse.ArgumentParser(description="Score ask on questions that need several sources.")
    parser.add_argument("--data", type=Path, required=True, help="the folder with the archives")
    parser.add_argument("--work", type=Path, default=Path(tempfile.gettempdir()) / "garner-quality")
    parser.add_argument("--misses", action="store_true", help="print each wrong answer")
    arguments = parser.parse_args()
    print(run(arguments.data, arguments.work, arguments.misses))


if __name__ == "__main__":
    main()
