"""Ticks a task that a later daily log has ticked, word for word."""

from collections.abc import Iterator

from garner.index import files
from garner.markdown.dates import date_in_name
from garner.markdown.fingerprint import ITEM_START
from garner.markdown.model import Block
from garner.upkeep.tend.records import Record
from garner.upkeep.tend.remarks import with_remark
from garner.upkeep.tend.visit import Visit

_DONE = {"box": "x", "keyword": "DONE"}


def run(visit: Visit) -> None:
    tasks = {block.key: block for block in visit.prose() if block.task and not block.task.done}
    for key, logs in _logs_holding(visit, set(tasks)).items() if tasks else ():
        block = tasks[key]
        # In several logs it is a habit, and doing it once finishes nothing.
        done = [record for path in logs for record in _ticked(visit, path, key)]
        is_later = len(done) == 1 and visit.since(block) <= (date_in_name(done[0].hit.path) or "")
        if is_later and "🔁" not in block.text:
            _tick(visit, block, done[0])


def _logs_holding(visit: Visit, keys: set[str]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for path, held in files.every_note_keys(visit.space.db):
        if (shared := keys.intersection(held)) and (note := visit.examined.vault.note(path)) and note.is_log:
            for key in sorted(shared):
                found.setdefault(key, []).append(path)
    return found


def _ticked(visit: Visit, path: str, key: str) -> Iterator[Record]:
    file = files.load(visit.space.db, path)
    for block in file.note.blocks if file else ():
        is_done = block.key == key and block.task and block.task.status in ("X", *_DONE.values())
        if is_done and (record := visit.records.at(path, block.first)):
            yield record


def _tick(visit: Visit, block: Block, record: Record) -> None:
    text = visit.draft.lines[block.first - 1].text
    if (start := ITEM_START.match(text)) and (form := start.lastgroup):
        draft = visit.draft.reworded(block.first - 1, text[: start.start(form)] + _DONE[form] + text[start.end(form) :])
        draft = with_remark(draft, block, block.first, f"done {visit.records.citation(record.hit)}")
        visit.change(draft, f"Ticks the task on line {block.first}, which a log has ticked.", [record.hit])
