"""Calls to a program on this machine: a list of arguments, no shell, and the prompt on standard input."""

import json
import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from garner.forks import kill_with_children
from garner.llm.endpoints import anthropic_tokens
from garner.llm.errors import CallError
from garner.llm.replies import MAX_REPLY_BYTES, Reply
from garner.llm.settings import Model, Provider
from garner.rules.secrets import redact

# No tools, no MCP servers and no saved session. `--bare` would skip hooks too, but also the person's login.
_CLAUDE = (
    "-p", "--tools", "", "--strict-mcp-config", "--no-session-persistence", "--output-format", "json",
    "--system-prompt", "Follow the instructions at the start of the message.",
)  # fmt: skip
_SHOWN = 200


def call(model: Model, instructions: str, data: str, max_tokens: int) -> Reply:
    prompt = f"{instructions}\n\n{data}\n"
    if model.provider is Provider.COMMAND:
        return Reply(_run(model.command, prompt, max_tokens, model.timeout))
    printed = _run([*model.command, *_CLAUDE, "--model", model.name], prompt, max_tokens, model.timeout)
    try:
        parsed = json.loads(printed)
        result = parsed[-1] if isinstance(parsed, list) else parsed  # its verbose setting lists every message
        if result.get("is_error"):
            raise CallError(f"claude failed ({_last_words(printed)}). Check that `claude -p hello` works.")
        return Reply(str(result["result"]), anthropic_tokens(result["usage"]) if result.get("usage") else None)
    except (AttributeError, LookupError, TypeError, ValueError) as error:
        raise CallError("claude didn't print the JSON that was asked for. Update it.", maybe_billed=True) from error


def _run(command: Sequence[str], prompt: str, max_tokens: int, timeout: float) -> str:
    # GARNER_INTERNAL tells Garner's hooks that this session is its own. An empty folder holds no project rules.
    environment = {**os.environ, "GARNER_INTERNAL": "1", "GARNER_MAX_TOKENS": str(max_tokens)}
    name = os.path.basename(command[0])
    with (
        tempfile.TemporaryDirectory(prefix="garner-", ignore_cleanup_errors=True) as folder,
        tempfile.TemporaryFile() as out,
        tempfile.TemporaryFile() as err,
    ):
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.PIPE,
                stdout=out,
                stderr=err,
                cwd=folder,
                env=environment,
                start_new_session=True,
            )
        except OSError as error:
            raise CallError(f"{command[0]} can't be run: {error.strerror}. Name the model again.") from error
        with process:
            try:
                process.communicate(prompt.encode(), timeout)
            except subprocess.TimeoutExpired:
                raise CallError(f"{name} took over {timeout:g} s. Raise its --timeout.", maybe_billed=True) from None
            finally:
                if process.poll() is None:
                    kill_with_children(process)
        out.seek(0)
        err.seek(max(err.seek(0, os.SEEK_END) - MAX_REPLY_BYTES, 0))
        printed, complaint = (file.read(MAX_REPLY_BYTES + 1).decode("utf-8-sig", "replace") for file in (out, err))
        if process.returncode:
            said = _last_words(complaint.strip() or printed)
            raise CallError(f"{name} failed with status {process.returncode} ({said}). Try it in a terminal.")
        if out.tell() > MAX_REPLY_BYTES:
            raise CallError(f"{name} printed over {MAX_REPLY_BYTES:,} bytes. Limit its output.", maybe_billed=True)
    return printed.replace("\r\n", "\n")


def _last_words(printed: str) -> str:
    with suppress(LookupError, TypeError, ValueError):
        printed = str(json.loads(printed)["result"])  # where claude explains a failure
    return " ".join(redact(printed).split())[-_SHOWN:]
