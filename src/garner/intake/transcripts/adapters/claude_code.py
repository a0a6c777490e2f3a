"""Claude Code: one JSON Lines file for each session or subagent."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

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
from garner.intake.transcripts.files import blocks, each_line, inner, numbers, string, texts

HOST = "claude-code"

_EDIT_TOOLS = ("Edit", "MultiEdit", "Write", "NotebookEdit")
_BOOKKEEPING = ("summary", "file-history-snapshot", "queue-operation")
_TOKENS = ("input_tokens", "output_tokens", "cache_creation_input_tokens", "cache_read_input_tokens")
_INJECTED = (
    "<local-command-", "<session-start-hook>", "<goal>", "[Request interrupted by user", "<task-notification>",
    "<bash-", "Stop hook feedback:", "This session is being continued", "<teammate-message",
    "<user-prompt-submit-hook>", "Caveat: The messages below were generated",
)  # fmt: skip
_WRAPPER = re.compile(r"<(system-reminder|ide_opened_file|ide_selection|ide_diagnostics)>.*?(?:</\1>|\Z)", re.DOTALL)
_ARGUMENTS = re.compile(r"<command-args>(.*?)(?:</command-args>|\Z)", re.DOTALL)
_SETTING = re.compile(r"<command-name>/?(?:model|effort|config|resume|rename|add-dir|mcp|plugin|theme|export)<")


def logs() -> Iterable[Path]:
    return Path(os.environ.get("CLAUDE_CONFIG_DIR") or "~/.claude").expanduser().glob("projects/**/*.jsonl")


def claims(sample: Sample) -> bool:
    if not sample.records:  # the first line may be longer than the sample
        return b'"parentUuid":' in sample.head[:200]
    return any(map(_is_ours, sample.records))


def _is_ours(record: Json) -> bool:
    if record.get("type") in ("user", "assistant"):
        return ("sessionId" in record or "uuid" in record) and "content" in inner(record, "message")
    return record.get("type") in _BOOKKEEPING or ("sessionId" in record and "isSidechain" in record)


def read(path: Path) -> Iterator[Event]:
    log = _Log(path)
    yield from each_line(path, log.events)
    if not log.begun:
        yield Session(path.stem, unattended=not log.unknown)


class _Log:
    def __init__(self, path: Path) -> None:
        self.begun = self.unknown = False
        self._path = path
        self._edits: set[str] = set()  # tool calls whose results have yet to come

    def events(self, record: Json) -> Iterator[Event]:
        kind, attachment = record.get("type"), inner(record, "attachment")
        if kind not in ("user", "assistant") and attachment.get("type") != "queued_command":
            self.unknown |= "message" in record
            return
        if not self.begun:
            self.begun = True
            subagent = "subagents" in self._path.parts[-4:] or self._path.name.startswith("agent-")
            name = string(record, "sessionId") or self._path.stem
            unattended = subagent and bool(record.get("isSidechain"))
            yield Session(name, string(record, "cwd"), at=record.get("timestamp"), unattended=unattended)
        if kind == "assistant":
            yield from self._assistant(record, inner(record, "message"))
        elif kind == "user":
            yield from self._user(record, blocks(inner(record, "message").get("content")))
        elif attachment.get("commandMode") in (None, "prompt"):
            yield from _typed(record | attachment, attachment.get("prompt"))

    def _assistant(self, record: Json, message: Json) -> Iterator[Event]:
        model, at = string(message, "model"), record.get("timestamp")
        if model == "<synthetic>" or record.get("isApiErrorMessage"):
            return
        if usage := inner(message, "usage"):
            key = f"{message.get('id') or record.get('uuid')} {string(record, 'requestId')}"
            searches = numbers(inner(usage, "server_tool_use"), "web_search_requests")
            for_an_hour = numbers(inner(usage, "cache_creation"), "ephemeral_1h_input_tokens")
            yield Used(key, model, at, *numbers(usage, *_TOKENS), *searches, *for_an_hour)
        for block in blocks(message.get("content")):
            if block.get("type") == "text" and not record.get("isSidechain"):
                yield Said("agent", string(block, "text"), at)
            elif block.get("name") in _EDIT_TOOLS:
                self._edits.add(string(block, "id"))
            elif block.get("type") == "tool_use" and uses_garner(block.get("name"), block.get("input")):
                yield Recalled()

    def _user(self, record: Json, content: list[Json]) -> Iterator[Event]:
        results = [block for block in content if block.get("type") == "tool_result"]
        for result in results:
            if (call := string(result, "tool_use_id")) in self._edits:
                self._edits.remove(call)
                if not result.get("is_error"):
                    yield Edited()
        if not results:
            yield from _typed(record, content)


def _typed(record: Json, content: object) -> Iterator[Event]:
    if any(map(record.get, ("isMeta", "isCompactSummary", "isSidechain", "teamName"))):
        return
    parts = [bare for text in texts(content) if (bare := _WRAPPER.sub("", text).strip())]
    text = "\n\n".join(part for part in parts if not part.startswith(_INJECTED))
    origin = inner(record, "origin").get("kind", "human")
    if not text or origin == "task-notification":  # the agent goes on with what the person asked for
        return
    if origin != "human" or record.get("promptSource") in ("system", "sdk") or text.startswith("<tick>"):
        yield Prompted(text)
    elif not text.startswith(("<command-name>", "<command-message>")):
        yield Said("person", text, record.get("timestamp"))
    elif (words := _ARGUMENTS.search(text)) and words[1].strip() and not _SETTING.search(text):
        yield Said("person", words[1].strip(), record.get("timestamp"))
    else:
        yield Prompted()
