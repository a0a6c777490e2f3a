"""The languages that hosts' settings are written in. Each edits text in place, and `drop` is the inverse of `put`."""

from typing import Any, Protocol

Keys = tuple[str | int, ...]


class Syntax(Protocol):
    def load(self, text: str) -> Any:
        """Raises ValueError with the place and cause, and without quoting the text, which may hold keys."""

    def put(self, text: str, keys: Keys, value: Any) -> str:
        """Add a member, or a last item, to a container that exists."""

    def drop(self, text: str, keys: Keys) -> str: ...


def newline_of(text: str) -> str:
    return "\r\n" if "\r\n" in text else "\n"


def line_start(text: str, position: int) -> int:
    return text.rfind("\n", 0, position) + 1
