"""A repository is on a branch, or a file is as it was at a ref.

Only plumbing that reads refs and objects is used, so no hook, filter or monitor of the repository's ever runs.
"""

import os
import re
import shutil
from pathlib import Path

from garner.upkeep.checks.kinds.content import require_same
from garner.upkeep.checks.machine import Content, Machine, MismatchError, run

_REF = re.compile(r"\w[\w./+-]*(?:[~^]\d*)*")
# A partial clone would fetch a missing object, by whatever program its settings name.
_OFFLINE = {"GIT_NO_LAZY_FETCH": "1", "GIT_ALLOW_PROTOCOL": "none", "GIT_TERMINAL_PROMPT": "0"}


def is_on_branch(machine: Machine, path: str, branch: str) -> None:
    folder = _watched_repository(machine, machine.existing(path), path)
    head = (_git(folder, "symbolic-ref", "--quiet", "HEAD") or b"").strip().removeprefix(b"refs/heads/")
    if head != branch.encode():
        sides = Content("the note", branch.encode()), Content(path, head or b"(no branch)")
        raise MismatchError(f"{path} is not on branch {branch}", sides)


def matches_at(machine: Machine, path: str, other: str, ref: str) -> None:
    if not _REF.fullmatch(ref):
        raise MismatchError(f"{ref} isn't a branch, tag or commit")
    found, other = machine.read(path), path if other == "itself" else other
    file = Path(os.path.realpath(machine.locate(other)))
    nearest = next(folder for folder in file.parents if folder.is_dir())  # its own may be gone from the work tree
    folder = _watched_repository(machine, str(nearest), other, ref)
    if (data := _git(folder, "cat-file", "blob", f"{ref}:./{file.relative_to(nearest).as_posix()}")) is None:
        raise MismatchError(f"git has no {other} at {ref}")
    if data != found.data.replace(b"\r\n", b"\n"):  # as a checkout on Windows has it
        require_same(Content(f"{other} at {ref}", data), found)


def _watched_repository(machine: Machine, folder: str, written: str, ref: str = "") -> str:
    """Git replaces a ref by renaming, which changes the times of its folder."""
    for above in (real := Path(os.path.realpath(folder)), *real.parents):
        if not (above / ".git").is_dir():
            machine.witness.watch(str(above / ".git"))
        if (above / ".git").exists():
            break
    if not (told := _git(folder, "rev-parse", "--git-dir", "--git-common-dir")):
        machine.witness.distrust(folder)
        raise MismatchError(f"{written} is not in a git repository that can be read")
    for place in {os.path.join(real, line) for line in os.fsdecode(told).splitlines()}:
        names = ("HEAD", "packed-refs", "reftable/tables.list", re.split("[~^]", ref)[0] or "HEAD")
        ref_folders = (found for found, _, _ in os.walk(os.path.join(place, "refs")) if ref)
        for path in (*(os.path.join(place, name) for name in names), *ref_folders):
            machine.witness.watch(path)
    return folder


def _git(folder: str, *arguments: str) -> bytes | None:
    if not (git := shutil.which("git")):
        raise MismatchError("git is not installed")
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")} | _OFFLINE
    settings = ["-c", "core.fsmonitor=false", "-c", f"core.hooksPath={os.devnull}", "--no-pager"]
    code, output = run([git, *settings, "-C", folder, *arguments], environment)
    return None if code else output
