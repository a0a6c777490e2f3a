"""From what the owner named to items: walking folders, fetching URLs, and a cause for all that gives none."""

import io
import os
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from datetime import date
from pathlib import Path

from msgspec import Struct

from garner.index.evidence import Evidence
from garner.intake import formats
from garner.intake.fetch import fetch, is_url, without_secrets
from garner.intake.formats.common import Input, Unread, cause_of, one_line
from garner.progress import StageProgress
from garner.rules.constitution import GARNER_FOLDER
from garner.rules.secrets import redact

Found = tuple[str, Evidence | Unread | Path]  # with the path that it came from; a Path is a transcript to stage

_UNKNOWN_KIND = f"Garner reads only these kinds of file: {formats.SUFFIXES}, .md, Maildirs and agents' transcripts."


class _Entry(Struct, frozen=True):
    path: Path
    kind: formats.Format | Unread | None  # None for a transcript

    @property
    def size(self) -> int:
        with suppress(OSError):
            return 0 if isinstance(self.kind, Unread) else self.path.stat().st_size
        return 0


def read_all(
    places: Sequence[str], vault: Path | None, name: str | None, progress: StageProgress | None
) -> Iterator[Found]:
    for url in filter(is_url, places):
        yield from _guarded(without_secrets(url), _download(url, name or "calendar"))
    entries = [entry for place in places if not is_url(place) for entry in _entries(Path(place).expanduser(), vault)]
    done, total = 0, sum(entry.size for entry in entries)

    def report(position: int) -> None:
        if progress:
            progress("Importing", done + position, total)

    for entry in entries:
        shown = one_line(entry.path)
        if isinstance(entry.kind, Unread):
            yield shown, entry.kind
        elif entry.kind is None:
            yield shown, entry.path
        else:
            yield from _guarded(shown, _read(entry.path, entry.kind, report))
        done += entry.size
        report(0)


def _guarded(shown: str, reading: Iterator[Evidence | Unread]) -> Iterator[Found]:
    try:
        for found in reading:
            yield shown, found
    except Exception as error:
        yield shown, Unread(redact(cause_of(error)))


def _download(url: str, name: str) -> Iterator[Evidence | Unread]:
    from garner.intake.formats.ics import MAX_CALENDAR_MB

    source = Input(io.BytesIO(fetch(url, MAX_CALENDAR_MB)), f"{name}.ics", date.today().isoformat())
    yield from formats.CALENDAR.read(source)


def _read(path: Path, kind: formats.Format, report: Callable[[int], None]) -> Iterator[Evidence | Unread]:
    with path.open("rb") as file:
        source = Input(file, one_line(path.name), date.fromtimestamp(path.stat().st_mtime).isoformat())
        for found in kind.read(source):
            yield found
            report(file.tell())


def _entries(path: Path, vault: Path | None, named: bool = True) -> Iterator[_Entry]:
    """What is only skipped in a folder is a fault in a path that was asked for by name."""
    try:
        if cause := _passed_over(path, vault, named):
            yield _Entry(path, Unread(cause, is_fault=named))
        elif not path.is_dir():
            yield _Entry(path, _kind_of(path, named))
        elif named and all(child.name.startswith(".") for child in path.iterdir()):
            yield _Entry(path, Unread("the folder is empty. If it is on another disk, mount that."))
        else:
            for child in sorted(path.iterdir()):
                yield from _entries(child, vault, named=False)
    except OSError as error:
        yield _Entry(path, Unread(cause_of(error)))


def _kind_of(path: Path, named: bool) -> formats.Format | Unread | None:
    if path.is_file() and ((kind := formats.format_of(path)) or formats.is_transcript(path)):
        return kind
    return Unread(_UNKNOWN_KIND, is_fault=named)


def _passed_over(path: Path, vault: Path | None, named: bool) -> str | None:
    if not path.exists():
        return "there is no such file or folder. Check the path."
    real = Path(os.path.realpath(path))
    if vault and real.is_relative_to(vault / GARNER_FOLDER):
        return "it is Garner's own."
    if vault and real.is_relative_to(vault) and real.suffix.lower() == ".md":
        return "it is a note of this vault, and needs no importing. `garner adopt` vets it."
    if not named and path.name.startswith(".") and not formats.is_maildir(path):
        return "it is hidden."
    if not named and path.is_symlink() and path.is_dir():
        return "it is a link to a folder. Name it to import it."
    return None
