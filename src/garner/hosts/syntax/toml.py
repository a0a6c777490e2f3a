"""TOML, through tomlkit."""

import tomllib
from typing import Any

import tomlkit

from garner.hosts.syntax import Keys, newline_of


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
        table = _parent(self.load(text), keys)[keys[-1]]
        for key in reversed(keys):
            table = {key: table}
        newline = newline_of(text)
        as_put = tomlkit.dumps(table).replace("\n", newline)
        before, found, after = text.partition(as_put)
        if found:  # tomlkit would take the comments that follow a table along with it
            return (before if after[:1] not in ("", "\r", "\n") else before.removesuffix(newline)) + after
        document = tomlkit.parse(text)
        del _parent(document, keys)[keys[-1]]
        return tomlkit.dumps(document)


def _parent(document: Any, keys: Keys) -> Any:
    for key in keys[:-1]:
        document = document[key]
    return document
