"""The day on which an agent last loaded each skill. It is only a memo, so loading never writes to the vault."""

from datetime import date

from garner.index import memos
from garner.index.space import Space
from garner.knowledge.names import digest
from garner.rules.layout import SKILL_INSTALLS


def note(space: Space, name: str, day: date) -> None:
    memos.write(space, _memo(name), day.isoformat().encode())


def last_loaded(space: Space, name: str) -> str | None:
    try:
        return date.fromisoformat(memos.read(space, _memo(name)).decode()).isoformat()
    except ValueError:
        return None


def is_measured(space: Space) -> bool:
    """A host reads an installed skill without telling Garner."""
    return not (space.local / SKILL_INSTALLS).exists()


def _memo(name: str) -> str:
    return f"skills-loaded/{digest(name)}"
