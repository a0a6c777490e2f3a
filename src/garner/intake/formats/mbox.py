"""A mailbox of any size, read one message at a time."""

import re
from collections.abc import Iterator
from functools import partial
from typing import BinaryIO

from garner.errors import InputError
from garner.index.evidence import Evidence
from garner.intake.formats.common import MB, Input, Unread, attempt
from garner.intake.formats.eml import MAX_MAIL_MB, mail, without_bom

# Stricter than `mailbox`, which also splits a message at a sentence that begins with "From".
_SEPARATOR = re.compile(rb"From (?:\S{0,300} {1,9}[A-Z][a-z]{2},? .{0,20}\d:\d\d.{0,40}|-? ?\r?)\n")


def read(source: Input) -> Iterator[Evidence | Unread]:
    lines = (without_bom(line).strip() for line in iter(partial(source.file.readline, MB), b""))
    opening = next(filter(None, lines), b"")
    if opening.split(b" ")[0] != b"From":
        raise InputError('it is no mailbox, since it doesn\'t begin with "From ". If it is one mail, name it .eml.')
    if b"\r" in opening:
        raise InputError("its lines end in CR alone, as on an old Mac. Save it with LF or CRLF line ends.")
    for number, data in enumerate(_messages(source.file), 1):
        yield attempt(f"message {number}", partial(mail, source, data))


def _messages(file: BinaryIO) -> Iterator[bytes]:
    """Of a message that is too big, only enough is kept to tell that it is."""
    message = bytearray()
    while line := file.readline(MB):
        if _SEPARATOR.match(line):
            yield bytes(message)
            message.clear()
        elif len(message) <= MAX_MAIL_MB * MB:
            message += line
    yield bytes(message)
