"""The kinds of file that can be imported. A new one is a module with a `read` function, and a row here."""

from collections.abc import Callable
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from garner.intake.formats.common import Reader


class Format(Struct, frozen=True):
    module: str  # imported when a file needs it
    suffixes: tuple[str, ...]
    claims: Callable[[Path], bool] | None = None  # for files that are known by where they are

    @property
    def read(self) -> Reader:
        read: Reader = import_module(f"{__name__}.{self.module}").read
        return read


def is_maildir(folder: Path) -> bool:
    return (folder / "cur").is_dir() or ((folder / "new").is_dir() and (folder / "tmp").is_dir())


def _in_maildir(file: Path) -> bool:
    return file.parent.name in ("cur", "new") and is_maildir(file.parent.parent)


CALENDAR = Format("ics", (".ics", ".ical"))
FORMATS = (
    Format("eml", (".eml",), _in_maildir),
    Format("mbox", (".mbox",), lambda file: file.name == "mbox"),  # as Apple Mail exports it
    CALENDAR,
    Format("vcf", (".vcf", ".vcard")),
    Format("pdf", (".pdf",)),
    Format("text", (".txt", ".md", ".markdown")),
)
SUFFIXES = ", ".join(format.suffixes[0] for format in FORMATS)


def is_transcript(file: Path) -> bool:
    """Transcripts are known by their content. They are staged turn by turn, so they have no `read` here."""
    from garner.intake.transcripts import logs

    return logs.is_transcript(file)


def format_of(file: Path) -> Format | None:
    for format in FORMATS:
        if file.suffix.lower() in format.suffixes or (format.claims and format.claims(file)):
            return format
    return None
