"""The models and budgets that the owner has set for a space on this machine. None of it is read from the vault."""

import re
from collections.abc import Callable, Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from garner.errors import InputError, VaultError
from garner.home import home
from garner.llm.errors import NoModelError
from garner.store import disk
from garner.store.lock import Lock

if TYPE_CHECKING:
    from garner.index.space import Space

_FILE = "models.json"

Dollars = Annotated[float, Meta(ge=0, le=1_000_000)]


class Purpose(StrEnum):
    DREAM = "dream"
    SUMMARY = "summary"
    ANSWER = "answer"
    TEND = "tend"
    JUDGE = "judge"
    GAPS = "gaps"


class Provider(StrEnum):
    ANTHROPIC = "anthropic"
    OPENAI = "openai"  # or any endpoint that speaks its chat protocol
    COMMAND = "command"
    CLAUDE = "claude"  # the person's own `claude -p`


class Model(Struct, frozen=True, forbid_unknown_fields=True):
    provider: Provider
    name: Annotated[str, Meta(min_length=1, max_length=200)]
    url: str = ""
    key_env: str = ""  # the name of the variable that holds the key
    command: tuple[str, ...] = ()
    local: bool = False  # and so free
    price: tuple[Dollars, Dollars] | None = None  # of a million tokens in, and out
    timeout: Annotated[float, Meta(gt=0, le=3600)] = 120
    allow_sensitive: bool = False
    allow_private: bool = False

    def __post_init__(self) -> None:
        if not (self.url if self.provider in (Provider.ANTHROPIC, Provider.OPENAI) else self.command):
            raise ValueError("a model needs its `url` or its `command`")


class Budgets(Struct, frozen=True, forbid_unknown_fields=True):
    daily: Dollars = 1.0
    monthly: Dollars = 10.0


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    models: dict[Purpose, Model] = {}  # naming one is the consent for that purpose
    budgets: Budgets = Budgets()


def purpose_named(name: str) -> Purpose:
    if name not in tuple(Purpose):
        raise InputError(f"There is no purpose {name!r}. Give one of: {', '.join(Purpose)}.")
    return Purpose(name)


def purposes_named(given: str | Iterable[str]) -> list[Purpose]:
    names = [name.strip() for name in given.split(",")] if isinstance(given, str) else list(given)
    return list(Purpose) if names == ["all"] else [purpose_named(name) for name in names]


def naming(purposes: str | Iterable[str], model: Model | None) -> Callable[[Settings], Settings]:
    """The edit that names a model for these purposes, or with None takes theirs away."""
    given = dict.fromkeys(purposes_named(purposes), model)
    return lambda old: replace(old, models={purpose: one for purpose, one in (old.models | given).items() if one})


def of(space: Space) -> Settings:
    """On a server the operator names the models, for every space alike."""
    return read(home() if space.store.common else space.local)


def read(local: Path) -> Settings:
    try:
        return msgspec.json.decode((local / _FILE).read_text("utf-8-sig"), type=Settings)
    except FileNotFoundError:
        return Settings()
    except (OSError, ValueError) as error:
        raise NoModelError(f"{local / _FILE} can't be read: {error}. Mend it, or delete it and start again.") from error


def update(local: Path, edit: Callable[[Settings], Settings]) -> None:
    try:
        with Lock(local / "models.lock"):
            data = msgspec.json.encode(edit(read(local)))
            msgspec.json.decode(data, type=Settings)  # only decoding checks the ranges
            disk.write_atomically(str(local / _FILE), msgspec.json.format(data))
    except msgspec.ValidationError as error:
        problem = re.sub(r"`\$.*\.(\w+).*`", r"\1", str(error))
        raise InputError(f"That setting is out of range: {problem}. Nothing was changed.") from None
    except OSError as error:
        raise VaultError(f"Can't write to {local / _FILE}: {error.strerror}. Fix that and try again.") from error
