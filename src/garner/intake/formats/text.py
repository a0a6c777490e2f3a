"""Plain text and Markdown. Either is kept as the text that it is."""

from collections.abc import Iterator
from pathlib import PurePath

from garner.errors import InputError
from garner.index.evidence import Evidence, Form
from garner.intake.formats.common import Input, decode, make_item, tidy

MAX_TEXT_MB = 4


def read(source: Input) -> Iterator[Evidence]:
    if not (text := tidy(decode(source.read(MAX_TEXT_MB)))):
        raise InputError("it is empty.")
    yield document(source, text, source.date)


def document(source: Input, text: str, date: tuple[str, str], author: str | None = None) -> Evidence:
    title = PurePath(source.name).stem
    return make_item(source, Form.DOCUMENT, text, title=title, date=date[0], date_from=date[1], author=author)
