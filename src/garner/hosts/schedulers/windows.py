"""A task in Windows Task Scheduler."""

import subprocess
from pathlib import Path
from xml.sax.saxutils import escape

from garner.hosts.nightly import HOUR
from garner.hosts.schedulers import Scheduler

_TASK = """\
<?xml version="1.0" encoding="UTF-16"?>
<Task version="1.2" xmlns="http://schemas.microsoft.com/windows/2004/02/mit/task">
  <Triggers>
    <CalendarTrigger>
      <StartBoundary>2026-01-01T{hour:02}:00:00</StartBoundary>
      <ScheduleByDay><DaysInterval>1</DaysInterval></ScheduleByDay>
    </CalendarTrigger>
  </Triggers>
  <Settings>
    <DisallowStartIfOnBatteries>false</DisallowStartIfOnBatteries>
    <StopIfGoingOnBatteries>false</StopIfGoingOnBatteries>
    <StartWhenAvailable>true</StartWhenAvailable>
  </Settings>
  <Actions>
    <Exec>
      <Command>"{program}"</Command>
      <Arguments>{arguments}</Arguments>
    </Exec>
  </Actions>
</Task>
"""


class TaskScheduler(Scheduler):
    name = "Task Scheduler"
    program = "schtasks"
    catches_up = "on and you are logged in"
    encoding = "utf-16"

    @property
    def _file(self) -> str:
        return str(self.launch.local / "nightly-task.xml")

    def texts(self) -> dict[str, str]:
        python, *arguments = self.command
        windowless = Path(python).with_name("pythonw.exe")
        program = str(windowless) if windowless.exists() else python
        task = _TASK.format(hour=HOUR, program=escape(program), arguments=escape(subprocess.list2cmdline(arguments)))
        return {self._file: task}

    def is_active(self) -> bool:
        return self.succeeds("/Query", "/TN", self.job)

    def install(self) -> None:
        self.write_files()
        self.call("/Create", "/TN", self.job, "/XML", self._file, "/F")

    def remove(self) -> None:
        if self.is_active():
            self.call("/Delete", "/TN", self.job, "/F")
        self.delete_files()
