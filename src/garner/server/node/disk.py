"""Where a node caches spaces. The processes of one machine may share it."""

import os
import shutil
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from garner.errors import InputError, VaultError

IDLE_SECONDS = 600  # far longer than between two sweeps of any process that has it open


class Disk:
    def __init__(self, root: Path) -> None:
        self._root = root
        self._sizes: dict[str, tuple[float, int]] = {}  # by space: when it was last used, and its bytes then

    def folder(self, space: str) -> Path:
        """Alone in its parent: forgetting looks through an index's neighbours for copies of the same vault."""
        if not (space.isascii() and space.replace("-", "").isalnum()):
            raise InputError(f"{space[:40]!r} is not the id of a space.")
        return self._root / space / "cache"

    def prepare(self, space: str) -> None:
        folder = self.folder(space)
        self.touch([space])
        if not folder.is_dir():
            try:
                self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise VaultError(f"This node's cache can't be written: {error.strerror}. Check its disk.") from error

    def touch(self, spaces: Iterable[str]) -> None:
        """Tell the machine's other processes that these are in use."""
        for space in spaces:
            with suppress(OSError):
                os.utime(self._root / space)

    def surplus(self, most_bytes: int) -> list[str]:
        """The idle spaces that must go for the rest to fit, least recently used first."""
        self._sizes = {space: self._measured(space) for space in self.spaces()}
        over, going = sum(size for _, size in self._sizes.values()) - most_bytes, []
        for space, (_, size) in sorted(self._sizes.items(), key=lambda item: item[1]):
            if over > 0 and self.is_idle(space):
                going.append(space)
                over -= size
        return going

    def is_idle(self, space: str) -> bool:
        return self._used(space) < time.time() - IDLE_SECONDS

    def _used(self, space: str) -> float:
        try:
            return (self._root / space).stat().st_mtime
        except OSError:
            return 0

    def _measured(self, space: str) -> tuple[float, int]:
        used, size = self._used(space), 0
        if (known := self._sizes.get(space)) and known[0] == used:
            return known
        for folder, _, names in (self._root / space).walk():
            for name in names:
                with suppress(OSError):
                    size += (folder / name).stat().st_size
        return used, size

    def spaces(self) -> list[str]:
        return [folder.name for folder in self._root.glob("*/")]

    def remove(self, space: str) -> None:
        with suppress(FileNotFoundError):
            shutil.rmtree(self._root / space)

    def swept(self, space: str) -> int | None:
        """The last forgetting that is known to have been carried out in this folder."""
        try:
            return int((self._root / space / "swept").read_bytes())
        except OSError, ValueError:
            return None

    def note_swept(self, space: str, forgot: int) -> None:
        with suppress(FileNotFoundError):
            (self._root / space / "swept").write_text(str(forgot))
