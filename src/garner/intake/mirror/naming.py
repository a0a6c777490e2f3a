"""From what the owner asks for to the record of a mirror."""

import re

from msgspec import Struct

from garner.errors import InputError
from garner.index.mirrors import Mirror
from garner.intake.formats.common import fingerprint
from garner.intake.mirror.address import Address
from garner.rules.secrets import redact

_NAME = re.compile(r"\w[\w.-]{0,63}")
_BRANCH = re.compile(r"\w[\w./+-]{0,199}")
_LINK = re.compile(r"https?://[^/@{}\s]+/\S{0,1000}")


class Wish(Struct, frozen=True):
    repository: str
    name: str | None = None
    branch: str | None = None
    folders: tuple[str, ...] = ()
    link: str | None = None
    private: bool = False

    def __post_init__(self) -> None:
        if self.name is not None and not _NAME.fullmatch(self.name):
            raise InputError("A mirror's name is up to 64 letters, digits, dots and dashes, such as --name handbook.")
        if self.branch is not None and not _BRANCH.fullmatch(self.branch):
            raise InputError(f"{self.branch[:80]!r} is no branch's name. Give one such as --branch main.")
        if any(".." in folder.split("/") or not folder.isprintable() for folder in self.folders):
            raise InputError("Give a folder from the repository's root, such as --folder docs.")
        if (link := self.link) is not None and not (
            _LINK.fullmatch(link) and "{path}" in link and redact(link) == link
        ):
            raise InputError(
                "--link is a web address with {path} in it and no credentials, "
                "such as https://git.example.org/handbook/blob/{commit}/{path}."
            )

    def name_for(self, address: Address) -> str:
        return self.name or re.sub(r"[^\w.-]+", "-", address.name).strip(".-")[:64] or "mirror"

    def mirror(self, address: Address, branch: str) -> Mirror:
        name = self.name_for(address)
        folders = {"/".join(part for part in folder.split("/") if part not in ("", ".")) for folder in self.folders}
        within = () if "" in folders else tuple(sorted(folders))
        key = key_of(name, address.place, branch, within)
        return Mirror(key, name, address.place, branch, self.link or address.link, within, self.private)


def key_of(name: str, repository: str, branch: str, folders: tuple[str, ...]) -> str:
    return fingerprint(name, repository, branch, folders)


def is_genuine(mirror: Mirror) -> bool:
    """A machine keeps its addresses by key, so a record from elsewhere can't change what it reads."""
    return mirror.key == key_of(mirror.name, mirror.repository, mirror.branch, mirror.folders)
