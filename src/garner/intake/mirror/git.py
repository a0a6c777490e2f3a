"""Running git for one repository: never with a prompt, never for long, and by one protocol only."""

import os
import shutil
import subprocess
from pathlib import Path

from garner.errors import GarnerError
from garner.forks import kill_with_children
from garner.intake.mirror.address import Address
from garner.rules.secrets import REDACTED, redact

MAX_SECONDS = 900

_SILENT_SECONDS = 60
_LONGEST_REASON = 240
# Set inside a git hook, where they would turn these commands on the hook's own repository.
_OF_ANOTHER_REPOSITORY = (
    "GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_OBJECT_DIRECTORY", "GIT_ALTERNATE_OBJECT_DIRECTORIES",
    "GIT_COMMON_DIR", "GIT_NAMESPACE", "GIT_SHALLOW_FILE", "GIT_GRAFT_FILE", "GIT_QUARANTINE_PATH", "GIT_PREFIX",
)  # fmt: skip
_HELPER = r"""!f() { printf 'username=%s\npassword=%s\n' "$GARNER_GIT_USER" "$GARNER_GIT_PASSWORD"; }; f"""


class FetchError(GarnerError):
    """The repository couldn't be read whole."""


class Git:
    def __init__(self, address: Address, folder: Path) -> None:
        """`folder` is an empty one to work in."""
        if not (program := shutil.which("git")):
            raise FetchError("git is not installed. Install it, and try again.")
        self._address, self._folder = address, folder
        self._command = [program, *(part for setting in _settings(address) for part in ("-c", setting))]
        self._environment = {name: value for name, value in os.environ.items() if name not in _OF_ANOTHER_REPOSITORY}
        self._environment |= {
            "GIT_TERMINAL_PROMPT": "0",
            "GCM_INTERACTIVE": "never",
            # The owner's own git settings may turn an https address into an ssh one.
            "GIT_ALLOW_PROTOCOL": "file" if address.is_local else f"https:ssh:{address.protocol}",
            "GIT_CEILING_DIRECTORIES": str(folder.parent),
            "GARNER_GIT_USER": address.user,
            "GARNER_GIT_PASSWORD": address.password,
            "LC_ALL": "C",
        }

    def __call__(self, *arguments: str, feed: bytes = b"") -> bytes:
        pipe = subprocess.PIPE
        with subprocess.Popen(
            [*self._command, *arguments],
            stdin=pipe,
            stdout=pipe,
            stderr=pipe,
            cwd=self._folder,
            env=self._environment,
            start_new_session=True,  # which also leaves ssh no terminal to ask at
        ) as process:
            try:
                output, complaint = process.communicate(feed, MAX_SECONDS)
            except subprocess.TimeoutExpired:
                raise FetchError(f"git didn't finish in {MAX_SECONDS} seconds. Check the network.") from None
            finally:
                if process.returncode is None:
                    kill_with_children(process)
        if process.returncode:
            raise FetchError(f"git failed ({self._reason(complaint)}). Check the address and your access to it.")
        return output

    def _reason(self, complaint: bytes) -> str:
        lines = [line for line in complaint.decode(errors="replace").splitlines() if line.strip()]
        first_fatal = next((at for at, line in enumerate(lines) if line.startswith("fatal: ")), len(lines))
        reason = " ".join(line.removeprefix("fatal: ") for line in lines[max(first_fatal - 1, 0) : first_fatal + 1])
        # A token may stand in the place of either.
        if secret := self._address.password or self._address.user:
            reason = reason.replace(secret, REDACTED)
        return redact(reason)[:_LONGEST_REASON].rstrip(". ") or "it gave no reason"


def _settings(address: Address) -> list[str]:
    settings = [
        f"core.hooksPath={os.devnull}",
        "gc.auto=0",
        "maintenance.auto=false",
        "fetch.negotiationAlgorithm=noop",
        "log.follow=false",
        "http.lowSpeedLimit=1",
        f"http.lowSpeedTime={_SILENT_SECONDS}",
    ]
    if address.password:  # a name alone may be a token, or leave the password to the owner's own helper
        settings.append("credential.helper=")  # or that would be given this one to keep
    if address.user or address.password:
        # For this server alone, so that a redirect takes them nowhere else.
        server = "/".join(address.place.split("/")[:3])
        settings.append(f"credential.{server}.helper={_HELPER}")
    return settings
