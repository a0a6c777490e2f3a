"""Where a node caches spaces. The processes of one machine may share it."""

import shutil
from contextlib import suppress
from pathlib import Path

from garner.errors import InputError, VaultError


class Disk:
    def __init__(self, root: Path) -> None:
        self._root = root

    def folder(self, space: str) -> Path:
        """Alone in its parent: forgetting looks through an index's neighbours for copies of the same vault."""
        if not (space.isascii() and space.replace("-", "").isalnum()):
            raise InputError(f"{space[:40]!r} is not the id of a space.")
        return self._root / space / "cache"

    def prepare(self, space: str) -> None:
        if not (folder := self.folder(space)).is_dir():
            try:
                self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
                folder.mkdir(parents=True, exist_ok=True)
            except OSError as error:
                raise VaultError(f"This node's cache can't be written: {error.strerror}. Check its disk.") from error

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
