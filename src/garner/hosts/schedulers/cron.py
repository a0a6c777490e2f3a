"""A line in the person's crontab. Cron forgets a run that it missed, so the line asks every hour if one is due."""

import os
import shlex

from garner.errors import InputError
from garner.hosts.schedulers import Scheduler


class Cron(Scheduler):
    name = "cron"
    program = "crontab"

    def texts(self) -> dict[str, str]:
        # Cron ends a command at a bare `%`, and some crons leave the backslash in, so it stands outside the quotes.
        words = ("\\%".join(map(shlex.quote, word.split("%"))) for word in [*self.command, "--if-due"])
        return {"crontab": f"0 * * * * {' '.join(words)} # {self.job}\n"}

    def is_active(self) -> bool:
        return any(map(self._is_ours, self._lines()))

    has_job = is_active

    def is_current(self) -> bool:
        return list(filter(self._is_ours, self._lines())) == [self._line()]

    def install(self) -> None:
        self.call("-", given=self._theirs() + self._line())

    def remove(self) -> None:
        self.call("-", given=self._theirs())

    def _line(self) -> bytes:
        return os.fsencode(self.texts()["crontab"])

    def _is_ours(self, line: bytes) -> bool:
        return line.rstrip().endswith(f"# {self.job}".encode())

    def _theirs(self) -> bytes:
        return b"".join(line for line in self._lines() if not self._is_ours(line))

    def _lines(self) -> list[bytes]:
        listed = self.call("-l", check=False)
        # To take any failure for an empty table would wipe the person's other jobs.
        if listed.returncode and not any(sign in listed.stderr for sign in (b"no crontab", b"No such file")):
            cause = listed.stderr.decode(errors="replace").strip()
            raise InputError(f"Your crontab can't be read, so it was left alone: {cause}")
        return [line + b"\n" for line in listed.stdout.removesuffix(b"\n").split(b"\n")] if listed.stdout else []
