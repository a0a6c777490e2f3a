"""Named sources, which are read again each night. They are this machine's own, and never enter the vault."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, NotFoundError
from garner.intake.fetch import is_url, without_secrets
from garner.intake.ingest import Choices, Deciding, Import, Ingested, Problem
from garner.intake.private_file import PrivateFile
from garner.intake.reading import read_all
from garner.progress import StageProgress
from garner.rules.constitution import Actor
from garner.store.change import timestamp

_FAILURES_KEPT = 20


class LastRead(Struct, frozen=True):
    at: str
    added: int
    known: int
    removed: int
    failed: list[Problem]


class Source(Struct, frozen=True):
    """A named source as it may be shown."""

    name: str
    places: list[str]  # of a URL, only its host
    trust: bool
    sender: str | None
    calendar: str | None
    private: bool
    last: LastRead | None


class _Saved(Struct, frozen=True):
    places: list[str]
    choices: Choices
    last: LastRead | None = None
    events: dict[str, str] = {}  # the series of each event that it held, by ref


class Sources:
    def __init__(self, local: Path, vault: Path | None, actor: Actor, deciding: Deciding) -> None:
        self._file = PrivateFile(local / "sources.json", dict[str, _Saved], "name the sources again")
        self._vault, self._actor, self._deciding = vault, actor, deciding

    def listed(self) -> list[Source]:
        return [_shown(name, saved) for name, saved in sorted(self._file.load().items())]

    def remove(self, name: str) -> None:
        with self._file.editing() as sources:
            if not sources.pop(name, None):
                raise NotFoundError(f"No source is named {name}. `garner sources` lists them.")

    def add(self, name: str, places: Sequence[str], choices: Choices, progress: StageProgress | None) -> Ingested:
        """Reads it, and keeps it unless that failed altogether."""
        if not (name := name.strip()) or is_url(name):
            raise InputError("A source needs a short name, such as --name school.")
        whole = [place if is_url(place) else os.path.abspath(os.path.expanduser(place)) for place in places]
        before = self._file.load().get(name)
        # Under an old name, other places are another source: what the old ones held hasn't gone from anywhere.
        events = before.events if before and before.places == whole else {}
        return self._read(name, _Saved(whole, choices, events=events), progress, by_hand=True)

    def read_again(self, progress: StageProgress | None) -> list[Ingested]:
        return [self._read(name, saved, progress, by_hand=False) for name, saved in sorted(self._file.load().items())]

    def _read(self, name: str, saved: _Saved, progress: StageProgress | None, by_hand: bool) -> Ingested:
        run = Import(self._actor, saved.choices, saved.events, by_hand)

        def held() -> dict[str, str]:
            """What can't be read now is taken to be there still."""
            unsure = {ref: series for ref, series in saved.events.items() if run.unreadable & {series, None}}
            return unsure | run.events

        def gone() -> set[str]:
            elsewhere = [other.events.values() for key, other in self._file.load().items() if key != name]
            return set(saved.events.values()).difference(held().values(), *elsewhere)

        result = run.run(read_all(saved.places, self._vault, name, progress), self._deciding, gone)
        now = timestamp()
        last = LastRead(now, result.added, result.known, result.removed, result.failed[:_FAILURES_KEPT])
        with self._file.editing() as sources:
            if (result.read_any or not result.failed) if by_hand else name in sources:
                sources[name] = replace(saved, last=last, events=held())
                result.source = name
        return result


def _shown(name: str, saved: _Saved) -> Source:
    choices, places = saved.choices, [without_secrets(place) for place in saved.places]
    return Source(
        name, places, choices.trust, choices.cover.sender, choices.cover.calendar, choices.private, saved.last
    )
