"""Quick capture. It needs no index, so it costs the same in any vault."""

import re
import time
from itertools import count

from msgspec import Struct

from garner.errors import InputError, StaleError
from garner.markdown.edits import portable_name, yaml_scalar
from garner.rules.constitution import Action, Actor
from garner.rules.policy import Policy
from garner.store.change import Change, commit
from garner.store.paths import vault_path
from garner.store.policy import read_policy
from garner.store.protocol import Store

_NAME_WORDS = 8
_MAX_AUTHOR_LENGTH = 80
_NUMBERED_TRIES = 20


class Captured(Struct, frozen=True):
    id: str
    path: str


def capture(store: Store, actor: Actor, text: str, author: str | None, policy: Policy | None = None) -> Captured:
    """The note's own properties come first, so nothing in the text can pass for them."""
    policy = policy or read_policy(store)
    policy.require(actor, Action.CAPTURE)
    note = _frontmatter(author) + body_of(text)
    try:
        size = len(note.encode())
    except UnicodeEncodeError:
        raise InputError("The text isn't valid Unicode. Send it as UTF-8.") from None
    if size > policy.max_note_bytes:
        raise InputError(f"The text is over the limit of {policy.max_note_mb} MB for a note. Capture it in parts.")
    if actor.is_agent:
        policy.require_writable(f"{policy.inbox}/")
        policy.require_within_limits(text)
    stem = f"{vault_path(policy.inbox)}/{time.strftime('%Y-%m-%d')} {_name(text)}"
    for attempt in count(1):
        change = Change(actor, Action.CAPTURE)
        suffix = "" if attempt == 1 else f" ({attempt if attempt < _NUMBERED_TRIES else change.id})"
        path = vault_path(f"{stem}{suffix}.md")
        change.write(path, None, note)
        try:
            commit(store, None, change)
        except StaleError:
            continue
        break
    return Captured(change.id, path)


def _frontmatter(author: str | None) -> str:
    lines = ["---", "type: inbox", f"captured: {time.strftime('%Y-%m-%dT%H:%M:%S')}"]
    if author:
        lines.append(f"author: {yaml_scalar(' '.join(author.split())[:_MAX_AUTHOR_LENGTH])}")
    return "\n".join([*lines, "---", "", ""])


def body_of(text: str) -> str:
    if not (text := text.removeprefix("\ufeff").strip("\r\n")).strip():
        raise InputError("There is nothing to capture: the text is empty.")
    return text.replace("\r\n", "\n") + "\n"


def _name(text: str) -> str:
    first_line = re.search(r"\w.*", text[:1000])
    return portable_name(" ".join(first_line[0].split()[:_NAME_WORDS]) if first_line else "Capture")
