"""A throwaway PostgreSQL on loopback, for trying the server, for the tests and for benchmarks."""

import glob
import os
import secrets
import shutil
import socket
import subprocess
import tempfile
from pathlib import Path
from typing import Self

from garner.errors import InputError

_USUAL_PLACES = ("/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin", "/opt/homebrew/opt/postgresql*/bin")


def programs() -> Path | None:
    """The folder of `initdb` and `pg_ctl`, which most systems keep off the PATH."""
    usual = [folder for place in _USUAL_PLACES for folder in sorted(glob.glob(place), reverse=True)]
    found = shutil.which("initdb", path=os.pathsep.join([*os.get_exec_path(), *usual]))
    return Path(found).resolve().parent if found else None


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


class Cluster:
    def __init__(self) -> None:
        if not (found := programs()):
            raise InputError("PostgreSQL's `initdb` wasn't found. Install the server, version 15 or later.")
        self._programs, self._port, self._password = found, free_port(), secrets.token_hex(16)
        self._user = "nobody" if hasattr(os, "geteuid") and os.geteuid() == 0 else None  # it won't run as root
        self.folder = Path(tempfile.mkdtemp(prefix="garner-postgres-"))

    def url(self, database: str = "postgres") -> str:
        return f"postgresql://postgres:{self._password}@127.0.0.1:{self._port}/{database}"

    def __enter__(self) -> Self:
        (self.folder / "password").write_text(self._password)
        if self._user:
            for path in (self.folder, self.folder / "password"):
                shutil.chown(path, self._user)
        made = "-U postgres -A scram-sha-256 --pwfile password -E UTF8 --no-locale --no-sync"
        self._run("initdb", *made.split())
        self.start()
        return self

    def __exit__(self, *exception: object) -> None:
        self.crash()
        shutil.rmtree(self.folder)

    def start(self) -> None:
        settings = f"-p {self._port} -c listen_addresses=127.0.0.1 -c unix_socket_directories= -c max_connections=200"
        self._run("pg_ctl", "start", "--wait", "--log", "log", "--options", settings)

    def crash(self) -> None:
        """Stop with no checkpoint, as a power cut would."""
        if (self.folder / "data/postmaster.pid").exists():
            self._run("pg_ctl", "stop", "--mode", "immediate")

    def _run(self, program: str, *arguments: str) -> None:
        command = [str(self._programs / program), "-D", "data", *arguments]
        done = subprocess.run(command, cwd=self.folder, user=self._user, capture_output=True, text=True)
        if done.returncode:
            raise InputError(f"PostgreSQL's `{program}` failed: {done.stderr.strip()}")
