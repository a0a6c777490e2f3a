"""Conversations and mail to dream of."""

import json
from uuid import uuid4

SUMMARY = (
    "The kiln log is now split by firing, and each firing has its own cone chart. The old single table made the "
    "cooling curves impossible to compare, so they are drawn per shelf. Glaze tests are linked from the firing that "
    "they were in, and the three firings with no recorded cone are marked as unknown."
)


def log(folder, *turns, day="2026-12-10", project="pottery", edits=False, name=None):
    """A Claude Code log, in which the person and the agent take turns."""
    session, messages, lines = name or str(uuid4()), [], []
    edit = [
        ("assistant", [{"type": "tool_use", "id": "t", "name": "Edit", "input": {"file_path": "a.py"}}]),
        ("user", [{"type": "tool_result", "tool_use_id": "t", "content": "Edited."}]),
    ]
    for number, text in enumerate(turns):
        messages += [*edit * edits, ("assistant", [{"type": "text", "text": text}])] if number % 2 else [("user", text)]
    for number, (role, content) in enumerate(messages):
        entry = {"type": role, "uuid": f"{session}-{number}", "sessionId": session, "cwd": f"/home/ada/{project}"}
        entry |= {"parentUuid": f"{session}-{number - 1}" if number else None, "timestamp": f"{day}T12:00:{number:02}Z"}
        lines.append(json.dumps(entry | {"message": {"role": role, "content": content}}))
    file = folder / f"{session}.jsonl"
    file.write_text("\n".join(lines) + "\n")
    return file


def mail(folder, text, day="Tue, 08 Dec 2026"):
    file = folder / f"{uuid4()}.eml"
    file.write_text(f"From: Noor <noor@pool.example>\nDate: {day} 12:00:00 +0000\nSubject: News\n\n{text}\n")
    return file


def reply(*findings):
    return json.dumps({"findings": findings})


def only_card(brain):
    (card,) = brain.review().cards
    return card
