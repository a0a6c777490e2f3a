"""The systems' schedulers, one to a module."""

import os
import shutil
import subprocess
from abc import ABC, abstractmethod
from pathlib import Path

from garner.errors import InputError
from garner.hosts import files
from garner.hosts.launch import Launch

_PATIENCE_SECONDS = 30


class Scheduler(ABC):
    name: str
    program: str
    catches_up = "on"  # what the machine must be for a missed run to happen
    encoding = "utf-8"

    def __init__(self, launch: Launch) -> None:
        self.launch = launch
        self.job = f"garner-nightly-{launch.tag}"
        self.command = launch.module("garner.hosts.nightly", launch.home, launch.vault)

    @abstractmethod
    def texts(self) -> dict[str, str]:
        """Each file that describes the job, and its text."""

    @abstractmethod
    def is_active(self) -> bool: ...

    @abstractmethod
    def install(self) -> None: ...

    @abstractmethod
    def remove(self) -> None: ...

    def is_usable(self) -> bool:
        return shutil.which(self.program) is not None

    def has_job(self) -> bool:
        return any(map(os.path.exists, self.texts())) or self.is_active()

    def is_current(self) -> bool:
        return all(rewrite.before == rewrite.after for rewrite in self._rewrites()) and self.is_active()

    def write_files(self) -> None:
        files.write(self._rewrites())

    def delete_files(self) -> None:
        files.write([files.Rewrite(rewrite.path, rewrite.before, None) for rewrite in self._rewrites()])

    def call(self, *arguments: str, given: bytes = b"", check: bool = True) -> subprocess.CompletedProcess[bytes]:
        shown = " ".join([self.program, *arguments])
        command = [shutil.which(self.program) or self.program, *arguments]
        try:
            done = subprocess.run(
                command, input=given, capture_output=True, timeout=_PATIENCE_SECONDS, env={**os.environ, "LC_ALL": "C"}
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise InputError(f"`{shown}` couldn't be run: {error}") from error
        if check and done.returncode:
            cause = (done.stderr or done.stdout).decode(errors="replace").strip()
            raise InputError(f"`{shown}` failed: {cause or done.returncode}. Mend that and run this again.")
        return done

    def succeeds(self, *arguments: str) -> bool:
        return self.call(*arguments, check=False).returncode == 0

    def _rewrites(self) -> list[files.Rewrite]:
        wanted = {Path(path): text.encode(self.encoding) for path, text in self.texts().items()}
        return [files.Rewrite(path, files.read(path), data) for path, data in wanted.items()]
