"""Taking erased records out of the packs, whoever wrote them."""

import os
import re
from collections.abc import Collection, Iterator
from pathlib import Path

from garner.store import disk
from garner.store.change import content_hash, new_id
from garner.store.log_files import RECORDS, decode_line
from garner.store.protocol import Record

_ID = re.compile(rb"[0-9a-f]{16}")


def repack_without(garner_folder: Path, records: Collection[str]) -> None:
    """Use under the store's lock. Lines that can't be read may be named by `scrap_id`."""
    erased = set(records)
    for file in list(_files(garner_folder / RECORDS)):
        try:
            _repack(file, erased)
        except FileNotFoundError:
            continue  # another machine got there first


def scraps(pack: bytes) -> Iterator[bytes]:
    """The lines that are damaged or unfinished."""
    return (line for line in pack.split(b"\n") if line.strip() and not decode_line(line, Record))


def scrap_id(line: bytes) -> str:
    return content_hash(line)


def _files(folder: Path) -> Iterator[Path]:
    """Not only packs: a sync service gives its copies all manner of names."""
    for parent, _, names in os.walk(folder):
        yield from (file for name in names if (file := Path(parent, name)).is_file() and not file.is_symlink())


def _repack(file: Path, erased: set[str]) -> None:
    if file.match(".garner-*.tmp"):
        file.unlink()  # a killed writer's, which no event names
        return
    lines = file.read_bytes().split(b"\n")
    kept = [line for line in lines if not _is_erased(line, erased)]
    if len(kept) == len(lines):
        return
    if any(kept):
        # A pack gets a new name, as no two machines may write one file. A stray copy must not become a pack.
        is_pack = file.suffix == ".jsonl" and not file.name.startswith(".")
        target = file.with_name(f"{new_id()}.jsonl") if is_pack else file
        disk.write_atomically(str(target), b"".join(line + b"\n" for line in kept if line))
        if not is_pack:
            return
    file.unlink()


def _is_erased(line: bytes, erased: set[str]) -> bool:
    if record := decode_line(line, Record):
        return record.id in erased
    return scrap_id(line) in erased or any(found.decode() in erased for found in _ID.findall(line))
