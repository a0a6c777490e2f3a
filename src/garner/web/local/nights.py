"""Runs `garner nightly` once a day, in a process of its own so that pages don't wait for it."""

import contextlib
import logging
import os
import subprocess
import sys
import threading
import time
from datetime import date

import msgspec

from garner.brain import Brain
from garner.errors import GarnerError
from garner.home import local_folder
from garner.upkeep import last_night

_log = logging.getLogger(__name__)
_LOOK_SECONDS = 30  # by the clock, since a laptop sleeps through timers
_DAY_STARTS_SECONDS = 3 * 3600
_NICENESS = 10
_CAUSES_SHOWN = 3


class Nights:
    def __init__(self, brain: Brain, keyword: bool) -> None:
        self._local = local_folder(str(brain.root))
        options = ["--json", f"--vault={brain.root}", *["--keyword"] * keyword]
        self._command = [sys.executable, "-P", "-m", "garner", "nightly", *options]
        self._stopped = threading.Event()
        self._starting = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._tried: date | None = None
        self._causes: dict[last_night.LastNight | None, list[str]] = {}  # of this process's latest run

    def start(self) -> None:
        threading.Thread(target=self._keep, name="garner_nights", daemon=True).start()

    def close(self) -> None:
        with self._starting:
            self._stopped.set()
            if self._process:
                self._process.terminate()  # safe at any point, and the next start catches up

    def warnings(self) -> list[str]:
        last = last_night.read(self._local)
        if not last or not last.failed:
            return []
        causes = [f"{cause.rstrip('.')}." for cause in self._causes.get(last, ())[:_CAUSES_SHOWN]]
        failed = f"The nightly jobs of {date.fromtimestamp(last.at)} did not all succeed."
        return [failed, *causes, "They run again tonight, or now with “garner nightly”."]

    def run_if_due(self) -> bool:
        """A run by hand or by the system's scheduler counts, if it succeeded."""
        last, today = last_night.read(self._local), _day(time.time())
        if self._tried == today or (last and not last.failed and _day(last.at) == today):
            return False
        self._tried = today
        causes = self._run()
        if causes and not self._stopped.is_set():
            _log.warning("The nightly jobs did not all succeed. Today says why, and so does `garner nightly`.")
            last_night.record(self._local, failed=True)
            self._causes = {last_night.read(self._local): causes}
        return True

    def _keep(self) -> None:
        while not self._stopped.wait(_LOOK_SECONDS):
            try:
                self.run_if_due()
            except (OSError, GarnerError) as error:
                _log.warning("The nightly jobs can't be run: %s", error)

    def _run(self) -> list[str]:
        """What went wrong."""
        with self._starting:
            if self._stopped.is_set():
                return []
            pipe = subprocess.PIPE
            # In its own session, or Ctrl-C would reach it first and look like a failure.
            self._process = process = subprocess.Popen(
                self._command, stdin=subprocess.DEVNULL, stdout=pipe, stderr=pipe, start_new_session=True
            )
        with contextlib.suppress(AttributeError, OSError):
            os.setpriority(os.PRIO_PROCESS, process.pid, _NICENESS)
        printed, errors = process.communicate()
        if not process.returncode:
            return []
        return _causes(printed) or errors.decode(errors="replace").splitlines()[-1:] or ["The run was cut short"]


def _causes(printed: bytes) -> list[str]:
    try:
        night = msgspec.json.decode(printed)
    except msgspec.DecodeError:
        return []
    unread = [f"{one['path']}: {one['cause']}" for source in night["sources"] or () for one in source["failed"]]
    return [*night["problems"], *unread, *(night["dreamed"] or {}).get("problems", ())]


def _day(moment: float) -> date:
    return date.fromtimestamp(moment - _DAY_STARTS_SECONDS)
