"""Contacts, in vCard 2.1, 3 and 4. Each card is an item, with one line for each fact."""

import calendar
import io
import quopri
import re
from collections.abc import Iterator
from functools import partial

from msgspec import Struct
from vobject.base import getLogicalLines, parseLine

from garner.errors import InputError
from garner.index.evidence import Evidence, Form
from garner.intake.formats.common import Input, Unread, attempt, decode, make_item, one_line
from garner.knowledge.findings import ORGANISATION, PERSON
from garner.markdown.dates import read_date

MAX_CONTACTS_MB = 100

_PREDICATES = {
    "NICKNAME": "nickname", "EMAIL": "email", "TEL": "phone", "ORG": "employer", "TITLE": "job title", "ROLE": "role",
    "ADR": "address", "URL": "website", "BDAY": "birthday", "ANNIVERSARY": "anniversary",
    **{f"X-{maker}{name.upper()}": name for maker in ("", "MS-", "EVOLUTION-")
       for name in ("anniversary", "spouse", "manager", "assistant")},
    "RELATED": "related to", "X-ABRELATEDNAMES": "related to", "X-ABDATE": "date",
}  # fmt: skip
_WANTED = {*_PREDICATES, "FN", "N", "NOTE", "REV", "KIND", "CLASS", "X-ABLABEL", "X-ABSHOWAS"}
_FURTHER = {"employer": "also works at", "lives in": "also lives in"}  # a second doesn't contradict the first
_LABELS = ("home", "work", "cell", "fax", "pager")
_NAME = re.compile(r"(?:[\w-]+\.)?([\w-]+)[;:]")
_DAY = re.compile(r"(\d{4}|-)-?(\d\d)-?(\d\d)(?:T.*)?")
_NO_YEAR = ("-", "1604")  # Apple writes 1604


class _Field(Struct, frozen=True):
    name: str
    group: str | None
    types: list[str]
    raw: str

    def parts(self, separator: str) -> list[str]:
        parts = re.findall(rf"((?:\\.(?!\Z)|[^{separator}])*+){separator}", self.raw + separator, re.DOTALL)
        return [one_line(", ".join(filter(None, _unescaped(part).splitlines()))).strip(", ") for part in parts]

    @property
    def text(self) -> str:
        return _unescaped(self.raw)


def read(source: Input) -> Iterator[Evidence | Unread]:
    card: list[str] | None = None
    number = 0
    for line, _ in getLogicalLines(io.StringIO(decode(source.read(MAX_CONTACTS_MB)))):
        marker = line.strip().upper()
        if marker == "BEGIN:VCARD":
            if card is not None:
                yield _cut_off(number)
            card, number = [], number + 1
        elif card is not None and marker == "END:VCARD":
            yield attempt(f"card {number}", partial(_contact, source, card))
            card = None
        elif card is not None and (named := _NAME.match(marker)) and named[1] in _WANTED:
            card.append(line)  # photos and keys are never decoded, so a damaged one costs nothing
    if not number:
        raise InputError("it holds no contact, since no line is BEGIN:VCARD. Export it again as vCard.")
    if card is not None:
        yield _cut_off(number)


def _cut_off(number: int) -> Unread:
    return Unread(f"card {number}: it has no END:VCARD line, so it may be cut off. Export it again.")


def _field(line: str) -> _Field:
    name, parameters, value, group = parseLine(line)
    words = ",".join(word for values in parameters for word in values[len(values) > 1 :]).lower().split(",")
    if "quoted-printable" in words:
        charset = next((values[-1] for values in parameters if values[0].upper() == "CHARSET"), "utf-8")
        value = quopri.decodestring(value.encode()).decode(charset, "replace")
    return _Field(name.upper(), group, words, value)


def _unescaped(raw: str) -> str:
    return re.sub(r"\\([\\,;:nN\"])", lambda match: "\n" if match[1] in "nN" else match[1], raw)


def _contact(source: Input, lines: list[str]) -> Evidence:
    fields = [field for field in map(_field, lines) if field.raw.strip("; ")]
    first = {field.name: field for field in reversed(fields)}
    said = {name: one_line(field.text) for name, field in first.items()}
    facts = list(dict.fromkeys(_facts(fields)))
    values = {predicate: value for predicate, _, value in reversed(facts)}
    facts = [
        (_FURTHER.get(what, what) if value != values[what] else what, label, value) for what, label, value in facts
    ]
    family, given, *_ = [*first["N"].parts(";"), ""] if "N" in first else ("", "")
    plain = f"{given} {family}".strip()
    name = said.get("FN") or plain or values.get("employer") or values.get("email") or values.get("phone")
    if not name:
        raise InputError("it has no name, mail address or phone number. Give it one, and export it again.")
    shown_as = {said.get("KIND", "").lower(), said.get("X-ABSHOWAS", "").lower()}
    is_company = bool(shown_as & {"org", "company"}) or name == values.get("employer")
    facts = [fact for fact in facts if not (is_company and fact[0] in ("employer", "lives in"))]
    aliases = [plain] * (not is_company) + [value for what, _, value in facts if what in ("nickname", "email")]
    rows = [f"{what.capitalize()}{f' ({label})' if label else ''}: {value}" for what, label, value in facts]
    revised = read_date(_day(said.get("REV", "")))
    date, date_from = (revised, "contact revised") if revised else source.date
    return make_item(
        source,
        Form.CONTACT,
        "\n".join([name, *rows, "", *(field.text for field in fields if field.name == "NOTE")]),
        title=name,
        date=date,
        date_from=date_from,
        private=said.get("CLASS", "").upper() in ("PRIVATE", "CONFIDENTIAL"),
        details={
            "kind": ORGANISATION if is_company else PERSON,
            "aliases": [alias for alias in dict.fromkeys(aliases) if alias and alias != name],
            "predicates": [predicate for predicate, _, _ in facts],
            "values": [value for _, _, value in facts],
        },
    )


def _facts(fields: list[_Field]) -> Iterator[tuple[str, str, str]]:
    """Predicate, label and value, in an order that doesn't depend on the program that wrote the card."""
    own_labels = {field.group: one_line(field.text).strip("_$!<>") for field in fields if field.name == "X-ABLABEL"}
    order = list(_PREDICATES)
    for field in sorted((field for field in fields if field.name in _PREDICATES), key=lambda f: order.index(f.name)):
        label = own_labels.get(field.group, "").lower() if field.group else ""
        label = label or ", ".join(word for word in _LABELS if word in field.types)
        yield from (fact for fact in _said_by(field, _PREDICATES[field.name], label) if fact[2])


def _said_by(field: _Field, predicate: str, label: str) -> list[tuple[str, str, str]]:
    value = one_line(field.text).removeprefix("tel:").removeprefix("mailto:")
    match predicate:
        case "nickname":
            return [(predicate, "", name) for name in field.parts(",")]
        case "employer":
            employer, *units = field.parts(";") or [""]
            return [(predicate, "", employer), ("department", "", ", ".join(filter(None, units)))]
        case "address":
            parts = field.parts(";")
            town = parts[3] if label == "home" and len(parts) > 3 else ""
            return [(predicate, label, ", ".join(filter(None, parts))), ("lives in", "", town)]
        case "birthday" | "anniversary":
            return [(predicate, "", _day(value))]
        case "date":
            return [(label or predicate, "", _day(value))]
        case "related to":
            kinds = (word for word in field.types if word.isalpha() and word not in ("text", "uri"))
            relation = label or next(kinds, "")
            return [(relation or predicate, "", "" if value.startswith("urn:") else value)]
    return [(predicate, label, value)]


def _day(written: str) -> str:
    if not (match := _DAY.fullmatch(written)) or not 1 <= int(match[2]) <= 12:
        return written
    year, month, day = match.groups()
    return f"{int(day)} {calendar.month_name[int(month)]}" if year in _NO_YEAR else f"{year}-{month}-{day}"
