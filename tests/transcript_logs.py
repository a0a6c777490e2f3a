"""Small transcripts, and a look at what was staged from them."""

import json

from garner.index import evidence
from garner.index.database import column
from garner.intake.transcripts import conversation


def at(minute):
    return f"2021-03-10T12:{minute:02}:00Z"


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records).encode()


def put(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(data)
    return path


def user(content, **fields):
    return {"type": "user", "message": {"role": "user", "content": content}, **fields}


def assistant(content, **message):
    return {"type": "assistant", "message": {"role": "assistant", "content": content, **message}}


def tool(name, output="ok", failed=False, **arguments):
    call = {"type": "tool_use", "id": "t", "name": name, "input": arguments}
    return assistant([call]), user([{"type": "tool_result", "tool_use_id": "t", "content": output, "is_error": failed}])


def claude_log(path, *records):
    shared = {"sessionId": path.stem, "cwd": "/home/ada/kiln"}
    return put(path, lines({**shared, "timestamp": at(n % 60), **record} for n, record in enumerate(records)))


def db_of(brain):
    brain._spaces[0].catch_up()
    return brain._spaces[0].db


def staged(brain):
    db = db_of(brain)
    refs = column(db, "SELECT DISTINCT ref FROM evidence WHERE form = 'conversation'")
    parts = [conversation.read(evidence.load(db, ref).item) for ref in refs]
    return sorted(parts, key=lambda part: (part.series, part.start))


def said(brain, role=None):
    return [turn.text for part in staged(brain) for turn in part.turns if role in (None, turn.role)]
