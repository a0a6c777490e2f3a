"""The rulebook as an agent is served it, with nothing that names what it may not see."""

import re
from typing import Any

from msgspec import Struct

from garner.index.space import Space
from garner.intake.rulebook import DREAM_PATH, INGEST_PATH, companion
from garner.rules.policy import Policy
from garner.rules.policy_file import prose_of
from garner.store.policy import read_policy_text

# The folder lists and ignore patterns are left out.
_RULES = (
    "version", "signature", "protected_paths", "off_limits", "suppressed_sources", "retention_days", "worth_keeping",
    "proactive_delivery", "inbox", "agents_may_capture", "agents_may_write", "ways", "contract_types", "max_note_mb",
    "reply_tokens",
)  # fmt: skip
_PATH_LISTS = ("protected_paths", "suppressed_sources")


class Rules(Struct, frozen=True):
    settings: dict[str, Any]
    policy: str  # the text below the settings
    dream: str
    ingest: str


def served(space: Space) -> Rules:
    policy = space.policy
    private = _private_names(policy)
    settings = {name: getattr(policy, name) for name in _RULES}
    for name in _PATH_LISTS:
        settings[name] = [one for one in settings[name] if not (private.search(one) or policy.private_folder(one))]
    texts = (prose_of(read_policy_text(space.store)), companion(space, DREAM_PATH), companion(space, INGEST_PATH))
    return Rules(settings, *(private.sub("[withheld]", text) for text in texts))


def _private_names(policy: Policy) -> re.Pattern[str]:
    """A private folder's name, with any path that goes on from it."""
    names = {folder.rpartition("/")[2] for folder in policy.private_folders} - {""}
    either = "|".join(map(re.escape, sorted(names, key=len, reverse=True))) or "(?!)"
    return re.compile(rf"(?<!\w)(?:{either})(?!\w)(?:/[^\n`\],;]*)?", re.IGNORECASE)
