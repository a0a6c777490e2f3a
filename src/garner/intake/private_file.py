"""Named entries that this machine keeps to itself, since they may hold a token or a secret URL."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import msgspec

from garner.errors import VaultError
from garner.home import write_private
from garner.store.lock import Lock


class PrivateFile[Entry]:
    def __init__(self, file: Path, shape: type[dict[str, Entry]], to_refill: str) -> None:
        self._file, self._shape, self._to_refill = file, shape, to_refill

    def load(self) -> dict[str, Entry]:
        try:
            return msgspec.json.decode(self._file.read_bytes(), type=self._shape)
        except FileNotFoundError:
            return {}
        except (OSError, msgspec.DecodeError) as error:
            raise VaultError(f"{self._file} can't be read ({error}). Delete it, and {self._to_refill}.") from None

    @contextmanager
    def editing(self) -> Iterator[dict[str, Entry]]:
        with Lock(self._file.with_suffix(".lock")):
            entries = self.load()
            yield entries
            write_private(self._file, msgspec.json.encode(entries))
