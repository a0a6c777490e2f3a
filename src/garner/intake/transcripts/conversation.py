"""A staged conversation, and how it is laid out in an evidence record."""

from enum import StrEnum
from hashlib import blake2b
from typing import Literal

from msgspec import Struct

from garner.index.evidence import Evidence, Form

Role = Literal["person", "agent"]

_TITLE_LENGTH = 80
_ECHO = "echo"


class Mode(StrEnum):
    EXECUTION = "execution"
    DISCUSSION = "discussion"
    MIXED = "mixed"


class Turn(Struct, frozen=True):
    role: Role
    text: str
    day: str  # YYYY-MM-DD, in the brain's time zone when it was staged
    line: int = 0  # where its text starts in the item's, counted from 1
    echoes: bool = False  # the agent had just been told something by Garner, so nothing is to be learned from it
    key: str = ""  # names its content, so that it is staged once


class Conversation(Struct, frozen=True):
    """One staged part. A long or resumed conversation has several, which share `series` and sort by `start`."""

    host: str
    project: str  # the name of the folder that it was held in, or ""
    mode: Mode
    series: str
    turns: tuple[Turn, ...]
    start: int = 0  # how many turns came before this part
    title: str = ""


def read(item: Evidence) -> Conversation:
    """Who said what comes from the record's details, so no text can pass for another speaker's turn."""
    lines, turns, details = item.text.split("\n"), [], item.details
    for entry in details.get("turns", ()):
        role, day, first, last, key, *marks = entry.split()
        text = "\n".join(lines[int(first) - 1 : int(last)])
        turns.append(Turn("person" if role == "person" else "agent", text, day, int(first), _ECHO in marks, key))
    host, project, series = (str(details.get(name, "")) for name in ("host", "project", "series"))
    mode, start = Mode(str(details.get("mode", Mode.MIXED))), int(str(details.get("start", 0)))
    return Conversation(host, project, mode, series, tuple(turns), start, item.title)


def write(conversation: Conversation, origin: str = "") -> Evidence:
    """The record for a conversation of at least one turn, whose text is already scrubbed."""
    blocks, entries, line = [], [], 1
    for turn in conversation.turns:
        last = line + 1 + turn.text.count("\n")
        key = turn.key or digest(turn.role, turn.day, turn.text)
        blocks.append(f"{turn.role.capitalize()}, {turn.day}:\n{turn.text}")
        entries.append(f"{turn.role} {turn.day} {line + 1} {last} {key}" + f" {_ECHO}" * turn.echoes)
        line = last + 2
    opening = next((turn for turn in conversation.turns if turn.role == "person"), conversation.turns[0])
    return Evidence(
        ref=digest(Form.CONVERSATION, *(entry.split()[4] for entry in entries)),
        form=Form.CONVERSATION,
        title=" ".join((conversation.title or opening.text).split())[:_TITLE_LENGTH],
        text="\n\n".join(blocks),
        date=conversation.turns[-1].day,
        date_from="conversation",
        origin=origin,
        # Not the record's own `series`, under which a later part would replace the earlier ones.
        details={
            "host": conversation.host,
            "project": conversation.project,
            "mode": conversation.mode.value,
            "series": conversation.series,
            "start": str(conversation.start),
            "turns": entries,
        },
    )


def names_of(turn: Turn) -> tuple[str, str]:
    """A turn is named twice: by its words and their time, and by all the words that led up to it."""
    return turn.key[:16], turn.key[16:]


def digest(*parts: str) -> str:
    return blake2b("\0".join(parts).encode(errors="replace"), digest_size=8).hexdigest()
