"""The public question sets as notes and questions. Labels stay in the questions, never in the notes.

Every second question of a set is held out, and of LoCoMo every second pair of speakers. Tune on the rest only.
"""

import json
import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from itertools import cycle
from pathlib import Path

HANDBOOK = "gasquez-handbook"
_FIRST_TURN_LINE = 5


@dataclass(frozen=True)
class Question:
    text: str
    kind: str
    notes: frozenset[str]
    turns: frozenset[tuple[str, int]] = frozenset()  # path and line
    today: date | None = None
    quote: str = ""  # the words of a right note that answer it
    held_out: bool = False


@dataclass(frozen=True)
class Collection:
    name: str
    notes: dict[str, str]
    questions: list[Question]


def handbook(data: Path) -> Collection:
    notes = {
        name.removeprefix(f"{HANDBOOK}/"): content.decode()
        for name, content in members(data / "vaults.tar.xz", f"{HANDBOOK}/", ".md")
    }
    rows = map(json.loads, (data / f"{HANDBOOK}.questions.jsonl").read_text("utf-8").splitlines())
    questions = [
        Question(row["question"], row["kind"], frozenset(row["paths"]), quote=row["quote"], held_out=held_out)
        for row, held_out in zip(rows, _in_turns(), strict=False)
    ]
    return Collection(HANDBOOK, notes, questions)


def longmemeval(data: Path) -> Iterator[Collection]:
    """One collection for each answerable question."""
    held_out = _in_turns()
    for _, content in members(data / "longmemeval.tar.xz", "longmemeval-s/", ".json"):
        item = json.loads(content)
        if item["question_id"].endswith("_abs"):
            continue
        notes, gold = {}, set()
        sessions = zip(item["haystack_session_ids"], item["haystack_dates"], item["haystack_sessions"], strict=True)
        for number, (session, when, turns) in enumerate(sessions):
            path, notes[path] = _note(number, _day(when), [f"{t['role']}: {t['content']}" for t in turns])
            if session in item["answer_session_ids"]:
                gold.add(path)
        today = _day(item["question_date"])
        question = Question(
            item["question"], item["question_type"], frozenset(gold), today=today, held_out=next(held_out)
        )
        yield Collection(f"longmemeval-{item['question_id']}", notes, [question])


def locomo(data: Path) -> Iterator[Collection]:
    """One collection for each pair of speakers, with the questions of categories 1 to 4."""
    [(_, content)] = members(data / "locomo.tar.xz", "locomo/", ".json")
    for sample, held_out in zip(json.loads(content), _in_turns(), strict=False):
        notes, places = {}, {}
        for name, turns in sample["conversation"].items():
            if not (session := re.fullmatch(r"session_(\d+)", name)):
                continue
            day = datetime.strptime(sample["conversation"][f"{name}_date_time"], "%I:%M %p on %d %B, %Y").date()
            path, notes[path] = _note(int(session[1]), day, [_spoken(turn) for turn in turns])
            places |= {turn["dia_id"]: (path, _FIRST_TURN_LINE + 2 * n) for n, turn in enumerate(turns)}
        questions = []
        for row in sample["qa"]:
            cited = re.findall(r"D\d+:\d+", " ".join(row["evidence"]))
            gold = frozenset(places[turn] for turn in cited if turn in places)
            if gold and row["category"] <= 4:
                paths = frozenset(path for path, _ in gold)
                questions.append(Question(row["question"], str(row["category"]), paths, gold, held_out=held_out))
        yield Collection(f"locomo-{sample['sample_id']}", notes, questions)


def _in_turns() -> Iterator[bool]:
    return cycle((False, True))


def _spoken(turn: dict[str, str]) -> str:
    picture = f" (shares {turn['blip_caption']})" if "blip_caption" in turn else ""
    return f"{turn['speaker']}: {turn['text']}{picture}"


def _note(number: int, day: date, turns: list[str]) -> tuple[str, str]:
    body = "\n\n".join(" ".join(turn.split()) for turn in turns)
    return f"{day} {number:03}.md", f"---\ndate: {day}\n---\n\n{body}\n"


def _day(stamp: str) -> date:
    return datetime.strptime(stamp[:10], "%Y/%m/%d").date()


def members(archive: Path, prefix: str, suffix: str) -> Iterator[tuple[str, bytes]]:
    with tarfile.open(archive) as tar:
        for member in tar:
            if member.name.startswith(prefix) and member.name.endswith(suffix) and (file := tar.extractfile(member)):
                yield member.name, file.read()
