"""What may be fetched, with its credentials. It is kept outside the space, so no record can add to it."""

from pathlib import Path
from typing import Protocol

from garner.intake.mirror.address import Address
from garner.intake.private_file import PrivateFile


class Addresses(Protocol):
    """One space's, by the mirror's key."""

    def load(self) -> dict[str, Address]: ...

    def keep(self, key: str, address: Address) -> None: ...

    def drop(self, key: str) -> None: ...


class OnThisMachine:
    def __init__(self, local: Path) -> None:
        self._file = PrivateFile(local / "mirrors.json", dict[str, Address], "add the mirrors again")

    def load(self) -> dict[str, Address]:
        return self._file.load()

    def keep(self, key: str, address: Address) -> None:
        with self._file.editing() as addresses:
            addresses[key] = address

    def drop(self, key: str) -> None:
        with self._file.editing() as addresses:
            addresses.pop(key, None)
