"""What a model, a curator or a rule found, before it is checked."""

from enum import StrEnum
from typing import Any

import msgspec
from msgspec import Struct

from garner.rules.policy import Keepsake


class Finding(Struct, frozen=True):
    kind: Keepsake
    quote: str
    text: str = ""  # a decision or a section in the finder's own words
    note: str = ""
    subject: str = ""
    predicate: str = ""
    value: str = ""
    since: str = ""
    until: str = ""


class Outline(Finding, frozen=True):
    """An agent's closing summary with the request that it answers. Only a rule makes one."""

    request: str = ""


class Fault(StrEnum):
    """Why a finding makes no card."""

    UNREADABLE = "not the JSON that was asked for"
    NO_QUOTE = "the quote is not in the evidence"
    INVENTED = "has a name, number or date that the evidence lacks"
    KNOWN = "known already, or already asked"
    UNWANTED = "not worth keeping, by the policy or the conversation's mode"
    BARRED = "off limits, sensitive or forgotten"
    NO_NOTE = "no note may take it"
    SURPLUS = "more than one source may give"


class DroppedError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def finding_in(given: Any) -> Finding | None:
    """Models write null for what they leave out, and a number where text was asked for."""
    if not isinstance(given, dict):
        return None
    fields = {name: str(value) for name, value in given.items() if isinstance(value, str | int | float)}
    try:
        msgspec.json.encode(fields)  # refuses half a surrogate pair
        return msgspec.convert(fields | {"kind": fields.get("kind", "").lower()}, Finding)
    except msgspec.ValidationError, UnicodeError:
        return None
