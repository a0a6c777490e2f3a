"""How long compiling takes: everything, and after one new fact."""

import os
import random
import shutil
import time
from collections.abc import Callable
from pathlib import Path
from statistics import median

from garner import Brain

SUBJECTS = 5_000
FACTS_EACH = 20
EDITS = 9
SINGLE_VALUED = ("employer", "lives in", "manager", "status")


def run(work: Path) -> str:
    folder = work / "compiling"
    shutil.rmtree(folder, ignore_errors=True)
    os.environ["GARNER_HOME"] = str(folder / "home")
    vault = write_vault(folder / "vault")
    with Brain.init(vault) as brain:
        brain.adopt(".", standing=True)
        brain.sync(keyword=True)
        full = timed(lambda: expect(brain.compile().revisions, SUBJECTS))
        edited = median(after_an_edit(brain, vault, turn) for turn in range(EDITS))
        asserted = median(timed(lambda t=turn: brain.remember(name(t), "hobby", "chess")) for turn in range(EDITS))
    return "\n".join(
        [
            "## Compiling\n",
            f"| {SUBJECTS * FACTS_EACH:,} facts on {SUBJECTS:,} subjects | Time | Of a full compile | Target |",
            "| --- | --- | --- | --- |",
            f"| A full compile, with reading the facts and recording the revisions | {full:.1f} s | | 20 s |",
            f"| One new fact in a note, with its scan | {edited * 1000:.0f} ms | {edited / full:.2%} | 1% |",
            f"| One `remember`, with its scan and writes | {asserted * 1000:.0f} ms | {asserted / full:.2%} | 1% |",
        ]
    )


def name(number: int) -> str:
    return f"Subject {number:04}x"


def write_vault(vault: Path) -> Path:
    """A note for each subject. A fifth of the facts are links to other subjects."""
    vault.mkdir(parents=True)
    pick = random.Random(1)
    for number in range(SUBJECTS):
        lines = [f"{predicate}:: [[{name(pick.randrange(SUBJECTS))}]]" for predicate in SINGLE_VALUED]
        lines += [f"trait{pick.randrange(40)}:: value {pick.randrange(10**6)}" for _ in range(FACTS_EACH - len(lines))]
        (vault / f"{name(number)}.md").write_text("\n".join(lines) + "\n")
    return vault


def after_an_edit(brain: Brain, vault: Path, turn: int) -> float:
    with (vault / f"{name(turn)}.md").open("a") as note:
        note.write("colour:: red\n")
    time.sleep(0.1)  # past the clock tick in which a file is read twice
    return timed(lambda: expect(brain.compile().revisions, 1))


def expect(revisions: int, wanted: int) -> None:
    if revisions != wanted:
        raise RuntimeError(f"Compiling recorded {revisions} revisions where {wanted} were due.")


def timed(work: Callable[[], object]) -> float:
    started = time.perf_counter()
    work()
    return time.perf_counter() - started
