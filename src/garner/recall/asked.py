"""The record of questions: who asked what, and what they were served.

It is a file on this machine, beside the index, so no search writes to a synced folder. Every search passes
through `record`, which therefore makes one append, never waits for the disk and imports nothing in the usual case.
A server's nodes keep it in their database instead.
"""

import os
import sqlite3
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import TYPE_CHECKING, Literal

import msgspec
from msgspec import Struct

from garner.errors import UnavailableError, VaultError
from garner.home import ASKED_FILES, MISSED_FILE
from garner.index import log
from garner.recall.results import Answer, CompiledFrom, SearchResult
from garner.rules.constitution import Action, Actor, Surface
from garner.store.change import timestamp

if TYPE_CHECKING:
    from garner.index.space import Space

Kind = Literal["search", "ask", "unvetted"]  # the last is the owner's `search --unvetted`

FILE_BYTES = 4 << 20  # then the file becomes the older of two
OFF_LIMITS = "(off limits)"
FORGOTTEN = "(forgotten)"

_LONGEST_QUESTION = 500
_MOST_SERVED = 100
_HASH_DIGITS = 16
_REVISIT_SECONDS, _REVISIT_QUESTIONS = 600, 10
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT | getattr(os, "O_BINARY", 0)
# Each secret that `redact` knows has one of these labels or is a long word. Loading it takes milliseconds.
_SECRET_LABELS = ("pass", "pwd", "secret", "token", "key", "://", "authorization")
_SECRET_LENGTH = 16


class Asked(Struct, frozen=True):
    id: str  # which the result carries
    at: str
    actor: str
    name: str | None  # of the agent
    surface: str
    kind: Kind
    question: str
    status: str  # an answer's; for a search, `found` or `none`
    mode: str
    milliseconds: float
    served: dict[str, str]  # by path, best first, the start of its content hash
    pages: Sequence[CompiledFrom]
    unvetted_matches: int
    by_owner: bool = False
    teams: Sequence[str] = ()  # the paths served that are the team's, on a server


def record(
    spaces: Sequence[Space], actor: Actor, kind: Kind, question: str, result: SearchResult | Answer, started: float
) -> str | None:
    """`started` is by `time.perf_counter`. Returns the record's id, or None if it couldn't be written.

    It is kept in the asker's own space. A team's space, if it is the first, only counts it.
    """
    space = min(spaces, key=lambda one: one.shared)
    if isinstance(result, Answer):
        hits, status, pages = result.citations, str(result.status), result.compiled_from
    else:
        hits, status, pages = result.hits, "found" if result.hits else "none", []
    try:
        asked = Asked(
            os.urandom(8).hex(),
            timestamp(time.time()),
            actor.id,
            actor.name,
            actor.surface,
            kind,
            _keepable(space, question),
            status,
            result.mode,
            round((time.perf_counter() - started) * 1000, 1),
            {hit.path: hit.hash[:_HASH_DIGITS] for hit in hits[:_MOST_SERVED]},
            pages,
            result.unvetted_matches,
            actor.decides,
            list({hit.path: None for hit in hits[:_MOST_SERVED] if hit.space != space.name}),
        )
        for one in spaces:
            asked = _without_forgotten(one, asked)
        if actor.surface is Surface.WEB and (earlier := _just_asked(space, asked)):
            return earlier.id
        line = msgspec.json.encode(asked)
        if common := space.store.common:
            common.add_question(line)
            if kind != "unvetted" and (asked.teams or not hits):  # what one's own notes answer isn't the team's affair
                tally(spaces[0], kind, status in ("found", "answered"))
            return asked.id
        _append(str(space.local), line)
        if kind == "ask" and status != "answered":
            (space.local / MISSED_FILE).write_text(asked.id)
    except OSError, UnicodeError, sqlite3.Error, UnavailableError, VaultError:
        return None
    return asked.id


def tally(space: Space, figure: str, is_good: bool) -> None:
    if space.shared and space.store.common:
        space.store.common.tally(figure, is_good)


def _just_asked(space: Space, asked: Asked) -> Asked | None:
    """A browser loads an answer again on the way back from each source. That isn't asking again."""
    since = timestamp(time.time() - _REVISIT_SECONDS)
    for one in islice(questions(space), _REVISIT_QUESTIONS):
        alike = msgspec.structs.replace(asked, id=one.id, at=one.at, milliseconds=one.milliseconds)
        if one.at >= since and msgspec.json.encode(one) == msgspec.json.encode(alike):
            return one
    return None


def _keepable(space: Space, question: str) -> str:
    if space.policy.off_limits_in(question):
        return OFF_LIMITS
    folded = question.casefold()
    if any(map(folded.__contains__, _SECRET_LABELS)) or max(map(len, question.split()), default=0) >= _SECRET_LENGTH:
        from garner.rules.secrets import redact

        question = redact(question)
    return question[:_LONGEST_QUESTION]


def _without_forgotten(space: Space, asked: Asked) -> Asked:
    """Asking after what was forgotten must not write it down again."""
    if not log.has_forgotten(space.db):
        return asked
    shows_in, is_blind = _forgetting(space)
    return msgspec.structs.replace(
        asked,
        question=FORGOTTEN if is_blind or shows_in(asked.question) else asked.question,
        served={path: digest for path, digest in asked.served.items() if not shows_in(path)},
        pages=[page for page in asked.pages if not shows_in(page.page)],
        teams=[path for path in asked.teams if not shows_in(path)],
    )


def _forgetting(space: Space) -> tuple[Callable[[str], bool], bool]:
    """What recognises forgotten things, and whether some tombstone has yet to arrive, so that it can't."""
    from garner.index.forgotten import Forgotten

    db = space.db
    return space.remembered(
        "forgetting", lambda: (Forgotten(db).shows_in, bool(log.missing_records(db, [Action.FORGET])))
    )


def _append(folder: str, line: bytes) -> None:
    path = folder + os.sep + ASKED_FILES[0]
    file = os.open(path, _APPEND, 0o600)
    try:
        os.write(file, b"\n" + line)  # the break goes first, so a line that a kill cut short spoils no other
        size = os.lseek(file, 0, os.SEEK_CUR)
    finally:
        os.close(file)
    if size > FILE_BYTES:
        with suppress(OSError):
            if os.path.getsize(path) >= size:  # else another process has just done it
                os.replace(path, folder + os.sep + ASKED_FILES[1])


def questions(space: Space) -> Iterator[Asked]:
    """Newest first."""
    decode = msgspec.json.Decoder(Asked).decode
    for line in space.store.common.questions() if space.store.common else _lines(space):
        try:
            asked = decode(line)
        except ValueError:
            continue
        yield asked


def _lines(space: Space) -> Iterator[bytes]:
    for name in ASKED_FILES:
        try:
            lines = (space.local / name).read_bytes().split(b"\n")
        except FileNotFoundError:
            continue
        except OSError as error:
            raise VaultError(f"The record of questions under GARNER_HOME can't be read: {error}.") from error
        yield from reversed(lines)


def served_paths(space: Space) -> set[str]:
    """Whatever this machine has cited, as far back as the record goes."""
    return {path for asked in questions(space) if asked.kind != "unvetted" for path in asked.served}
