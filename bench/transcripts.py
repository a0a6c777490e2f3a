"""How fast transcripts are read, beside only decoding their JSON, and whether memory stays flat."""

import json
import os
import shutil
import time
import tracemalloc
from collections import deque
from collections.abc import Callable
from datetime import UTC, datetime
from fnmatch import fnmatch
from functools import partial
from pathlib import Path

import msgspec

from bench.quality_sets import members
from garner import Brain
from garner.intake.transcripts.adapters import claude_code
from garner.intake.transcripts.talks import talks

REAL_LOGS = "transcripts/claude-code-log/real_projects"
COPIES = 40
RUNS = 3


def run(data: Path, work: Path) -> str:
    folder = work / "transcripts"
    shutil.rmtree(folder, ignore_errors=True)
    (folder / "vault").mkdir(parents=True)
    os.environ["GARNER_HOME"] = str(folder / "home")
    log, longer = (lengthened(data, folder / f"{copies}.jsonl", copies) for copies in (COPIES, COPIES * 4))
    size = log.stat().st_size / 1e6
    seconds = {
        "Only decoding, with `json`": best(partial(decode, log, json.loads)),
        "Only decoding, with `msgspec`": best(partial(decode, log, msgspec.json.decode)),
        "Reading: typed turns, redaction, tags and usage": best(partial(read, log)),
    }
    with Brain.init(folder / "vault") as brain:
        seconds["Staging, with writing the records"] = timed(partial(brain.stage, log))
    plain, fastest, *_ = seconds.values()
    rows = [f"| {what} | {size / s:.0f} MB/s | {plain / s:.0%} | {fastest / s:.0%} |" for what, s in seconds.items()]
    return "\n".join(
        [
            "## Reading transcripts\n",
            f"| {size:.0f} MB of real Claude Code logs, repeated | Speed | Of `json` | Of `msgspec` |",
            "| --- | --- | --- | --- |",
            *rows,
            f"\nThe target for reading is 25%. It allocates at most {peak(log):.0f} MB, "
            f"and {peak(longer):.0f} MB for a log four times as long.",
        ]
    )


def lengthened(data: Path, log: Path, copies: int) -> Path:
    """One session. Each copy has years and message ids of its own, so that none is passed over as known."""
    real = b"".join(real_logs(data))
    with log.open("wb") as file:
        for copy in range(copies):
            dated = real.replace(b'"timestamp":"202', b'"timestamp":"%d' % (202 + copy))
            file.write(dated.replace(b'"id":"msg_', b'"id":"msg_%d' % copy))
    return log


def real_logs(data: Path) -> list[bytes]:
    """Whole sessions, without those of their subagents."""
    logs = sorted(members(data / "transcripts.tar.xz", REAL_LOGS, ".jsonl"))
    return [log for name, log in logs if fnmatch(name, f"{REAL_LOGS}/*/[0-9a-f]{'?' * 35}.jsonl")]


def decode(log: Path, loads: Callable[[bytes], object]) -> None:
    with log.open("rb", buffering=256 * 1024) as file:
        deque(map(loads, file), maxlen=0)


def read(log: Path) -> None:
    deque(talks(claude_code.read(log), datetime.now(UTC)), maxlen=0)


def peak(log: Path) -> float:
    tracemalloc.start()
    read(log)
    _, most = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return most / 1e6


def best(work: Callable[[], object]) -> float:
    return min(timed(work) for _ in range(RUNS))


def timed(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start
