"""What git knows of a vault's files: when each was last committed, and by whom."""

import os
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from unicodedata import normalize

from garner.store.protocol import Authorship

_MAX_NAMED_PATHS = 50
_MAX_VERSIONS = 30


def find_repository(root: Path) -> Path | None:
    """The git folder of the repository or work tree that holds the vault."""
    for folder in (root, *root.parents):
        marker = folder / ".git"
        if marker.is_dir():
            return marker
        if marker.is_file():
            return folder / os.fsdecode(marker.read_bytes().removeprefix(b"gitdir:").strip())
    return None


def head_files(repository: Path | None) -> list[Path]:
    return [repository / name for name in ("logs/HEAD", "HEAD")] if repository else []


def head_stamp(repository: Path | None) -> int:
    """Changes with each commit or checkout, and costs no process."""
    logs = head_files(repository)
    return hash(tuple((status.st_mtime_ns, status.st_size) for status in (log.stat() for log in logs if log.exists())))


def head(root: Path) -> str:
    return b"".join(_run(root, "rev-parse", "--verify", "--quiet", "HEAD")).decode().strip()


def touched_between(root: Path, old: str, new: str) -> set[str] | None:
    """The paths that differ in their history between two commits, or None if git can't tell."""
    if not (old and new and b"".join(_run(root, "rev-parse", "--verify", "--quiet", f"{old}^{{commit}}"))):
        return None
    return {path for path, _, _ in _log(root, f"{old}...{new}")}


def authorship(root: Path, paths: Sequence[str], read: Callable[[str], bytes]) -> dict[str, Authorship]:
    """A file with uncommitted edits has none: its last commit didn't write what it now says."""
    wanted, found = set(paths), {}
    named = paths if len(paths) <= _MAX_NAMED_PATHS and all(map(str.isascii, paths)) else ["."]
    for path, blob, commit in _log(root, "HEAD", "--", *named):
        if path in wanted:
            wanted.remove(path)
            data = read(path)
            if blob in (_blob_id(data, blob), _blob_id(data.replace(b"\r\n", b"\n"), blob)):
                found[path] = commit
            if not wanted:
                break
    return found


def versions(root: Path, path: str) -> Iterator[bytes]:
    for _, blob, _ in _log(root, f"--max-count={_MAX_VERSIONS}", "HEAD", "--", path):
        yield b"".join(_run(root, "cat-file", "blob", blob))


def line_dates(root: Path, path: str) -> list[str]:
    """The day on which each line was written, or "" if it isn't committed."""
    import time

    dates, is_committed, seconds = [], False, 0
    for row in b"".join(_run(root, "blame", "-w", "--no-textconv", "--line-porcelain", "--", path)).split(b"\n"):
        name, _, value = row.partition(b" ")
        if row.startswith(b"\t"):
            dates.append(time.strftime("%Y-%m-%d", time.gmtime(max(seconds, 0))) if is_committed else "")
        elif name == b"author-time":
            seconds = int(value)
        elif name == b"author-tz":
            seconds += int(value[:3]) * 3600 + int(value[:1] + value[3:]) * 60
        elif len(name) >= 40:
            is_committed = bool(name.strip(b"0"))
    return dates


def _blob_id(data: bytes, like: str) -> str:
    import hashlib

    return hashlib.new("sha1" if len(like) == 40 else "sha256", b"blob %d\0%b" % (len(data), data)).hexdigest()


def _log(root: Path, *selection: str) -> Iterator[tuple[str, str, Authorship]]:
    """Each changed path with its blob and commit, newest first."""
    options = ["--raw", "-z", "--no-abbrev", "--no-renames", "--relative", "--no-show-signature", "--root"]
    fields = (field.decode(errors="replace") for field in _run(root, "log", *options, "--format=%as %aN", *selection))
    commit = Authorship("", "")
    for field in fields:
        if field.lstrip().startswith(":"):
            yield normalize("NFC", next(fields)), field.split()[3], commit
        elif field.strip():
            date, _, author = field.strip().partition(" ")
            commit = Authorship(date, author)


def _run(root: Path, *arguments: str) -> Iterator[bytes]:
    """The NUL-separated output, as it comes. Nothing if git isn't installed or refuses."""
    import shutil
    import subprocess

    if not (git := shutil.which("git")):
        return
    command = [git, "--literal-pathspecs", "-c", "log.follow=false", "-C", str(root), *arguments]
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, stdin=quiet, stdout=subprocess.PIPE, stderr=quiet) as process:
        assert process.stdout
        rest = b""
        try:
            while chunk := process.stdout.read(1 << 15):
                *fields, rest = (rest + chunk).split(b"\0")
                yield from fields
            yield rest
        finally:
            process.kill()
