"""One mail: who wrote what to whom, and the names of its attachments."""

import codecs
import email
import re
from collections.abc import Iterator
from email.errors import MissingHeaderBodySeparatorDefect
from email.headerregistry import HeaderRegistry
from email.message import Message
from email.policy import Compat32, compat32
from email.utils import getaddresses, parsedate_to_datetime
from itertools import count
from typing import Any, cast

import webencodings

from garner.errors import InputError
from garner.index.evidence import Evidence, Form
from garner.intake.formats.common import MB, Input, make_item, one_line, tidy
from garner.intake.formats.html import visible_text
from garner.intake.formats.replies import own_words

MAX_MAIL_MB = 50
MAX_HEADERS_MB = 1
MAX_PARTS = 1000
MAX_NESTING = 20  # every line is compared with the boundary of each part around it

_MAX_HEADER = 10_000
_AS_TEXT = HeaderRegistry(use_default_map=False)
_HEADER_END = re.compile(rb"\n\r?\n|\r\r(?!\n)")
_SPACED_NAME = re.compile(rb"^([\w-]{1,60})[ \t]+:", re.MULTILINE)  # obsolete, and `email` takes it for the body
_ESCAPED_FROM = re.compile(r"^>(?=From )", re.MULTILINE)
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+")
_YEARS = range(1960, 2200)


class _Part(Message):
    """Refuses as the parser reaches a limit, rather than once it has done the work."""

    def __init__(self, policy: Compat32 = compat32) -> None:
        super().__init__(policy)
        self._depth, self._numbers = 0, count(1)

    def attach(self, payload: Any) -> None:
        payload._depth, payload._numbers = self._depth + 1, self._numbers
        if payload._depth > MAX_NESTING or next(self._numbers) > MAX_PARTS:
            raise InputError(
                f"it is over the limit of {MAX_PARTS:,} parts, nested {MAX_NESTING} deep. Remove its attachments."
            )
        super().attach(payload)


class _AsWritten(Compat32):
    """The newer policies reject boundaries that real programs write, and raise on odd headers."""

    def header_fetch_parse(self, name: str, value: str) -> str:
        written = value[:_MAX_HEADER]
        return " ".join(
            (written if written.isascii() else _unlabelled(written.encode(errors="surrogateescape"))).split()
        )


def read(source: Input) -> Iterator[Evidence]:
    yield mail(source, source.read(MAX_MAIL_MB))


def mail(source: Input, data: bytes) -> Evidence:
    message = _parse(data)
    subject, senders, sent = _header(message, "subject"), _people(message, "from"), _sent(message)
    parts = list(_leaves(message))
    body = "\n\n".join(_text(part) for part in parts if _is_body(part))
    heading = {
        "Subject": subject,
        "From": _listed(senders),
        "To": _listed(_people(message, "to")),
        "Cc": _listed(_people(message, "cc")),
        "Date": sent[0] if sent else "",
        "Attached": ", ".join(filter(None, map(_attachment, parts))),
    }
    lines = [f"{label}: {value}" for label, value in heading.items() if value]
    name, address = senders[0] if senders else ("", "")
    date, date_from = sent or source.date
    return make_item(
        source,
        Form.MAIL,
        "\n".join([*lines, "", own_words(tidy(body), subject)]),
        identity=_header(message, "message-id") or _header(message, "date"),
        title=subject or "(no subject)",
        date=date,
        date_from=date_from,
        author=name or address or None,
        sender=address.casefold() or None,
    )


def without_bom(data: bytes) -> bytes:
    if data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        raise InputError("it is saved as UTF-16, which no mail is. Save it as UTF-8.")
    return data.removeprefix(codecs.BOM_UTF8)


def _unlabelled(data: bytes) -> str:
    """Mail that names no character set, or only ASCII, is read as mail programs read it."""
    try:
        return data.decode("utf-8-sig")
    except UnicodeDecodeError:
        return data.decode("windows-1252", "replace")


def _parse(data: bytes) -> Message:
    if len(data) > MAX_MAIL_MB * MB:
        raise InputError(f"it is over the limit of {MAX_MAIL_MB} MB for a mail. Remove its attachments.")
    data = without_bom(data).lstrip()
    end = found.start() if (found := _HEADER_END.search(data)) else len(data)
    if end > MAX_HEADERS_MB * MB:
        raise InputError(f"its headers are over the limit of {MAX_HEADERS_MB} MB, or no blank line ends them.")
    message = email.message_from_bytes(_SPACED_NAME.sub(rb"\1:", data[:end]) + data[end:], _Part, policy=_AsWritten())
    if not any(name in message for name in ("from", "subject", "to")):
        raise InputError("it has no From, To or Subject header, or a broken line above them. Save the mail again.")
    if any(isinstance(defect, MissingHeaderBodySeparatorDefect) for defect in message.defects):
        raise InputError("one of its header lines is broken, or no blank line ends them. Save the mail again.")
    return message


def _decoded(value: str) -> str:
    return one_line(_AS_TEXT("text", value))


def _header(message: Message, name: str) -> str:
    return _decoded(message.get(name, ""))


def _people(message: Message, name: str) -> list[tuple[str, str]]:
    """Names and addresses. A name is decoded after the split, so that it can't pass for an address."""
    people = [(_decoded(shown), _decoded(address)) for shown, address in getaddresses(message.get_all(name, []))]
    if (valid := [person for person in people if _ADDRESS.fullmatch(person[1])]) or not (
        written := _header(message, name)
    ):
        return valid
    return [(written, "")]


def _listed(people: list[tuple[str, str]]) -> str:
    return ", ".join(f"{name} <{address}>" if name and address else name or address for name, address in people)


def _sent(message: Message) -> tuple[str, str] | None:
    stamps = [(value, "mail sent") for value in message.get_all("date", [])]
    stamps += [(value.rpartition(";")[2], "mail received") for value in message.get_all("received", [])]
    for stamp, date_from in stamps:
        try:
            day = parsedate_to_datetime(stamp).date()
        except ValueError, OverflowError:
            continue
        if day.year in _YEARS:
            return day.isoformat(), date_from
    return None


def _leaves(part: Message) -> Iterator[Message]:
    """The parts in order, with only the plainest of any alternatives that has text."""
    if part.get_content_maintype() != "multipart" or not part.is_multipart():
        yield part
        return
    branches = [list(_leaves(inner)) for inner in part.get_payload() if isinstance(inner, Message)]
    if part.get_content_subtype() == "alternative":
        written = (leaves for leaves in branches if any(_is_body(leaf) and _text(leaf).strip() for leaf in leaves))
        branches = [next(written, [])] if any(_is_body(leaf) for leaves in branches for leaf in leaves) else branches
    for leaves in branches:
        yield from leaves


def _attachment(part: Message) -> str:
    """Its name, or else its type, so that no part goes unread in silence."""
    return _decoded(part.get_filename("") or ("" if _is_body(part) else part.get_content_type()))


def _is_body(part: Message) -> bool:
    if part.get_content_maintype() == "multipart":
        raise InputError("its parts can't be told apart, since their boundary is missing. Save the mail again.")
    is_text = part.get_content_type() in ("text/plain", "text/html")
    return is_text and part.get_content_disposition() != "attachment"


def _text(part: Message) -> str:
    charset, data = part.get_content_charset() or "us-ascii", cast("bytes", part.get_payload(decode=True))
    try:
        text: str = _unlabelled(data) if charset in ("us-ascii", "ascii") else webencodings.decode(data, charset)[0]
    except LookupError:
        raise InputError(f"its character set, {one_line(charset)}, is unknown. Save the mail as UTF-8.") from None
    text = _ESCAPED_FROM.sub("", text)
    return visible_text(text) if part.get_content_subtype() == "html" else text
