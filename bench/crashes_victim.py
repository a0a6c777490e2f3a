"""Makes one write for `crashes`, and dies at the given step on the disk, or else once it has acknowledged."""

import os
import signal
import sys
import time
from pathlib import Path

from bench.crashes_writes import WRITES
from garner import Brain, forks

_CHANGES = ("os.rename", "os.remove", "os.truncate")


def main(name: str, vault: str, number: str, keyword: str, fatal_step: str) -> None:
    kind = next(kind for kind in WRITES if kind.name == name)
    write, steps, process, fsync = kind(Path(vault), int(number), keyword == "1"), 0, os.getpid(), os.fsync

    def step() -> None:
        nonlocal steps
        steps += 1
        if steps == int(fatal_step):
            os.kill(process, signal.SIGKILL)

    def on_event(event: str, arguments: tuple) -> None:
        if event in _CHANGES or (event == "open" and arguments[2] & (os.O_WRONLY | os.O_RDWR)):
            step()

    if name in ("adopt", "sync"):
        forks.allow()  # as the command does
    os.fsync = lambda descriptor: (step(), fsync(descriptor))[1]
    sys.addaudithook(on_event)
    print(flush=True)
    started = time.perf_counter()
    write.act(Brain.open(vault))
    print(steps, time.perf_counter() - started, flush=True)
    os.kill(process, signal.SIGKILL)


if __name__ == "__main__":
    main(*sys.argv[1:])
