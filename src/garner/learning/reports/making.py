"""From a text to a report, and from a report to its file."""

import re
from datetime import UTC, date, datetime
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.index.space import Space
from garner.learning.reports import SUBJECTS, limits
from garner.learning.reports.page import Page
from garner.learning.reports.pdf import pdf_of
from garner.learning.reports.shelf import Report, agent_name
from garner.rules.constitution import Actor
from garner.rules.secrets import redact
from garner.store import disk

_PROPERTIES = re.compile(r"\A---[ \t]*\n[\w-]+:.*?\n---[ \t]*(?:\n|\Z)", re.DOTALL)
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f\ud800-\udfff]")


class Output(Struct, frozen=True):
    pdf: bool = False
    file: Path | None = None

    @classmethod
    def of(cls, pdf: bool, file: Path | None, force: bool) -> Output:
        """Checked before any work is done. The file's name may ask for a PDF."""
        if file is None:
            return cls(pdf)
        if file.suffix.lower() not in ((".pdf",) if pdf else (".html", ".htm", ".pdf")):
            raise InputError(f"Give {file} a name that ends in {'.pdf' if pdf else '.html or .pdf'}.")
        if file.exists() and not force:
            raise InputError(f"{file} exists. Give another name, or --force to replace it.")
        return cls(file.suffix.lower() == ".pdf", file.resolve())


class Rendered(Struct, frozen=True):
    id: str | None  # None if it names something forgotten, and so wasn't stored
    title: str
    path: str
    size: int


def view(space: Space, actor: Actor, subject: str, since: date | None, until: date | None) -> str:
    if subject not in SUBJECTS:
        raise NotFoundError(f"There is no report on {subject[:80]!r}. Give one of: {', '.join(SUBJECTS)}.")
    return str(import_module(SUBJECTS[subject]).markdown(space, actor, since, until))


def text_in(file: Path) -> str:
    try:
        if file.suffix.lower() not in (".md", ".markdown", ".txt") or not file.is_file():
            raise InputError(f"{file} is not a Markdown file. Give one whose name ends in .md.")
        limits.check_bytes(file.stat().st_size)
        data = file.read_bytes()
        return data.decode("utf-16" if data[:2] in (b"\xff\xfe", b"\xfe\xff") else "utf-8")
    except UnicodeDecodeError:
        raise InputError(f"{file} isn't UTF-8. Save it as UTF-8 and try again.") from None
    except OSError as error:
        raise InputError(f"{file} can't be read: {error.strerror}.") from error


def draft(markdown: str, actor: Actor, subject: str) -> Report:
    limits.check_text(markdown)
    text = _UNPRINTABLE.sub("\ufffd", re.sub(r"\r\n?", "\n", markdown.removeprefix("\ufeff")))
    text = redact(_PROPERTIES.sub(lambda found: "\n" * found[0].count("\n"), text))  # lines keep their numbers
    if not text.strip():
        raise InputError("There is nothing to report: the text is empty.")
    return Report(Page(text).title, subject, actor.id, datetime.now(UTC), text, agent_name(actor))


def render(report: Report, pdf: bool) -> bytes:
    writer = f"Written by {report.agent}, and not vetted" if report.agent else "Garner"
    html = Page(report.markdown).html(f"{writer} · {report.made.astimezone().date()}")
    data = pdf_of(html) if pdf else html.encode()
    limits.check_bytes(len(data))
    return data


def write(space: Space, key: str | None, report: Report, data: bytes, output: Output) -> Rendered:
    file = output.file or _copies(space) / f"{key or 'unstored'}.{'pdf' if output.pdf else 'html'}"
    try:
        disk.write_atomically(str(file), data)
    except OSError as error:
        raise InputError(f"Can't write to {file}: {error.strerror}. Give another place with --out.") from error
    return Rendered(key, report.title, str(file), len(data))


def remove_copies(space: Space, key: str) -> None:
    for file in _copies(space).glob(f"{key}.*"):
        file.unlink(missing_ok=True)


def _copies(space: Space) -> Path:
    """Within the index, which `forget` throws away."""
    return space.folder / "reports"
