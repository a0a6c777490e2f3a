"""A systemd user timer."""

from garner.hosts.launch import folder_named
from garner.hosts.nightly import HOUR
from garner.hosts.schedulers import Scheduler

_SERVICE = """\
[Unit]
Description=Garner's nightly run

[Service]
Type=oneshot
Nice=10
ExecStart=:{command}
"""
_TIMER = f"""\
[Unit]
Description=Garner's nightly run

[Timer]
OnCalendar=*-*-* {HOUR:02}:00:00
Persistent=true

[Install]
WantedBy=timers.target
"""
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "%": "%%"})  # the colon before the command keeps `$` as text


class Systemd(Scheduler):
    name = "systemd"
    program = "systemctl"
    catches_up = "on and you are logged in"

    def texts(self) -> dict[str, str]:
        stem = folder_named("XDG_CONFIG_HOME", "~/.config") / "systemd/user" / self.job
        command = " ".join(f'"{word.translate(_ESCAPES)}"' for word in self.command)
        return {f"{stem}.service": _SERVICE.format(command=command), f"{stem}.timer": _TIMER}

    def is_usable(self) -> bool:
        return super().is_usable() and self.succeeds("--user", "show-environment")

    def is_active(self) -> bool:
        return all(self.succeeds("--user", state, f"{self.job}.timer") for state in ("is-enabled", "is-active"))

    def install(self) -> None:
        self.write_files()
        self.call("--user", "daemon-reload")
        self.call("--user", "enable", "--now", f"{self.job}.timer")

    def remove(self) -> None:
        self.call("--user", "disable", "--now", f"{self.job}.timer", check=self.is_active())
        self.delete_files()
        self.call("--user", "daemon-reload")
