"""From what was said to records: leaving out what is known, forgotten or off limits, and cutting the rest to size."""

import re
from collections.abc import Iterator
from pathlib import PureWindowsPath

from msgspec.structs import replace

from garner.index.evidence import Evidence
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.intake.formats.common import one_line
from garner.intake.transcripts import conversation, known
from garner.intake.transcripts.conversation import Conversation, Turn, digest, names_of
from garner.intake.transcripts.events import Session
from garner.intake.transcripts.talks import PART_CHARACTERS, Exchange, Talk
from garner.rules.secrets import redact

_Placed = tuple[int, Turn]  # with how many turns came before it


class Parts:
    """The conversations of one commit, seen together with those that the index has."""

    def __init__(self, space: Space, private: bool) -> None:
        known.follow(space)
        self._db, self._policy, self._private = space.db, space.policy, private
        self._forgotten = Forgotten(space.db)
        self._added: set[str] = set()
        self.new: list[Evidence] = []
        self.known: set[str] = set()  # refs
        self.off_limits = self.forgotten = 0  # turns

    def add(self, host: str, talk: Talk, origin: str) -> None:
        session = talk.session
        labels = self._shown(project_of(session)), talk.mode, series_of(host, session)
        for part in _cut(self._new_turns(talk)):
            turns = tuple(turn for _, turn in part)
            held = Conversation(host, *labels, turns, part[0][0], self._shown(session.title))
            item = replace(conversation.write(held, self._shown(origin)), private=self._private)
            if self._forgotten.covers(item):
                self.forgotten += len(turns)
            else:
                self.new.append(item)

    def _new_turns(self, talk: Talk) -> Iterator[list[_Placed]]:
        """Those of each exchange."""
        counted = 2 if talk.session.forked else 1  # two sessions may open alike, so only a fork is known by that
        names = (name for exchange in talk.exchanges for turn in exchange.turns for name in names_of(turn)[:counted])
        holders, position = known.holders(self._db, names), talk.start
        for exchange in talk.exchanges:
            new = []
            for place, turn in enumerate(exchange.turns, position):
                own = names_of(turn)[:counted]
                if refs := [holders[name] for name in own if name in holders]:
                    self.known.add(refs[0])
                elif self._added.isdisjoint(own):
                    self._added.update(names_of(turn))
                    new.append((place, turn))
            position += len(exchange.turns)
            if new:
                yield self._allowed(talk.session, exchange, new)

    def _allowed(self, session: Session, exchange: Exchange, turns: list[_Placed]) -> list[_Placed]:
        """A reply goes with the turn that it answers, since it may speak of the same thing without naming it."""
        asked = f"{session.title}\n{project_of(session)}\n{exchange.typed}"
        within = [] if self._policy.off_limits_in(asked) else [t for t in turns if not self._is_off_limits(t[1])]
        kept = [] if self._forgotten.named_in(exchange.typed) else [t for t in within if not self._is_forgotten(t[1])]
        self.off_limits += len(turns) - len(within)
        self.forgotten += len(within) - len(kept)
        return kept

    def _is_off_limits(self, turn: Turn) -> bool:
        return self._policy.off_limits_in(turn.text)

    def _is_forgotten(self, turn: Turn) -> bool:
        return self._forgotten.has_turn(turn.key) or self._forgotten.named_in(turn.text)

    def _shown(self, label: str) -> str:
        spaced = re.sub(r"[-_]", " ", label)
        return "" if self._policy.off_limits_in(spaced) or self._forgotten.named_in(label) else redact(one_line(label))


def project_of(session: Session) -> str:
    return PureWindowsPath(session.folder).name  # which takes either slash, as a log may be from any system


def series_of(host: str, session: Session) -> str:
    return digest(host, session.id)


def _cut(exchanges: Iterator[list[_Placed]]) -> Iterator[list[_Placed]]:
    """Between exchanges, unless one is too long by itself."""
    part: list[_Placed] = []
    size = 0
    for turns in exchanges:
        whole = sum(map(_size, turns))
        for number, placed in enumerate(turns):
            if part and size + (_size(placed) if number else whole) > PART_CHARACTERS:
                yield part
                part, size = [], 0
            part.append(placed)
            size += _size(placed)
    if part:
        yield part


def _size(placed: _Placed) -> int:
    return len(placed[1].text) + 22  # with the line that names its speaker
