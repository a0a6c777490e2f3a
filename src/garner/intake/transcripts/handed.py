"""A conversation that was read on a person's machine and handed to a server, which never sees the log."""

import re
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError
from garner.intake.formats.common import tidy
from garner.intake.transcripts.parts import project_of
from garner.intake.transcripts.talks import PART_CHARACTERS, Talk
from garner.rules.secrets import redact

_HOST = re.compile(r"[\w .-]{1,80}")
_KEY = re.compile(r"[0-9a-f]{32}")


class Handed(Struct, frozen=True):
    host: str
    machine: str
    origin: str  # the log's name
    talk: Talk


def scrubbed(handed: Handed) -> Handed:
    """Without secrets, and without the path to its folder. The sender does this, and the server does it again."""
    talk, session = handed.talk, handed.talk.session
    exchanges = [
        replace(one, typed=_clean(one.typed), turns=[replace(turn, text=_clean(turn.text)) for turn in one.turns])
        for one in talk.exchanges
    ]
    session = replace(session, folder=project_of(session), title=redact(session.title))
    return replace(handed, talk=replace(talk, session=session, exchanges=exchanges))


def checked(handed: Handed) -> Handed:
    """A record keeps these fields in a layout of its own, which a stray space would break for good."""
    turns = [turn for exchange in handed.talk.exchanges for turn in exchange.turns]
    is_sound = all(_KEY.fullmatch(t.key) and _is_day(t.day) and 0 < len(t.text) <= 2 * PART_CHARACTERS for t in turns)
    if not (is_sound and _HOST.fullmatch(handed.host) and 0 <= handed.talk.start < 1 << 32):
        raise InputError("That conversation isn't as Garner reads one from a log. Send it with `garner connect`.")
    return scrubbed(handed)


def _clean(text: str) -> str:
    return redact(tidy(text))


def _is_day(text: str) -> bool:
    try:
        return date.fromisoformat(text).isoformat() == text
    except ValueError:
        return False
