"""The folder for all that is local to this machine. Nothing in it is ever synced."""

import os
import sys

# Loading OpenSSL for `hashlib` would take a twentieth of a search. The standard `random` avoids it in the same way.
try:
    light_sha256 = __import__("_sha2").sha256
except ImportError, AttributeError:
    light_sha256 = __import__("hashlib").sha256

TYPE_CHECKING = False  # a scan starts from here, before `typing` and `pathlib` load
if TYPE_CHECKING:
    from pathlib import Path

MISSED_FILE = "missed"  # changes with each unanswered question, so that no other one makes the kept status stale
ASKED_FILES = ("asked.jsonl", "asked-earlier.jsonl")  # `recall.asked` writes them, and forgetting clears them

LOOPBACK = ("127.0.0.1", "localhost", "::1")  # the only hosts at which a server may use plain HTTP


def home() -> Path:
    from pathlib import Path

    return Path(_home())


def local_folder(identity: str) -> Path:
    """This machine's folder for one space. Indexes hold note text, so only the user may enter it."""
    from pathlib import Path

    folder = Path(local_path(identity))
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def local_path(identity: str) -> str:
    return os.path.join(_home(), "spaces", light_sha256(os.fsencode(identity)).hexdigest()[:16])


def write_private(file: Path, data: bytes) -> None:
    """Whole or not at all, and at no moment readable by anyone else."""
    import tempfile

    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    with tempfile.NamedTemporaryFile(dir=file.parent, delete_on_close=False) as draft:  # mode 0600
        draft.write(data)
        draft.flush()
        os.fsync(draft.fileno())
        draft.close()
        os.replace(draft.name, file)


def is_url(vault: str) -> bool:
    """Whether a vault's name is a server's address rather than a folder."""
    scheme, mark, _ = vault.strip().partition("://")
    return bool(mark) and len(scheme) > 1 and scheme.isalpha()


def connected_hosts(local: Path) -> list[str]:
    """The hosts that `garner connect` joined to a space on this machine. `hosts.registry` writes these files."""
    return sorted(receipt.stem for receipt in (local / "hosts").glob("*.json"))


def _home() -> str:
    if named := os.environ.get("GARNER_HOME"):
        return os.path.abspath(os.path.expanduser(named))
    if sys.platform == "linux" and "XDG_DATA_HOME" not in os.environ:
        return os.path.expanduser("~/.local/share/garner")  # as platformdirs would say, 4 ms later
    import platformdirs

    return platformdirs.user_data_dir("garner", appauthor=False)
