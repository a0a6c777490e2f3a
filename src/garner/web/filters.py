"""Wording for templates."""

import re
from collections.abc import Callable
from datetime import date, datetime
from typing import Any

from markupsafe import Markup, escape

from garner.recall import citation
from garner.recall.results import Hit
from garner.web import notes
from garner.web.addresses import is_import, source_url


def count(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"


def day(given: str | date | None) -> str:
    """`2 Jan 2027`, by this machine's clock if it has a time. What isn't a whole date stays as it is."""
    try:
        moment = datetime.fromisoformat(str(given))
        moment = moment.astimezone() if moment.tzinfo else moment
    except (ValueError, OverflowError):
        return str(given or "")
    return f"{moment.day} {moment:%b %Y}"


def code(text: str) -> Markup:
    """Garner's own messages put commands in backticks."""
    return Markup(re.sub(r"`([^`\n]+)`", r"<code>\1</code>", str(escape(text))))


def vetting(cited: Hit) -> str:
    way = citation.WAYS.get(cited.way or "", "not vetted")
    return f"{way.capitalize()} {day(cited.vetted_at) if cited.way else ''}".strip()


FILTERS: dict[str, Callable[..., Any]] = {
    "code": code,
    "count": count,
    "day": day,
    "is_import": is_import,
    "place": citation.place,
    "quotation": notes.quotation,
    "receipt": citation.receipt,
    "source_url": source_url,
    "thousands": "{:,}".format,
    "vetting": vetting,
    "words": citation.words,
}
