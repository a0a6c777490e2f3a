"""TOML, through tomlkit."""

import re
import tomllib
from typing import Any

import tomlkit

from garner.hosts.syntax import Keys, newline_of

# Lines up to the last setting before the next table.
_SETTINGS = r"(?:(?:[ \t]*(?:#.*)?\r?\n)*+[ \t]*[^\s\[#].*\n?)*+"


class Toml:
    def load(self, text: str) -> Any:
        return tomllib.loads(text)

    def put(self, text: str, keys: Keys, value: Any) -> str:
        # A table at the very end leaves every other byte alone, and is valid unless its parent is written inline.
        table = value
        for key in reversed(keys):
            table = {key: table}
        appended = text + (("\n" if text else "") + tomlkit.dumps(table)).replace("\n", newline_of(text))
        try:
            self.load(appended)
        except ValueError:
            document = tomlkit.parse(text)
            _parent(document, keys)[keys[-1]] = value
            return tomlkit.dumps(document)
        return appended

    def drop(self, text: str, keys: Keys) -> str:
        # tomlkit would take the comments that follow a table along with it, so tables are cut out as text.
        name = r"\.".join(f'"?{re.escape(str(key))}"?' for key in keys)
        table = rf"^\[{name}(?:\.[^]\n]+)?\].*\n?{_SETTINGS}"
        # The line break that `put` added goes too, unless it is all that parts two lines of the person's.
        cut = re.sub(rf"(?m)(?:\r?\n)?(?:{table}(?:\r?\n(?=\[{name}\.))?)+(?=\Z|\r?\n)|{table}", "", text)
        if cut != text:
            return cut
        document = tomlkit.parse(text)
        del _parent(document, keys)[keys[-1]]
        return tomlkit.dumps(document)


def _parent(document: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        document = document[key]
    return document
