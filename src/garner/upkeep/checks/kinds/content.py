"""A file has the same content as another, or contains a text."""

from unicodedata import normalize

from garner.upkeep.checks.machine import Content, Machine, MismatchError


def matches(machine: Machine, path: str, other: str) -> None:
    require_same(machine.read(other), machine.read(path))


def contains(machine: Machine, path: str, text: str) -> None:
    require_text(machine.read(path), text)


def require_same(expected: Content, found: Content) -> None:
    if expected.data != found.data:
        raise MismatchError(f"{found.name} differs from {expected.name}", (expected, found))


def require_text(found: Content, text: str) -> None:
    encoding = "utf-16" if found.data.startswith((b"\xff\xfe", b"\xfe\xff")) else "utf-8"
    if normalize("NFC", text) not in normalize("NFC", found.data.decode(encoding, errors="replace")):
        raise MismatchError(f"{found.name} doesn't contain “{text}”")
