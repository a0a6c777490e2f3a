"""What every reader is given, what it may yield, and the one way to make an item."""

import hashlib
import re
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any, BinaryIO

import msgspec
from msgspec import Struct

from garner.errors import InputError
from garner.index.evidence import Evidence, Form
from garner.rules.secrets import redact

MB = 1024 * 1024
MAX_ITEM_CHARACTERS = 1_000_000

_LINE_BREAK = re.compile(r"\r{0,2}\n|[\r\x0b\x0c\x85\u2028\u2029]")
_UNSHOWN = re.compile(r"[\x00-\x08\x0e-\x1f\x7f-\x9f\ud800-\udfff\ufeff\ufffe\u200b\u00ad\U000e0000-\U000e007f]")
_COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,30}[A-Za-z]")
_BLANK_LINES = re.compile(r"\n{3,}")


class Input(Struct, frozen=True):
    file: BinaryIO
    name: str
    modified: str  # YYYY-MM-DD

    @property
    def date(self) -> tuple[str, str]:
        """For an item that states no date, with where it comes from."""
        from garner.markdown.dates import date_in_name

        named = date_in_name(self.name)
        return (named, "file name") if named else (self.modified, "modified")

    def read(self, limit_mb: int) -> bytes:
        data = self.file.read(limit_mb * MB + 1)
        if len(data) > limit_mb * MB:
            raise InputError(f"it is over the limit of {limit_mb} MB for its kind. Import it in parts.")
        return data


class Unread(Struct, frozen=True):
    """A part of a file that gave no item, while the rest may have."""

    cause: str
    is_fault: bool = True
    series: str | None = None  # of an event that is there, but can't be read


class Problem(Struct, frozen=True):
    path: str
    cause: str


# A reader raises InputError if the file as a whole can't be read.
Reader = Callable[[Input], Iterable[Evidence | Unread]]


def attempt(part: str, make: Callable[[], Evidence], series: str | None = None) -> Evidence | Unread:
    try:
        return make()
    except Exception as error:
        return Unread(redact(f"{part}: {cause_of(error)}"), series=series)


def cause_of(error: Exception) -> str:
    """Parsers raise all manner of errors on damaged input, and none should cost the rest of an import."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"it can't be read: {error.strerror.lower()}. Check the path and its permissions."
    return f"it is damaged ({one_line(redact(str(error)))[:160] or type(error).__name__}). Export it again."


def decode(data: bytes) -> str:
    import webencodings

    try:
        text: str = webencodings.decode(data, "utf-8", errors="strict")[0]
    except UnicodeDecodeError:
        raise InputError("it isn't UTF-8 text. Save it as UTF-8.") from None
    if "\0" in text:
        raise InputError("it holds NUL bytes, so it isn't UTF-8 text. Save it as UTF-8.")
    return with_lf(text)


def unfolded(calendar: bytes) -> bytes:
    """Done before decoding, since some programs fold a line within a character."""
    return re.sub(rb"\r?\n[ \t]", b"", calendar)


def with_lf(text: str) -> str:
    return _LINE_BREAK.sub("\n", text)


def tidy(text: str) -> str:
    lines = unicodedata.normalize("NFC", _UNSHOWN.sub("", _COLOUR_CODE.sub("", with_lf(text)))).split("\n")
    return _BLANK_LINES.sub("\n\n", "\n".join(line.rstrip() for line in lines)).strip("\n")


def one_line(text: object) -> str:
    return " ".join(tidy(str(text or "")).split())


def fingerprint(*parts: object) -> str:
    return hashlib.sha256(msgspec.json.encode(parts)).hexdigest()[:16]


def make_item(source: Input, form: Form, text: str, *, identity: str = "", **fields: Any) -> Evidence:
    """Every field is redacted. The same words are the same item, unless their `identity` differs."""
    if len(text) > MAX_ITEM_CHARACTERS:
        raise InputError(f"its text is over the limit of {MAX_ITEM_CHARACTERS:,} characters. Import it in parts.")
    fields = _redacted({"text": text, "origin": source.name, **fields})
    return Evidence(ref=fingerprint(form, one_line(identity), fields["text"].split()), form=form, **fields)


def _redacted(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _redacted(inner) for name, inner in value.items()}
    if isinstance(value, list):
        return [_redacted(inner) for inner in value]
    return redact(tidy(value)) if isinstance(value, str) else value
