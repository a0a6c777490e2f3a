"""One branch of a repository, read from a copy that lasts only as long as the sync, so forgetting has none to clear."""

from collections.abc import Mapping, Sequence
from pathlib import Path

from msgspec import Struct

from garner.intake.mirror.address import Address
from garner.intake.mirror.git import FetchError, Git

_MAIN_NAMES = ("main", "master", "trunk")
_HEADS = "refs/heads/"
_PLAIN_FILE = b"100"  # how its mode begins; links and submodules are never followed


class Commit(Struct, frozen=True):
    id: str
    date: str
    author: str


class Repository:
    def __init__(self, address: Address, folder: Path) -> None:
        self._address, self._git = address, Git(address, folder)

    def tip(self, branch: str | None) -> tuple[str, str]:
        """The branch, by default the main one, and its commit. This copies nothing."""
        names = [branch] if branch else list(_MAIN_NAMES)
        listed = self._git("ls-remote", "--symref", "--", self._address.place, "HEAD", *(_HEADS + n for n in names))
        rows = [line.split("\t", 1) for line in listed.decode(errors="replace").splitlines()]
        tips = {ref: value for value, ref in rows if not value.startswith("ref: ")}
        # A server's HEAD is its default branch, but a working copy's is whatever is checked out.
        default = [] if self._address.is_local else [name for name in names if [f"ref: {_HEADS}{name}", "HEAD"] in rows]
        for name in (*default, *names):
            if _HEADS + name in tips:
                return name, tips[_HEADS + name]
        raise FetchError(f"it has no branch named {' or '.join(names)}. Name its main one: `mirror add --branch`.")

    def copy(self, branch: str) -> tuple[str, int]:
        """The branch's commit, and how many lead up to it. If the server allows, files come only with `sizes`."""
        how = "--shared" if self._address.is_local else "--filter=blob:none"
        options = ("--bare", "--quiet", "--template=", "--single-branch", "--no-tags", "--origin=origin", how)
        self._git("clone", *options, f"--branch={branch}", "--", self._address.place, "copy")
        if self._in_copy("rev-parse", "--is-shallow-repository").strip() == b"true":
            raise FetchError(
                "it is a shallow clone, which can't tell who wrote what. Run `git fetch --unshallow` there."
            )
        commit = self._in_copy("rev-parse", "--verify", _HEADS + branch).decode().strip()
        return commit, int(self._in_copy("rev-list", "--count", commit, "--"))

    def files(self, commit: str) -> dict[str, str]:
        """Each file's blob, by its path."""
        rows = (row.split(b"\t", 1) for row in self._in_copy("ls-tree", "-r", "-z", commit).split(b"\0") if row)
        return {_path(path): about.split()[2].decode() for about, path in rows if about.startswith(_PLAIN_FILE)}

    def sizes(self, commit: str, blobs: Sequence[str]) -> dict[str, int]:
        listed = self._in_copy("rev-list", "--objects", "--missing=print", "--no-walk", commit, "--")
        absent = {line[1:].decode() for line in listed.split(b"\n") if line.startswith(b"?")}
        if wanted := sorted(absent.intersection(blobs)):  # or git would ask for each by itself
            options = ("--quiet", "--no-tags", "--no-write-fetch-head", "--filter=blob:none", "--stdin")
            self._in_copy("fetch", *options, "origin", feed=_lines(wanted))
        rows = [row.split() for row in self._in_copy("cat-file", "--batch-check", feed=_lines(blobs)).splitlines()]
        if any(row[1] != b"blob" for row in rows):
            raise FetchError("some of its files are missing. Check it with `git fsck`.")
        return {row[0].decode(): int(row[2]) for row in rows}

    def contents(self, blobs: Sequence[str]) -> dict[str, bytes]:
        output, found, at = self._in_copy("cat-file", "--batch", feed=_lines(blobs)), {}, 0
        for blob in blobs:
            start = output.index(b"\n", at) + 1
            end = start + int(output[at:start].split()[2])
            found[blob], at = output[start:end], end + 1
        return found

    def last_commits(self, commit: str, files: Mapping[str, str]) -> dict[str, Commit]:
        """For each path, the newest commit that gave it its blob. A merge counts only for what no parent had."""
        options = ("--raw", "-c", "-z", "--no-abbrev", "--no-renames", "--no-show-signature", "--root", "--topo-order")
        output = self._in_copy("log", *options, "--encoding=UTF-8", "--format=%H %as %aN", commit, "--")
        fields, found, current = iter(output.split(b"\0")), dict[str, Commit](), Commit("", "", "")
        for field in fields:
            text = field.decode(errors="replace").strip()
            if text.startswith(":"):
                if files.get(path := _path(next(fields))) == text.split()[-2]:
                    found.setdefault(path, current)
            elif text:
                current = Commit(*[*text.split(" ", 2), "", ""][:3])
        if found.keys() != files.keys():
            raise FetchError("its history doesn't account for all its files. Check it with `git fsck`.")
        return found

    def _in_copy(self, *arguments: str, feed: bytes = b"") -> bytes:
        return self._git("--git-dir=copy", *arguments, feed=feed)


def _path(raw: bytes) -> str:
    return raw.decode(errors="backslashreplace")


def _lines(values: Sequence[str]) -> bytes:
    return "".join(f"{value}\n" for value in values).encode()
