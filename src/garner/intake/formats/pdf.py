"""The text layer of a PDF."""

import re
from collections.abc import Iterator
from contextlib import closing

import pypdfium2

from garner.errors import InputError
from garner.index.evidence import Evidence
from garner.intake.formats.common import MAX_ITEM_CHARACTERS, Input, one_line, tidy
from garner.intake.formats.text import document
from garner.markdown.dates import read_date

MAX_PDF_MB = 100
MAX_PAGES = 2000


def read(source: Input) -> Iterator[Evidence]:
    with closing(_open(source)) as pdf:
        if len(pdf) > MAX_PAGES:
            raise InputError(f"it is over the limit of {MAX_PAGES:,} pages. Import it in parts.")
        text, about = tidy("\n\n".join(_pages(pdf))), pdf.get_metadata_dict()
    if not text:
        raise InputError("it has no text, as a scan hasn't. Run it through OCR first.")
    stamp = re.match(r"(?:D:)?(\d{4})(\d\d)(\d\d)", about["CreationDate"])
    created = read_date("-".join(stamp.groups())) if stamp else None
    date = (created, "PDF created") if created else source.date
    yield document(source, text, date, one_line(about["Author"]) or None)


def _open(source: Input) -> pypdfium2.PdfDocument:
    try:
        return pypdfium2.PdfDocument(source.read(MAX_PDF_MB))
    except pypdfium2.PdfiumError as error:
        if error.err_code == pypdfium2.raw.FPDF_ERR_PASSWORD:
            raise InputError("it is locked with a password. Save an unlocked copy.") from None
        raise InputError("it is damaged, or no PDF. Save it again.") from None


def _pages(pdf: pypdfium2.PdfDocument) -> Iterator[str]:
    length = 0
    for page in pdf:
        with closing(page):
            text = page.get_textpage().get_text_range()
        yield text
        if (length := length + len(text)) > 2 * MAX_ITEM_CHARACTERS:
            return  # far more than an item may hold, so it will be refused
