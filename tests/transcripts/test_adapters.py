import json
import re
import sqlite3
import zipfile
from compression import zstd
from contextlib import closing
from pathlib import Path

import pytest
from transcript_logs import assistant, at, claude_log, db_of, lines, put, said, staged, tool, user

from garner.llm.ledger import observed_rows


def tokens(brain):
    return [(row.tokens.input, row.tokens.output, row.tokens.cache_read) for row in observed_rows(db_of(brain))]


def test_claude_code_counts_only_what_was_typed(brain, tmp_path):
    log = claude_log(
        tmp_path / "s.jsonl",
        user("Caveat", isMeta=True),
        user("<system-reminder>Be brief.</system-reminder>\nFire it to cone 6."),
        assistant([{"type": "thinking", "thinking": "hmm"}, {"type": "text", "text": "Firing."}]),
        *tool("Bash", "tool output"),
        {"type": "attachment", "attachment": {"type": "queued_command", "prompt": "And slowly."}},
        {
            "type": "attachment",
            "attachment": {"type": "queued_command", "prompt": "x", "commandMode": "task-notification"},
        },
        user("a summary", isCompactSummary=True),
        user("a subagent's task", isSidechain=True),
        user("<bash-stdout>3 passed</bash-stdout>"),
        user("[Request interrupted by user]"),
        user("<command-name>/plan</command-name><command-args>the glaze</command-args>"),
        user("<command-name>/model</command-name><command-args>opus</command-args>"),
        user("from a peer", origin={"kind": "peer"}),
        user("from a script", promptSource="sdk"),
        assistant("To the script."),
    )
    brain.stage(log)
    assert said(brain) == ["Fire it to cone 6.", "Firing.", "And slowly.", "the glaze"]
    assert [(part.host, part.project) for part in staged(brain)] == [("claude-code", "kiln")]


def test_usage_is_counted_once_at_its_largest(brain, tmp_path):
    def reply(output):
        return assistant("Yes.", id="m1", model="claude-sonnet-4-5", usage={"input_tokens": 7, "output_tokens": output})

    brain.stage(claude_log(tmp_path / "a.jsonl", user("Ready?"), reply(1), reply(30)))
    brain.stage(claude_log(tmp_path / "fork.jsonl", user("Ready?"), reply(30)))
    assert tokens(brain) == [(7, 30, 0)]


def rollout(*payloads, minute=0, **meta):
    rows = [("session_meta", {"id": "r", "cwd": "C:\\work\\kiln", **meta}), *payloads]
    return lines({"timestamp": at(minute + n), "type": kind, "payload": body} for n, (kind, body) in enumerate(rows))


def event(kind, **fields):
    return "event_msg", {"type": kind, **fields}


def item(kind, text=""):
    return event("item_completed", item={"type": kind, "content": [{"type": "text", "text": text}]})


def row(role, text):
    kind = "input_text" if role == "user" else "output_text"
    return "response_item", {"type": "message", "role": role, "content": [{"type": kind, "text": text}]}


USAGE = {"input_tokens": 100, "cached_input_tokens": 60, "output_tokens": 5}
TOTAL = event("token_count", info={"total_token_usage": USAGE, "last_token_usage": USAGE})
CALL = "token_usage_record", {"response_id": "r1", "usage": USAGE}
LEGACY = [event("user_message", message="Add a vent."), event("patch_apply_end"), event("agent_message", message="Ok.")]
PAGINATED = [item("UserMessage", "Add a vent."), item("FileChange"), item("AgentMessage", "Ok.")]


@pytest.mark.parametrize("turns", [[*LEGACY, TOTAL, TOTAL], [*PAGINATED, CALL, TOTAL], [*PAGINATED, TOTAL, CALL]])
@pytest.mark.parametrize("suffix", [".jsonl", ".jsonl.zst"])
def test_codex(brain, tmp_path, monkeypatch, turns, suffix):
    data = rollout(row("user", "Injected."), row("user", "Add a vent."), *turns, row("assistant", "Ok."))
    put(tmp_path / f"sessions/2021/rollout-1{suffix}", zstd.compress(data) if "zst" in suffix else data)
    monkeypatch.setenv("CODEX_HOME", str(tmp_path))
    brain.stage(hosts="codex")
    assert said(brain) == ["Add a vent.", "Ok."]
    assert [(part.project, part.mode) for part in staged(brain)] == [("kiln", "execution")]
    assert tokens(brain) == [(40, 5, 60)]


def test_a_codex_fork_replays_turns_under_new_times(brain, tmp_path):
    brain.stage(put(tmp_path / "a.jsonl", rollout(*LEGACY, TOTAL)))
    more = event("user_message", message="And a lid.")
    brain.stage(put(tmp_path / "b.jsonl", rollout(*LEGACY, TOTAL, more, minute=30, id="f", forked_from_id="r")))
    brain.stage(put(tmp_path / "c.jsonl", rollout(*LEGACY, minute=40, id="s", source={"subagent": "review"})))
    assert sorted(said(brain)) == ["Add a vent.", "And a lid.", "Ok."]
    assert len(tokens(brain)) == 1


def test_codex_from_before_it_logged_events(brain, tmp_path):
    rows = row("user", "<environment_context/>"), row("user", "Add a vent."), row("assistant", "Ok.")
    brain.stage(put(tmp_path / "a.jsonl", rollout(*rows)))
    assert said(brain) == ["Add a vent.", "Ok."]


def claw(role, text, **fields):
    return {"type": "message", "message": {"role": role, "content": [{"type": "text", "text": text}], **fields}}


CLAW = [
    {"type": "session", "id": "s1", "timestamp": at(0)},
    claw("user", "A new session was started via /new or /reset. Greet the user."),
    claw("assistant", "Hello!"),
    *[claw("user", "Read HEARTBEAT.md if it exists."), claw("assistant", "HEARTBEAT_OK")] * 20,
    claw("user", "Time for your heartbeat round."),
    claw("assistant", "HEARTBEAT_OK"),
    claw("user", "Relayed.", provenance={"kind": "inter_session"}),
    claw("user", 'Sender ⟦openclaw:ctx⟧\n```json\n{"id": 1}\n```\n\n[Wed 2021-03-10 12:00 UTC] We fire on Fridays.'),
    claw("toolResult", "tool output"),
    claw("assistant", "Fridays it is.", usage={"input": 3, "output": 4}),
]


def test_openclaw_lines_without_junk(brain, tmp_path):
    brain.stage(put(tmp_path / "s1.jsonl", lines(CLAW)))
    assert said(brain) == ["We fire on Fridays.", "Fridays it is."]


def test_openclaw_database_is_read_in_place(brain, tmp_path, monkeypatch):
    monkeypatch.setenv("OPENCLAW_STATE_DIR", str(tmp_path / "a #1"))
    with closing(sqlite3.connect(put(tmp_path / "a #1/agents/main/agent/openclaw-agent.sqlite", b""))) as db:
        db.executescript("""PRAGMA journal_mode = WAL; CREATE TABLE session_windows (session_id, session_key);
            CREATE TABLE transcript_events (session_id, seq, event_json, event_zstd, created_at);
            INSERT INTO session_windows VALUES ('s2', 'agent:main:cron:1'), ('s3', 'agent:main:telegram:group:9')""")
        add = "INSERT INTO transcript_events VALUES (?, ?, ?, ?, 0)"
        db.executemany(add, [("s1", n, None, zstd.compress(lines([e]))) for n, e in enumerate(CLAW)])
        db.executemany(add, [(name, 0, json.dumps(claw("user", "Not mine.")), None) for name in ("s2", "s3")])
        db.commit()
        assert brain.stage(hosts="openclaw").warnings == []
        assert brain.stage(hosts="openclaw").unchanged == 1
        db.execute(add, ("s1", 99, json.dumps(claw("user", "At dawn.")), None))
        db.commit()
        brain.stage(hosts="openclaw")
    assert said(brain) == ["We fire on Fridays.", "Fridays it is.", "At dawn."]
    assert tokens(brain) == [(3, 4, 0)]


def test_hermes(brain, tmp_path):
    edit = json.dumps([{"function": {"name": "patch"}}])
    messages = [
        ("s", "user", "[System note: resumed]\n\nAdd a vent.", None, 1e9, 0, 1),
        ("s", "assistant", '\0json:[{"type": "text", "text": "Added."}]', edit, 1e9 + 1, 0, 1),
        ("s", "user", "Undone.", None, 1e9 + 2, 0, 0),
        ("s", "user", "[CONTEXT COMPACTION] so far", None, 1e9 + 3, 1, 0),
        ("s", "user", "[System note: resumed]\n\nAdd a vent.", None, 1e9, 1, 0),
        ("c", "user", "A job.", None, 1e9, 1, 0),
    ]
    with closing(sqlite3.connect(tmp_path / "state.db")) as db, db:
        db.executescript("""CREATE TABLE sessions (id, source, started_at, input_tokens, output_tokens);
            INSERT INTO sessions VALUES ('s', 'cli', 1e9, 8, 9), ('c', 'cron', 1e9, 0, 0);
            CREATE TABLE messages (id INTEGER PRIMARY KEY, session_id, role, content, tool_calls, timestamp,
                active, compacted)""")
        db.executemany("INSERT INTO messages VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", messages)
    assert brain.ingest(tmp_path / "state.db").added == 1
    assert said(brain) == ["Add a vent.", "Added."]
    assert tokens(brain) == [(8, 9, 0)]


def test_chatgpt_zip_follows_the_shown_branch(brain, tmp_path):
    def node(parent, role, text, **metadata):
        message = {"author": {"role": role}, "content": {"parts": [text, {"size": 1}]}, "metadata": metadata}
        return {"parent": parent, "children": [], "message": message}

    mapping = {
        "a": node(None, "user", "My instructions.", is_user_system_message=True),
        "b": node("a", "user", "Which clay?"),
        "c": node("b", "assistant", "Regenerated away."),
        "d": node("b", "assistant", "Stoneware."),
    }
    with zipfile.ZipFile(tmp_path / "export.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("conversations-000.json", json.dumps([{"mapping": mapping, "current_node": "d"}]))
    brain.ingest(tmp_path / "export.zip")
    assert said(brain) == ["Which clay?", "Stoneware."]


def test_a_renamed_export_adds_only_what_is_new(brain, tmp_path):
    def chat(name, *texts):
        turns = [{"sender": "human", "text": text, "created_at": at(n)} for n, text in enumerate(texts)]
        return {"uuid": name, "chat_messages": turns}

    brain.ingest(put(tmp_path / "one.json", json.dumps([chat("A", "a"), chat("B", "b")]).encode()))
    later = json.dumps([chat("A", "a"), chat("B", "b", "b2"), chat("C", "c\ud83d")]).encode("utf-8-sig")
    result = brain.ingest(put(tmp_path / "two.json", later))
    assert (result.added, result.known) == (2, 2)
    assert sorted(text.rstrip("?") for text in said(brain)) == ["a", "b", "b2", "c"]


def test_the_documented_adapter_works_from_another_distribution(garner, vault, brain, tmp_path):
    page = (Path(__file__).parents[2] / "docs/transcripts.md").read_text(encoding="utf-8")
    put(tmp_path / "site/parrot_logs.py", re.search(r"```python\n(.*?)```", page, re.DOTALL)[1].encode())
    put(tmp_path / "site/parrot-1.dist-info/METADATA", b"Metadata-Version: 2.1\nName: parrot\nVersion: 1\n")
    points = b"[garner.transcripts]\nparrot = parrot_logs\nbroken = not_there\n"
    put(tmp_path / "site/parrot-1.dist-info/entry_points.txt", points)
    log = put(tmp_path / "a.chat", f"PARROT\n{at(0)}|me|Hello.\n{at(1)}|it|Hello yourself.\n".encode())
    assert garner("ingest", str(log), json=True, env={"PYTHONPATH": str(tmp_path / "site")})["added"] == 1
    assert said(brain) == ["Hello.", "Hello yourself."]
