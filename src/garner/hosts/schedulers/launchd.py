"""A launchd agent. launchd makes up for a run missed in sleep; one missed while switched off is made at login."""

import os
import plistlib
from pathlib import Path

from garner.hosts.nightly import HOUR
from garner.hosts.schedulers import Scheduler


class Launchd(Scheduler):
    name = "launchd"
    program = "launchctl"
    catches_up = "awake and you are logged in"

    @property
    def _file(self) -> str:
        return str(Path.home() / "Library/LaunchAgents" / f"{self.job}.plist")

    @property
    def _domain(self) -> str:
        return f"gui/{os.getuid()}"

    def texts(self) -> dict[str, str]:
        agent = {
            "Label": self.job,
            "ProgramArguments": [*self.command, "--if-due"],
            "StartCalendarInterval": {"Hour": HOUR, "Minute": 0},
            "RunAtLoad": True,
            "ProcessType": "Background",
        }
        return {self._file: plistlib.dumps(agent).decode()}

    def is_active(self) -> bool:
        return self.succeeds("print", f"{self._domain}/{self.job}")

    def install(self) -> None:
        self._unload()
        self.write_files()
        self.call("bootstrap", self._domain, self._file)

    def remove(self) -> None:
        self._unload()
        self.delete_files()

    def _unload(self) -> None:
        if self.is_active():
            self.call("bootout", f"{self._domain}/{self.job}")
