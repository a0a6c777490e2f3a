"""One small, clean file of each kind that people save, and what Garner makes of it."""

import json
from datetime import UTC, datetime

from import_samples import calendar, card, event, mail, mbox, read
from msgspec.structs import replace
from transcript_logs import assistant, at, tool, user

from garner.index.evidence import Evidence
from garner.intake.transcripts import logs
from garner.intake.transcripts.talks import talks

NOTE = """---
type: permanent
summary: The café's kiln is mended.
tags: [pottery, café]
up: "[[Studio]]"
---

# Kiln

Zoë fired it to 1,200 °C on 2027-01-05.
See [[Glazes|the glazes]] and [the plan](My%20Plan.md). #firing

- [ ] Order cones
  - Cone 6 (speculation)

| Part | Price |
|---|---|
| Vent | €12 |

<!-- check: ~/kiln.log exists -->
"""
POLICY = """---
private_folders: [Privé, Health]
off_limits:
  - Zoë's salary
agents_may_capture: false
retention_days: 30
---

Our rules.
"""
SKILL = """---
name: firing
description: How to fire the café's kiln.
---

Fire to 1,200 °C.

```evals
- request: fire the kiln
  must: [Fire]
```
"""
_PARTS = (
    "--b\nContent-Type: text/html; charset=utf-8\n\n<style>div .x{display:none}</style><div><p>Café at <b>nine</b>."
    '<p class="x">Hidden</div>\n--b\nContent-Type: image/png; name="a.png"\nContent-Transfer-Encoding: base64\n\n'
    "AAAA\n--b--"
)
_REPLY = mail("The café opens at nine.\n\nOn Monday 4 Jan, Sam wrote:\n> When?", "Café", "Zoë Reed <zoe@example.org>")
_SWIM = event(
    "Café swim",
    "RRULE:FREQ=WEEKLY;BYDAY=TU;COUNT=9",
    "EXDATE;TZID=Europe/Oslo:20270112T163000",
    'ATTENDEE;CN="Zoë Reed":mailto:zoe@example.org',
    "DESCRIPTION:Bring a towel\\, a cap and gog\n gles. Meet at\n  the door.",
)
_CONTACT = card(
    "FN:Zoë Reed",
    "N:Reed;Zoë;;;",
    "item1.TEL;TYPE=cell:+47 555 0100",
    "ADR;TYPE=home:;;1 Quay;Tromsø;;;Norway",
    "BDAY:1990-03-04",
    "NOTE:Met at the ca\n fé in May.",
)
_ASKED, _SAID = "Is the café's kiln mended?", "Yes, Zoë mended it."
_CLAUDE = [user(_ASKED), *tool("Edit"), assistant(_SAID, model="m", usage={"input_tokens": 9, "output_tokens": 4})]
_CODEX = [
    {"type": "session_meta", "payload": {"id": "s", "cwd": "/kiln"}},
    {"type": "event_msg", "payload": {"type": "user_message", "message": _ASKED}},
    {"type": "event_msg", "payload": {"type": "agent_message", "message": _SAID}},
    {"type": "token_usage_record", "payload": {"usage": {"input_tokens": 9}}},
]
_OPENCLAW = [
    {"type": "session", "id": "s"},
    {"type": "message", "message": {"role": "user", "content": _ASKED}},
    {"type": "message", "message": {"role": "assistant", "content": [{"type": "text", "text": _SAID}]}},
]
_HERMES = {
    "session_id": "s",
    "session_start": at(0),
    "platform": "cli",
    "messages": [{"role": "user", "content": _ASKED}, {"role": "assistant", "content": _SAID, "tool_calls": []}],
}
_EXPORT = {
    "uuid": "s",
    "name": "Kiln",
    "created_at": at(0),
    "chat_messages": [{"sender": "human", "text": _ASKED, "created_at": at(1)}, {"sender": "assistant", "text": _SAID}],
}
_CHATGPT = {
    "id": "s",
    "create_time": 1.6e9,
    "current_node": "b",
    "mapping": {
        name: {"parent": parent, "children": [], "message": {"author": {"role": role}, "content": {"parts": [text]}}}
        for name, parent, role, text in [("a", None, "user", _ASKED), ("b", "a", "assistant", _SAID)]
    },
}


def _lines(records, **shared):
    stamped = ({**shared, "timestamp": at(minute), **record} for minute, record in enumerate(records))
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in stamped)


IMPORTS = {
    "reply.eml": _REPLY,
    "parts.eml": mail(_PARTS, headers="Content-Type: multipart/mixed; boundary=b\n"),
    "box.mbox": mbox(_REPLY, mail()),
    "swim.ics": calendar(_SWIM),
    "zoe.vcf": _CONTACT,
    "plain.txt": "The café opens at nine.\n\nZoë has the key.\n",
}
TRANSCRIPTS = {
    "claude.jsonl": _lines(_CLAUDE, sessionId="s", cwd="/kiln"),
    "codex.jsonl": _lines(_CODEX),
    "openclaw.jsonl": _lines(_OPENCLAW),
    "hermes.json": json.dumps(_HERMES, ensure_ascii=False, indent=1),
    "export.json": json.dumps([_EXPORT], ensure_ascii=False, indent=1),
    "chatgpt.json": json.dumps([_CHATGPT], ensure_ascii=False, indent=1),
}


def imported(file):
    return [replace(item, origin="") if isinstance(item, Evidence) else item for item in read(file)]


def heard(file):
    adapter = logs.adapter_for(file)
    return list(talks(adapter.read(file), datetime(2027, 1, 1, tzinfo=UTC), UTC)) if adapter else None
