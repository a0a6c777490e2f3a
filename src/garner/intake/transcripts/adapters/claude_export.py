"""The export of Claude's web and desktop apps, as a ZIP or its JSON."""

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from garner.intake.transcripts.events import Event, Recalled, Said, Sample, Session, uses_garner
from garner.intake.transcripts.files import blocks, each_object, prose, string

HOST = "claude"


def logs() -> Iterable[Path]:
    return ()


def claims(sample: Sample) -> bool:
    return bool(re.search(rb'"chat_messages"\s*:', sample.head))


def read(path: Path) -> Iterator[Event]:
    for chat in each_object(path):
        messages = blocks(chat.get("chat_messages"))
        yield Session(
            string(chat, "uuid"), title=string(chat, "name"), at=chat.get("created_at"), unattended=not messages
        )
        for message in messages:
            content = blocks(message.get("content"))
            if any(uses_garner(block.get("name")) or uses_garner(block.get("integration_name")) for block in content):
                yield Recalled()
            if message.get("sender") in ("human", "assistant"):
                text = prose(content) if content else string(message, "text")
                yield Said("person" if message["sender"] == "human" else "agent", text, message.get("created_at"))
