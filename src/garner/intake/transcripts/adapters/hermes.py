"""Hermes: the `state.db` of each profile, and the JSON session files of older installs."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from garner.intake.transcripts import files
from garner.intake.transcripts.events import (
    Edited,
    Event,
    Json,
    Prompted,
    Recalled,
    Said,
    Sample,
    Session,
    Used,
    uses_garner,
)
from garner.intake.transcripts.files import blocks, inner, numbers, prose, string

HOST = "hermes"

_STRUCTURED = "\0json:"
_SUMMARIES = ("[CONTEXT COMPACTION", "[CONTEXT SUMMARY]:")
_NOTE = re.compile(r"\A\[System note:.*?\](?:[ \t]*(?:\n|\Z)|(?![^\n\]]*+\]))", re.DOTALL)
_TOKENS = ("input_tokens", "output_tokens", "cache_write_tokens", "cache_read_tokens")


def logs() -> Iterable[Path]:
    usual = Path(os.environ.get("LOCALAPPDATA", "~"), "hermes") if os.name == "nt" else "~/.hermes"
    root = Path(os.environ.get("HERMES_HOME") or usual).expanduser()
    # An install that has a database may write each session as a file too, without its turns' times.
    return [*root.glob("state.db"), *root.glob("profiles/*/state.db")] or root.glob("sessions/session_*.json")


def claims(sample: Sample) -> bool:
    if sample.head.startswith(files.SQLITE):
        return {"sessions", "messages"} <= files.tables(sample.path)
    keys = set(re.findall(rb'"(session_id|session_start|messages|profile_id)"\s*:', sample.head))
    return sample.path.suffix.lower() == ".json" and b"session_id" in keys and len(keys) >= 3


def read(path: Path) -> Iterator[Event]:
    if not files.sample(path).head.startswith(files.SQLITE):
        for session in files.each_object(path):
            yield from _session(session, blocks(session.get("messages")))
        return
    with files.database(path) as db:  # the columns differ from one version to the next
        for session in db.execute("SELECT * FROM sessions ORDER BY started_at"):
            rows = db.execute("SELECT * FROM messages WHERE session_id = ? ORDER BY id", (session["id"],))
            yield from _session(session, rows)


def _session(session: Json, messages: Iterable[Json]) -> Iterator[Event]:
    name = str(session.get("id") or session.get("session_id"))
    at = session.get("started_at") or session.get("session_start") or session.get("created_at")
    settings = inner(session, "model_config") or files.parsed(string(session, "model_config")) or {}
    source = string(session, "source") or string(session, "platform")
    unattended = source in ("subagent", "cron", "kanban") or "_delegate_from" in settings
    unattended |= session.get("chat_type") in ("group", "channel")
    folder = string(session, "cwd") or string(settings, "cwd")
    yield Session(name, folder, string(session, "title"), at, (source,), unattended)
    for message in messages:
        undone = (message.get("active") == 0 and not message.get("compacted")) or message.get("state") == "rewound"
        if not undone:
            yield from _message(message)
    yield Used(name, string(session, "model"), at, *numbers(inner(session, "usage") or session, *_TOKENS))


def _message(message: Json) -> Iterator[Event]:
    content, at = message.get("content") or message.get("text"), message.get("timestamp")
    if isinstance(content, str) and content.startswith(_STRUCTURED):
        content = files.any_json(content.removeprefix(_STRUCTURED))
    text = prose(content).strip()
    if text.startswith(_SUMMARIES):
        return
    if message.get("role") == "user":
        if not (text := _NOTE.sub("", text).strip()).startswith("[System:"):
            yield Prompted(text) if text.startswith("[IMPORTANT:") else Said("person", text, at)
    elif message.get("role") == "assistant":
        yield Said("agent", text, at)
        calls = message.get("tool_calls")
        for call in blocks(files.any_json(calls) if isinstance(calls, str) else calls):
            function = inner(call, "function") or call
            if function.get("name") in ("write_file", "patch"):
                yield Edited()
            elif uses_garner(function.get("name"), function.get("arguments")):
                yield Recalled()
