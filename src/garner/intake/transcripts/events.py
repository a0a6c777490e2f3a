"""What an adapter is, and the events that it turns a log into. Third parties build on this module."""

import re
from collections.abc import Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, Protocol

from msgspec import Struct

from garner.intake.transcripts.conversation import Role

Json = dict[str, Any]
Moment = str | float | None  # ISO 8601, or seconds or milliseconds since 1970

_GARNER_TOOL = re.compile(r"(?:^|[_.:/-])garner(?:$|[_.:/-])", re.IGNORECASE)
_GARNER_COMMAND = re.compile(
    r"""garner(?:\.exe)?["',\s]+"""
    r"(?:search|ask|read|pages?|review|status|why|dream|gaps|report|log|lint|check|tend|harvest|skills|export)\b"
)


class Session(Struct, frozen=True):
    """Begins a conversation. The events up to the next one belong to it."""

    id: str
    folder: str = ""
    title: str = ""
    at: Moment = None  # stands for turns that state no time
    names: tuple[str, ...] = ()  # of its channel or agent, by which the policy may suppress it
    unattended: bool = False  # a subagent, a scheduled job or a group chat: only its usage counts
    forked: bool = False  # it may replay another's turns under new times


class Said(Struct, frozen=True):
    """What the person typed, or the agent's prose."""

    role: Role
    text: str
    at: Moment = None


class Prompted(Struct, frozen=True):
    """A program set the agent going, so what follows answers no person."""

    text: str = ""


class Edited(Struct, frozen=True):
    """The agent changed a file."""


class Recalled(Struct, frozen=True):
    """The agent used Garner."""


class Used(Struct, frozen=True):
    """One model call. Of those that share a key, in any file, the largest counts."""

    key: str
    model: str
    at: Moment
    input: int  # without the cached tokens
    output: int
    cache_write: int = 0
    cache_read: int = 0
    searches: int = 0
    cache_write_1h: int = 0  # among the cache writes


class Damaged(Struct, frozen=True):
    place: str  # such as "line 7"


Event = Session | Said | Prompted | Edited | Recalled | Used | Damaged


class Sample(Struct, frozen=True):
    """Enough of a file to tell whose it is."""

    path: Path
    head: bytes  # decompressed; of a ZIP, the start of its conversations
    records: list[Json]  # the first few, if it is JSON Lines


class Adapter(Protocol):
    """A module will do."""

    HOST: str

    def logs(self) -> Iterable[Path]: ...

    def claims(self, sample: Sample) -> bool: ...

    def read(self, path: Path) -> Iterable[Event]: ...


def uses_garner(tool: object, arguments: object = None) -> bool:
    """Whether a tool call is one of Garner's MCP tools, or a shell that runs its command."""
    if isinstance(arguments, dict):
        arguments = arguments.get("command") or arguments.get("cmd")
    return bool(_GARNER_TOOL.search(str(tool)) or (arguments and _GARNER_COMMAND.search(str(arguments))))


def time_of(moment: Moment) -> datetime | None:
    """In this machine's zone."""
    try:
        if isinstance(moment, str):
            return datetime.fromisoformat(moment).astimezone()
        return datetime.fromtimestamp(moment / 1000 if moment > 1e11 else moment).astimezone() if moment else None
    except ValueError, TypeError, OverflowError, OSError:
        return None
