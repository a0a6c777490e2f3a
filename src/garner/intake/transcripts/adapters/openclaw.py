"""OpenClaw: each agent's SQLite database, its cold history, and the JSON Lines of older installs."""

import os
import re
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from garner.intake.transcripts import files
from garner.intake.transcripts.events import (
    Damaged,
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

HOST = "openclaw"

_DATABASE = "agent/openclaw-agent.sqlite"
_EDIT_TOOLS = ("write", "edit", "apply_patch", "edit_file", "write_file")
_UNATTENDED = re.compile(r"(?:^|:)(?:cron|hook|subagent|group|channel):")
_CONTEXT = re.compile(
    r"<active_memory_plugin>.*?(?:</active_memory_plugin>|\Z)"
    r"|^(?=[^\n]*⟦openclaw:ctx⟧|(?=[^\n]*:$)[^\n]*\(untrusted[ ,)])[^\n]*(?:\n```.*?(?:\n```|\Z)|(?:\n[^\n]+)*)"
    r"|^System: \[[^\n]*",
    re.DOTALL | re.MULTILINE,
)
_STAMP = re.compile(r"\A\[[A-Z][a-z]{2} \d{4}-\d\d-\d\d \d\d:\d\d[^\]\n]{0,40}\] *")
_IN_GROUP = re.compile(r'"is_group_chat": ?true')


def logs() -> Iterable[Path]:
    root = Path(os.environ.get("OPENCLAW_STATE_DIR") or "~/.openclaw").expanduser()
    patterns = ("sessions/cold/*.jsonl.zst", "sessions/*.jsonl", _DATABASE)
    return (file for pattern in patterns for file in root.glob(f"agents/*/{pattern}"))


def claims(sample: Sample) -> bool:
    if sample.head.startswith(files.SQLITE):
        return "transcript_events" in files.tables(sample.path)
    return any(record.get("type") == "session" and "id" in record for record in sample.records[:1])


def read(path: Path) -> Iterator[Event]:
    if ".checkpoint." in path.name:  # a copy of a session that has its own file
        return
    if not files.sample(path).head.startswith(files.SQLITE):
        yield from files.each_line(path, _Log(path.stem, _keys_beside(path)).events)
        return
    with files.database(path) as db:
        keys = _keys_in(db)
        rows = db.execute("SELECT * FROM transcript_events ORDER BY session_id, seq")
        for name, group in groupby(rows, lambda row: str(row["session_id"])):
            log = _Log(name, keys)
            for row in group:
                record = _record(row)
                yield from log.events(record) if record else [Damaged(f"event {row['seq']} of {name}")]


def _record(row: Json) -> Json | None:
    return files.parsed(row.get("event_json") or files.decompressed(row.get("event_zstd") or b""))


def _keys_in(db: sqlite3.Connection) -> dict[str, str]:
    """A session's key says where it was held, as in `agent:main:cron:digest`."""
    if not db.execute("SELECT 1 FROM sqlite_master WHERE name = 'session_windows'").fetchone():
        return {}
    return {row["session_id"]: row["session_key"] or "" for row in db.execute("SELECT * FROM session_windows")}


def _keys_beside(path: Path) -> dict[str, str]:
    if path.parent.name == "cold" and (database := path.parent.parent.parent / _DATABASE).exists():
        with files.database(database) as db:
            return _keys_in(db)
    with suppress(FileNotFoundError):
        listed = files.parsed((path.parent / "sessions.json").read_bytes()) or {}
        return {string(inner(listed, key), "sessionId"): key for key in listed}
    return {}


class _Log:
    def __init__(self, name: str, keys: dict[str, str]) -> None:
        self._name, self._keys, self._begun = name, keys, False

    def events(self, record: Json) -> Iterator[Event]:
        at, message = record.get("timestamp"), inner(record, "message")
        if not self._begun:
            self._begun = True
            name = (record.get("type") == "session" and string(record, "id")) or self._name
            key = self._keys.get(name) or self._keys.get(self._name, "")
            names = (key, *key.split(":")[1:]) if key else ()
            yield Session(name, string(record, "cwd"), at=at, names=names, unattended=bool(_UNATTENDED.search(key)))
        if record.get("type") != "message":
            return
        at = at or message.get("timestamp")
        if message.get("role") == "user":
            text = prose(message.get("content"))
            typed = _STAMP.sub("", _CONTEXT.sub("", text).strip())
            relayed = inner(message, "provenance").get("kind") in ("inter_session", "internal_system")
            yield Prompted(typed) if relayed or not typed or _IN_GROUP.search(text) else Said("person", typed, at)
        elif message.get("role") == "assistant":
            if usage := inner(message, "usage"):
                tokens = numbers(usage, "input", "output", "cacheWrite", "cacheRead")
                yield Used(f"{record.get('id')} {at}", string(message, "model"), at, *tokens)
            yield Said("agent", prose(message.get("content")).removeprefix("[[reply_to_current]]"), at)
            calls = (block for block in blocks(message.get("content")) if block.get("type") == "toolCall")
            for call in calls:
                if call.get("name") in _EDIT_TOOLS:
                    yield Edited()
                elif uses_garner(call.get("name"), call.get("arguments")):
                    yield Recalled()
