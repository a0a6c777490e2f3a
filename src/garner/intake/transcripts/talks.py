"""From an adapter's events to what was said: grouped into exchanges, without junk or secrets, and tagged."""

import re
from collections.abc import Iterable, Iterator
from datetime import datetime, tzinfo

from msgspec import Struct, field

from garner.intake.formats.common import tidy
from garner.intake.transcripts.conversation import Mode, Turn, digest
from garner.intake.transcripts.events import Damaged, Edited, Event, Prompted, Recalled, Said, Session, Used, time_of
from garner.intake.transcripts.modes import mode_of
from garner.rules.secrets import redact

PART_CHARACTERS = 12_000
OWN_PROMPT = "[garner]"

_HELD_CHARACTERS = 1_000_000  # a conversation with more prose is tagged a stretch at a time
_JUNK = re.compile(
    r"Read HEARTBEAT\.md|\[?(?:OpenClaw )?heartbeat(?: poll| check)?\]?\W*\d*\Z|\[cron:|A new session was started via"
    r"|Pre-compaction memory flush|# AGENTS\.md|<(?:environment_context|user_instructions|skill|turn_aborted)>"
    r"|Warmup\Z|/[\w:-]+\Z",
    re.IGNORECASE,
)
_NOTHING_TO_SAY = ("HEARTBEAT_OK", "NO_REPLY", "[SILENT]")


class Exchange(Struct):
    """A typed turn and the agent's replies."""

    typed: str
    turns: list[Turn] = field(default_factory=list)
    edited: bool = False


class Talk(Struct, frozen=True):
    session: Session
    mode: Mode
    exchanges: list[Exchange]
    start: int  # how many turns came before


class Silent(Struct, frozen=True):
    """A session that a person may have held, in which nothing typed was found."""

    session: Session


class Usage(Struct, frozen=True):
    session: Session
    used: Used
    at: datetime


def talks(
    events: Iterable[Event], modified: datetime, zone: tzinfo | None = None
) -> Iterator[Talk | Silent | Usage | Damaged]:
    """`modified` dates a session that states no time. `zone` gives turns their days; by default, the machine's."""
    held: _Held | None = None
    for event in events:
        if isinstance(event, Damaged):
            yield event
        elif isinstance(event, Session):
            yield from held.finish() if held else ()
            held = _Held(event, modified, zone)
        else:
            held = held or _Held(Session(""), modified, zone)
            if found := held.take(event):
                yield found
    yield from held.finish() if held else ()


class _Held:
    def __init__(self, session: Session, modified: datetime, zone: tzinfo | None) -> None:
        self._session, self._zone = session, zone
        self._time = time_of(session.at) or modified
        self._exchanges: list[Exchange] = []
        self._open: Exchange | None = None
        self._usage: Usage | None = None
        self._chain = self._last = ""
        self._size = self._start = 0
        self._prompted = self._typed = self._internal = self._echoes = False

    def take(self, event: Said | Prompted | Edited | Recalled | Used) -> Talk | Usage | None:
        if isinstance(event, Used):
            return self._count(event)
        if isinstance(event, Recalled):
            self._echoes = True
        elif isinstance(event, Edited):
            if self._open:
                self._open.edited = True
        elif isinstance(event, Prompted) or event.role == "person":
            self._prompt(event)
        elif self._open:
            self._reply(self._open, event)
        return self._release() if self._size > _HELD_CHARACTERS else None

    def finish(self) -> Iterator[Talk | Silent | Usage]:
        if self._usage:
            yield self._usage
        if self._exchanges:
            yield self._release()
        elif not (self._typed or self._internal or self._session.unattended):
            yield Silent(self._session)

    def _count(self, used: Used) -> Usage | None:
        """A response may come as several rows, so each waits for the next."""
        last = self._usage
        if self._internal or not (used.input or used.output or used.cache_read or used.cache_write):
            return None
        repeats = last and last.used.key == used.key
        if not last or not repeats or used.output > last.used.output:
            self._usage = Usage(self._session, used, time_of(used.at) or self._time)
        return None if repeats else last

    def _prompt(self, event: Said | Prompted) -> None:
        text = event.text.strip()
        self._internal |= text.startswith(OWN_PROMPT) and not self._prompted
        self._prompted = True
        if isinstance(event, Prompted) or self._internal or self._session.unattended or _JUNK.match(text):
            self._open = None
        elif text and not (self._open and self._last == f"person {text}"):
            self._typed, self._echoes, self._last = True, False, f"person {text}"
            self._open = Exchange(redact(tidy(text)))
            self._exchanges.append(self._open)
            self._add(self._open, event, self._open.typed)

    def _reply(self, exchange: Exchange, event: Said) -> None:
        text = event.text.strip()
        if text == _NOTHING_TO_SAY[0] and len(exchange.turns) == 1 and "heartbeat" in exchange.typed.lower():
            self._exchanges.pop()  # a heartbeat in the owner's own wording
            self._open = None
        elif text and text not in _NOTHING_TO_SAY and self._last != f"agent {text}":  # Codex logs a reply twice
            self._last = f"agent {text}"
            self._add(exchange, event, redact(tidy(text)))

    def _add(self, exchange: Exchange, event: Said, text: str) -> None:
        """Keys are made from redacted text, or a short password could be guessed from one."""
        stated = time_of(event.at)
        self._time = stated or self._time
        day, echoes = self._time.astimezone(self._zone).date().isoformat(), self._echoes and event.role == "agent"
        for number, piece in enumerate(_pieces(text)):
            self._chain = digest(self._chain, event.role, piece)
            when = f"{stated.timestamp()} {number}" if stated else f"{self._session.id} {self._chain}"
            exchange.turns.append(
                Turn(event.role, piece, day, 0, echoes, digest(event.role, when, piece) + self._chain)
            )
        self._size += len(text) + 100

    def _release(self) -> Talk:
        mode = mode_of((exchange.typed, exchange.edited) for exchange in self._exchanges)
        talk = Talk(self._session, mode, self._exchanges, self._start)
        self._start += sum(len(exchange.turns) for exchange in self._exchanges)
        self._open = self._open and Exchange(self._open.typed, edited=self._open.edited)
        self._exchanges, self._size = [self._open] if self._open else [], 0
        return talk


def _pieces(text: str) -> Iterator[str]:
    """A turn too long for one part is cut at a paragraph, a line or a word."""
    start = 0
    while start < len(text):
        end = start + PART_CHARACTERS
        if end < len(text):
            gaps = (text.rfind(gap, end - PART_CHARACTERS // 2, end) for gap in ("\n\n", "\n", " "))
            end = next((place for place in gaps if place > 0), end)
        if piece := text[start:end].strip():
            yield piece
        start = end
