"""Codex CLI: rollout files in the legacy and the paginated dialect, plain or compressed."""

import os
from collections.abc import Iterable, Iterator
from pathlib import Path

from garner.intake.transcripts import files
from garner.intake.transcripts.conversation import digest
from garner.intake.transcripts.events import (
    Edited,
    Event,
    Json,
    Moment,
    Prompted,
    Recalled,
    Said,
    Sample,
    Session,
    Used,
    uses_garner,
)
from garner.intake.transcripts.files import blocks, each_line, inner, numbers, prose, string, texts

HOST = "codex"

_KINDS = ("session_meta", "turn_context", "response_item", "event_msg")
_INJECTED = ("<", "# AGENTS.md")
_AFTER_IDE_CONTEXT = "## My request for Codex:"


def logs() -> Iterable[Path]:
    root = Path(os.environ.get("CODEX_HOME") or "~/.codex").expanduser()
    for folder in (root / "sessions", root / "archived_sessions"):
        yield from folder.rglob("rollout-*.jsonl")
        yield from (file for file in folder.rglob("rollout-*.jsonl.zst") if not file.with_suffix("").exists())


def claims(sample: Sample) -> bool:
    return any(record.get("type") in _KINDS and "payload" in record for record in sample.records)


def read(path: Path) -> Iterator[Event]:
    return each_line(path, _Log(path.name, _has_no_events(files.sample(path).records)).events)


def _has_no_events(records: list[Json]) -> bool:
    """The earliest logs have only response rows. In any other, an event comes before the first reply."""
    marks = (r for r in records if r.get("type") == "event_msg" or inner(r, "payload").get("role") == "assistant")
    return next(marks, {}).get("type") == "response_item"


class _Log:
    def __init__(self, name: str, no_events: bool) -> None:
        self._name, self._no_events, self._model, self._begun = name, no_events, "", False
        self._recorded = False  # whether calls have records of their own, which the running totals repeat
        self._pending: Used | None = None

    def events(self, record: Json) -> Iterator[Event]:
        kind, payload, at = record.get("type"), inner(record, "payload"), record.get("timestamp")
        if not self._begun:  # a later `session_meta` is that of a replayed parent
            self._begun = True
            yield _session(payload if kind == "session_meta" else {}, self._name, at)
        if kind == "turn_context":
            self._model = string(payload, "model") or self._model
        elif kind == "token_usage_record":
            yield from self._call(payload, at)
        elif kind == "event_msg" and payload.get("type") == "token_count":
            yield from self._total(inner(payload, "info"), at)
        elif kind == "event_msg":
            yield from _event(inner(payload, "item") if payload.get("type") == "item_completed" else payload, at)
        elif kind == "response_item" and payload.get("role") == "user":  # these mix prompts with injected text
            if self._no_events:
                parts = (string(part, "text").strip() for part in blocks(payload.get("content")))
                yield Said("person", "\n\n".join(part for part in parts if not part.startswith(_INJECTED)), at)
        elif kind == "response_item":
            yield from _response(payload, at)

    def _call(self, payload: Json, at: Moment) -> Iterator[Event]:
        self._recorded = True
        used = self._used(string(payload, "response_id") or f"{self._name} {at}", inner(payload, "usage"), at)
        last, self._pending = self._pending, None
        if not (last and (last.input, last.output, last.cache_read) == (used.input, used.output, used.cache_read)):
            yield used

    def _total(self, info: Json, at: Moment) -> Iterator[Event]:
        if info.get("last_token_usage") and not self._recorded:
            # A fork replays these under new times, and an unchanged total repeats, so the counts are the name.
            key = digest(str(info.get("total_token_usage") or at), str(info["last_token_usage"]))
            self._pending = self._used(key, inner(info, "last_token_usage"), at)
            yield self._pending

    def _used(self, key: str, usage: Json, at: Moment) -> Used:
        names = ("input_tokens", "output_tokens", "cache_write_input_tokens", "cached_input_tokens")
        given, output, written, cached = numbers(usage, *names)
        return Used(key, self._model, at, max(given - cached - written, 0), output, written, cached)


def _session(meta: Json, name: str, at: Moment) -> Session:
    return Session(
        string(meta, "id") or name,
        string(meta, "cwd"),
        at=at or meta.get("timestamp"),
        unattended="subagent" in inner(meta, "source"),
        forked=bool(meta.get("forked_from_id")),
    )


def _event(item: Json, at: Moment) -> Iterator[Event]:
    match item.get("type"):
        case "user_message" | "UserMessage":
            text = string(item, "message") or prose(item.get("content"))
            if text.lstrip().startswith(("# Context from my IDE", "# Files mentioned by the user")):
                text = text.partition(_AFTER_IDE_CONTEXT)[2]
            yield Said("person", text, at)
        case "agent_message" | "AgentMessage":
            yield from (Said("agent", text, at) for text in texts(item.get("message") or item.get("content")))
        case "HookPrompt":
            yield Prompted()
        case "patch_apply_end" | "FileChange" if item.get("status") not in ("failed", "declined"):
            if item.get("success", True):
                yield Edited()
        case "mcp_tool_call_end" | "McpToolCall" | "CommandExecution":
            if uses_garner((inner(item, "invocation") or item).get("server"), item):
                yield Recalled()


def _response(item: Json, at: Moment) -> Iterator[Event]:
    if item.get("role") == "assistant":
        yield from (Said("agent", text.partition("<oai-mem-citation>")[0], at) for text in texts(item.get("content")))
    elif item.get("type") in ("function_call", "custom_tool_call"):
        arguments = string(item, "arguments") or string(item, "input")
        if "*** Begin Patch" in arguments or item.get("name") == "apply_patch":
            yield Edited()
        elif uses_garner(f"{item.get('namespace')}.{item.get('name')}", arguments):
            yield Recalled()
