"""A page as a PDF, by WeasyPrint."""

import logging

from garner import extras
from garner.errors import InputError
from garner.learning.reports import limits


def pdf_of(html: str) -> bytes:
    try:
        from weasyprint import HTML, URLFetcher
    except ImportError as error:
        raise InputError(f"{extras.missing('A PDF', 'pdf')} Or ask for HTML, which a browser can print.") from error
    except OSError as error:
        advice = "`apt install libpango-1.0-0 libpangoft2-1.0-0 libharfbuzz-subset0`, or `brew install pango`"
        raise InputError(f"A PDF needs the Pango library, which can't be loaded. Run {advice}.") from error
    logging.getLogger("weasyprint").setLevel(logging.ERROR)  # it warns of each style in a chart, and then draws it
    # The page refers to nothing. Should it ever, no protocol is allowed.
    document = HTML(string=html, url_fetcher=URLFetcher(allowed_protocols=())).render()
    limits.check_pages(len(document.pages))
    return bytes(document.write_pdf())
