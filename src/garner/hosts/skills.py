"""Keeping approved skills in hosts' skill folders. Only a SKILL.md that Garner wrote is ever replaced or removed."""

import contextlib
import os
from collections.abc import Mapping
from pathlib import Path

import msgspec
from msgspec import Struct

from garner.errors import GarnerError, InputError
from garner.hosts import files
from garner.hosts.hermes import Hermes
from garner.hosts.launch import folder_named
from garner.rules.layout import SKILL_INSTALLS
from garner.store.change import content_hash
from garner.store.lock import Lock


class Installed(Struct, frozen=True):
    folders: dict[str, str]  # by host
    written: list[str]
    removed: list[str]
    problems: list[str]


class _Receipt(Struct):
    folders: dict[str, str] = {}  # by host; two hosts may share one
    files: dict[str, str] = {}  # the hash of each as it was written


def homes() -> dict[str, Path]:
    shared = Path.home() / ".agents"
    return {
        "claude-code": folder_named("CLAUDE_CONFIG_DIR", "~/.claude"),
        "codex": shared,
        "hermes": Hermes().settings().parent,
        "openclaw": shared,
    }


def folder_of(host: str) -> Path:
    if host not in homes():
        raise InputError(f"Skills install into {', '.join(homes())}. Any other host loads them through MCP.")
    return homes()[host] / "skills"


def update(local: Path, skills: Mapping[str, str], add: str | None = None, remove: str | None = None) -> Installed:
    """Make each host's folder hold exactly these. One file's problem stops no other."""
    with Lock(local / "skills.lock"):
        path = local / SKILL_INSTALLS
        stored = files.read(path)
        try:
            receipt = msgspec.json.decode(stored or b"{}", type=_Receipt)
        except msgspec.DecodeError:
            raise InputError(f"{path} is damaged. Delete it and the installed skills, then install again.") from None
        if add is not None:
            receipt.folders[add] = str(folder_of(add))
        if remove is not None and not receipt.folders.pop(remove, None):
            raise InputError(f"No skills are installed into {remove[:64]!a}. `garner skills` lists the hosts.")
        wanted = {
            str(Path(folder, name, "SKILL.md")): text.encode()
            for folder in receipt.folders.values()
            for name, text in skills.items()
        }
        done = Installed(receipt.folders, [], [], [])
        for file in sorted({*wanted, *receipt.files}):
            try:
                _place(file, wanted.get(file), receipt, done)
            except GarnerError as error:
                done.problems.append(str(error))
        after = msgspec.json.encode(receipt) if receipt.folders or receipt.files else None
        files.write([files.Rewrite(path, stored, after)])
        return done


def _is_taken(folder: Path) -> bool:
    return any(not file.match("edited-*.txt") for file in folder.glob("*"))


def _place(file: str, data: bytes | None, receipt: _Receipt, done: Installed) -> None:
    path = Path(file)
    found = files.read(path)
    if found != data:
        if path.is_symlink() or path.parent.is_symlink() or (file not in receipt.files and _is_taken(path.parent)):
            raise InputError(f"{path.parent} is not this vault's, so it was left alone. Move it or rename the skill.")
        rewrites = [files.Rewrite(path, found, data)]
        if found is not None and (edited := content_hash(found)) != receipt.files[file]:
            aside = path.with_name(f"edited-{edited[:8]}.txt")
            rewrites.append(files.Rewrite(aside, files.read(aside), found))
        files.write(rewrites)
        (done.removed if data is None else done.written).append(file)
    if data is None:
        del receipt.files[file]
        with contextlib.suppress(OSError):
            os.rmdir(path.parent)
    else:
        receipt.files[file] = content_hash(data)
