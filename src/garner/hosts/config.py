"""One settings file of a host, being edited in memory."""

from pathlib import Path
from typing import Any

from garner.errors import InputError
from garner.hosts import files
from garner.hosts.syntax import Keys, Syntax
from garner.hosts.syntax.json import Json
from garner.hosts.syntax.toml import Toml
from garner.hosts.syntax.yaml import Yaml

_BOM = "\ufeff"


class Config:
    """Each edit is made to the text and to the data. The text is written only if it still reads as that data."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.before = files.read(path)
        self._syntax = _syntax_of(path)
        try:
            whole = (self.before or b"").decode()
            self.text = self._original = whole.removeprefix(_BOM)
            self._bom = _BOM if whole.startswith(_BOM) else ""
            self._data = self._load()
        except UnicodeDecodeError:
            raise self._broken("it isn't saved as UTF-8") from None
        except RecursionError:
            raise self._broken("it is nested too deeply") from None
        except ValueError as error:
            raise self._broken(str(error).replace("<string>:", "line ")) from None

    def get(self, keys: Keys, kind: type = object) -> Any:
        """None if it is absent."""
        value = self._data
        for depth, key in enumerate(keys):
            if not isinstance(value, dict):
                raise self._misshapen(keys[:depth], dict)
            if (value := value.get(key)) is None:
                return None
        if not isinstance(value, kind):
            raise self._misshapen(keys, kind)
        return value

    def add(self, keys: Keys, value: Any) -> None:
        """Set a member that is absent, and make the mappings above it."""
        parent = self.get(keys[:-1], dict)
        above = self.get(keys[:-2], dict) if parent is None else None
        if above and keys[-2] in above and self.path.suffix == ".yaml":
            parent = above[keys[-2]] = {}  # `servers:` with nothing under it
        if parent is None:
            self.add(keys[:-1], {keys[-1]: value})
            return
        if keys[-1] in parent:  # a null
            self.delete(keys)
        self._edit(self._syntax.put, keys, value)
        parent[keys[-1]] = value

    def delete(self, keys: Keys) -> None:
        self._edit(self._syntax.drop, keys)
        del self.get(keys[:-1])[keys[-1]]

    def append(self, keys: Keys, item: Any) -> None:
        if (items := self.get(keys, list)) is None:
            self.add(keys, [item])
        else:
            self._edit(self._syntax.put, (*keys, len(items)), item)
            items.append(item)

    def discard(self, keys: Keys, index: int) -> None:
        self._edit(self._syntax.drop, (*keys, index))
        del self.get(keys)[index]

    def prune(self, keys: Keys) -> None:
        """Delete a container if it is empty."""
        if keys[-1] in (self.get(keys[:-1], dict) or ()) and not self.get(keys):
            self._check()
            self._data = self._load()  # TOML's implied tables go by themselves
            if keys[-1] in (self.get(keys[:-1], dict) or ()):
                self.delete(keys)

    @property
    def is_blank(self) -> bool:
        return self.text.strip() in ("", "{}")

    def after(self) -> bytes | None:
        if self.text == self._original:
            return self.before
        self._check()
        return (self._bom + self.text).encode()

    def _load(self) -> Any:
        data = self._syntax.load(self.text)
        if not isinstance(data, dict | None):
            raise ValueError("it doesn't hold a mapping of settings")
        return data or {}

    def _check(self) -> None:
        try:
            if _filled(self._load()) != _filled(self._data):
                raise self._unsafe()
        except ValueError, RecursionError:
            raise self._unsafe() from None

    def _edit(self, change: Any, *arguments: Any) -> None:
        try:
            self.text = change(self.text, *arguments)
        except ValueError, LookupError:
            raise self._unsafe() from None

    def _misshapen(self, keys: Keys, kind: type) -> InputError:
        return self._broken(f"`{'.'.join(map(str, keys))}` should be a {'list' if kind is list else 'mapping'}")

    def _broken(self, cause: str) -> InputError:
        return InputError(f"{self.path} can't be read: {cause}. Nothing was changed. Mend it and run this again.")

    def _unsafe(self) -> InputError:
        return InputError(
            f"{self.path} is written in a way that Garner can't edit without changing other settings. "
            "Nothing was changed. Make the change by hand, as docs/agents.md shows."
        )


def _filled(data: Any) -> Any:
    """Without empty members, which TOML and YAML may spell as nothing at all."""
    if not isinstance(data, dict):
        return data
    members = ((key, _filled(value)) for key, value in data.items())
    return {key: value for key, value in members if value not in (None, {})}


def _syntax_of(path: Path) -> Syntax:
    others: dict[str, Syntax] = {".toml": Toml(), ".yaml": Yaml()}
    # OpenClaw and Cursor allow comments. Claude would ignore a file that has any.
    return others.get(path.suffix, Json(relaxed=path.name in ("openclaw.json", "mcp.json")))
