"""The day on which an agent last loaded each skill. It stays on this machine, so loading never writes to the vault."""

import contextlib
from datetime import date
from pathlib import Path

from garner.index.space import Space
from garner.knowledge.names import digest
from garner.rules.layout import SKILL_INSTALLS


def note(space: Space, name: str, day: date) -> None:
    with contextlib.suppress(OSError):
        _file(space, name).parent.mkdir(exist_ok=True)
        _file(space, name).write_bytes(day.isoformat().encode())


def last_loaded(space: Space, name: str) -> str | None:
    try:
        return date.fromisoformat(_file(space, name).read_bytes().decode()).isoformat()
    except OSError, ValueError:
        return None


def is_measured(space: Space) -> bool:
    """A host reads an installed skill without telling Garner."""
    return not (space.local / SKILL_INSTALLS).exists()


def _file(space: Space, name: str) -> Path:
    return space.local / "skills-loaded" / digest(name)
