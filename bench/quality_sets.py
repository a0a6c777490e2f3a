"""The public question sets as notes and questions. Labels stay in the questions, never in the notes.

Every second question of a set is held out, and of LoCoMo every second pair of speakers. Tune on the rest only.
"""

import json
import random
import re
import tarfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime
from itertools import cycle
from pathlib import Path

HANDBOOK = "gasquez-handbook"
_FIRST_TURN_LINE = 5
_GERMAN_PAGES, _GERMAN_QUESTIONS = 3000, 400
_GERMAN_LINK = re.compile(r"\[([^\W\d_]+(?: [^\W\d_]+){1,7})\]\(/de/docs/([^)#]+)\)")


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
    keyword: bool = False  # searched by words alone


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


def german(data: Path) -> Collection:
    """A sample of MDN's German pages. The words by which a page outside it links to one inside are the query."""
    found = members(data / "large-vaults.tar.xz", "scale-mdn-de/", ".md")
    pages = sorted((name.removeprefix("scale-mdn-de/"), content.decode()) for name, content in found)
    chance = random.Random(1)
    chance.shuffle(pages)
    notes = dict(pages[:_GERMAN_PAGES])
    targets: dict[str, set[str]] = {}
    for _, text in pages[_GERMAN_PAGES:]:
        for words, slug in _GERMAN_LINK.findall(text):
            if (path := f"{slug.lower()}/index.md") in notes:
                targets.setdefault(words, set()).add(path)
    chosen = chance.sample(sorted(targets), min(_GERMAN_QUESTIONS, len(targets)))
    questions = [
        Question(words, "link", frozenset(targets[words]), held_out=held_out)
        for words, held_out in zip(chosen, _in_turns(), strict=False)
    ]
    return Collection("mdn-de", notes, questions, keyword=True)


def mistyped(question: Question) -> Question:
    """With one slip of the finger in its longest word."""
    chance = random.Random(question.text)
    word = max(re.findall(r"[^\W\d_]+", question.text), key=len)
    at = chance.randrange(len(word) - 1)
    head, letter, tail = word[:at], word[at], word[at + 1 :]
    endings = tail, letter * 2 + tail, tail[0] + letter + tail[1:], chance.choice("aeinst") + tail
    return replace(question, text=question.text.replace(word, head + chance.choice(endings), 1))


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
