"""What may be fetched, with its credentials. It is kept outside the space, so no record can add to it."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Protocol

import msgspec

from garner.errors import VaultError
from garner.intake.mirror.address import Address
from garner.store.disk import write_atomically
from garner.store.lock import Lock


class Addresses(Protocol):
    """One space's, by the mirror's key."""

    def load(self) -> dict[str, Address]: ...

    def keep(self, key: str, address: Address) -> None: ...

    def drop(self, key: str) -> None: ...


class OnThisMachine:
    def __init__(self, local: Path) -> None:
        self._file = local / "mirrors.json"

    def load(self) -> dict[str, Address]:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=dict[str, Address])
        except FileNotFoundError:
            return {}
        except (OSError, msgspec.DecodeError) as error:
            raise VaultError(f"{self._file} can't be read ({error}). Delete it, and add the mirrors again.") from None

    def keep(self, key: str, address: Address) -> None:
        with self._editing() as addresses:
            addresses[key] = address

    def drop(self, key: str) -> None:
        with self._editing() as addresses:
            addresses.pop(key, None)

    @contextmanager
    def _editing(self) -> Iterator[dict[str, Address]]:
        with Lock(self._file.with_suffix(".lock")):
            addresses = self.load()
            yield addresses
            write_atomically(str(self._file), msgspec.json.encode(addresses))
            self._file.chmod(0o600)
