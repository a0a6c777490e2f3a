"""ChatGPT's export, as a ZIP or its JSON."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from garner.intake.transcripts.events import Event, Json, Recalled, Said, Sample, Session, uses_garner
from garner.intake.transcripts.files import blocks, each_object, inner, prose, string

HOST = "chatgpt"

_HIDDEN = ("is_visually_hidden_from_conversation", "is_user_system_message")
_CITATION = re.compile("\ue200[^\ue200\ue201]*\ue201")


def logs() -> Iterable[Path]:
    return ()


def claims(sample: Sample) -> bool:
    keys = set(re.findall(rb'"(mapping|children|author)"\s*:', sample.head))
    return keys == {b"mapping", b"children", b"author"}


def read(path: Path) -> Iterator[Event]:
    for chat in each_object(path):
        name = chat.get("conversation_id") or chat.get("id") or chat.get("create_time")
        yield Session(str(name), title=string(chat, "title"), at=chat.get("create_time"))
        for node in _shown_branch(inner(chat, "mapping"), string(chat, "current_node")):
            yield from _message(inner(node, "message"))


def _shown_branch(nodes: Json, last: str) -> list[Json]:
    """The other branches were edited or regenerated away."""
    if last not in nodes:
        last = max(reversed(nodes), key=lambda name: _made(inner(nodes, name)), default="")
    branch: dict[str, Json] = {}
    while last in nodes and last not in branch:
        branch[last] = inner(nodes, last)
        last = string(branch[last], "parent")
    return list(reversed(branch.values()))


def _made(node: Json) -> float:
    return made if isinstance(made := inner(node, "message").get("create_time"), int | float) else 0


def _message(message: Json) -> Iterator[Event]:
    author, content = inner(message, "author"), inner(message, "content")
    if uses_garner(author.get("name")) or uses_garner(message.get("recipient")):
        yield Recalled()
    shown = message.get("recipient") in (None, "all") and not any(map(inner(message, "metadata").get, _HIDDEN))
    if shown and author.get("role") in ("user", "assistant"):
        parts = [{"type": part.get("content_type")} | part for part in blocks(content.get("parts"))]
        text = _CITATION.sub("", prose(parts)) if content.get("content_type") != "user_editable_context" else ""
        yield Said("person" if author["role"] == "user" else "agent", text, message.get("create_time"))
