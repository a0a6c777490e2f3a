"""Kill writers at random points, and see that nothing acknowledged is lost, half done or wrongly cited."""

import os
import random
import shutil
import signal
import subprocess
import sys
import time
from collections import Counter, defaultdict
from pathlib import Path

from bench.crashes_writes import SCRIBBLE, WRITES, Write, cited
from garner import Brain

KILLS = 480
OUTCOMES = ("Left no trace", "Landed whole", "Acknowledged, then killed")
_CHECKOUT = Path(__file__).resolve().parent.parent
_WRITES_A_VAULT = 50


class CrashError(RuntimeError):
    """A promise was broken."""


def run(work: Path, kills: int = KILLS, seed: int = 1, keyword: bool = False) -> str:
    """`kills` counts the writers that die before they acknowledge. The others are killed just after."""
    pick, counts, spans = random.Random(seed), defaultdict(Counter), {}
    left = [WRITES[number % len(WRITES)] for number in range(kills)]
    while left:
        pick.shuffle(left)
        trial = Trial(work / "crashes", keyword)
        while left and len(trial.settled) < _WRITES_A_VAULT:
            # Two in a row, so that the second may be killed while it clears up after the first.
            writes = [trial.prepare(left.pop()) for _ in left[:2]]
            acknowledged = [trial.kill(write, pick, spans) for write in writes]
            for write, outcome in zip(writes, trial.settle(writes, acknowledged), strict=True):
                counts[write.name][outcome] += 1
                if outcome == OUTCOMES[2]:
                    left.insert(0, type(write))
        trial.check_all()
    rows = {**dict(sorted(counts.items())), "All": sum(counts.values(), Counter())}
    return "\n".join(
        [
            "## Crashes\n",
            f"| Writer killed (seed {seed}) | {' | '.join(OUTCOMES)} |",
            "| --- | --- | --- | --- |",
            *(f"| {name} | {' | '.join(str(row[outcome]) for outcome in OUTCOMES)} |" for name, row in rows.items()),
            "\nThe run stops at the first write that is lost or half done, and at any unvetted text that is cited.",
        ]
    )


class Trial:
    def __init__(self, folder: Path, keyword: bool) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.vault, self.keyword = folder / "vault", keyword
        self.vault.mkdir(parents=True)
        os.environ["GARNER_HOME"] = str(folder / "home")
        self.settled: list[Write] = []
        self._prepared = 0
        Brain.init(self.vault).close()

    def prepare(self, kind: type[Write]) -> Write:
        self._prepared += 1
        write = kind(self.vault, self._prepared, self.keyword)
        with Brain.open(self.vault) as brain:
            write.prepare(brain)
        return write

    def kill(self, write: Write, pick: random.Random, spans: dict[str, tuple[int, float]]) -> bool:
        """At a step on the disk or after a delay, within the span of the last such write that finished."""
        steps, seconds = spans.get(write.name, (0, 0.0))
        is_timed = steps and pick.random() < 0.4
        step = pick.randint(1, steps) if steps and not is_timed else 0
        arguments = map(str, (write.name, self.vault, write.number, int(self.keyword), step))
        command = [sys.executable, "-m", "bench.crashes_victim", *arguments]
        with subprocess.Popen(command, cwd=_CHECKOUT, stdout=subprocess.PIPE, text=True) as victim:
            victim.stdout.readline()
            if is_timed:
                time.sleep(pick.uniform(0, seconds))
                victim.kill()
            said = victim.stdout.read().split()
        if victim.returncode != -signal.SIGKILL:
            raise CrashError(f"{write} failed by itself in {self.vault}.")
        if said:
            spans[write.name] = int(said[0]), float(said[1])
        return bool(said)

    def settle(self, writes: list[Write], acknowledged: list[bool]) -> list[str]:
        """A write that didn't land is made again, so the kill must have left nothing in its way."""
        with Brain.open(self.vault) as brain:
            landed = [self._has_landed(brain, write) for write in writes]
            for write, whole, told in zip(writes, landed, acknowledged, strict=True):
                if told and not whole:
                    raise CrashError(f"{write} was acknowledged and is lost from {self.vault}.")
                if not whole:
                    write.act(brain)
        self.settled += writes
        if drafts := [file for file in self.vault.rglob(".garner-*") if "_garner" not in file.parts]:
            raise CrashError(f"{drafts[0]} was left among the notes.")
        return [OUTCOMES[whole + told] for whole, told in zip(landed, acknowledged, strict=True)]

    def check_all(self) -> None:
        """Here, and on a machine that has only the vault."""
        for home in ("home", "other home"):
            os.environ["GARNER_HOME"] = str(self.vault.parent / home)
            with Brain.open(self.vault) as brain:
                for write in self.settled:
                    if not self._has_landed(brain, write):
                        raise CrashError(f"{write} is missing from {self.vault} seen from the {home}.")
                for check in brain.doctor().checks:
                    is_fault = check.status in ("warning", "error") and check.name != "vectors"
                    if is_fault or "damaged" in check.message or "no event" in check.message:
                        raise CrashError(f"{self.vault}: {check.message}")

    def _has_landed(self, brain: Brain, write: Write) -> bool:
        if leaked := cited(brain, SCRIBBLE):
            raise CrashError(f"Unvetted text is cited from {leaked} in {self.vault}.")
        if not write.keeps_what_was_there(brain):
            raise CrashError(f"{write} cost what was there before it, in {self.vault}.")
        if len(set(effects := write.effects(brain))) > 1:
            raise CrashError(f"{write} is half done in {self.vault}: {effects}.")
        return effects[0]
