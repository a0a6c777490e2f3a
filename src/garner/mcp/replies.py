"""Replies as compact JSON within a budget. In JSON, no note's text can pass for a citation."""

import re
from collections.abc import Callable, Sequence
from typing import Any

import msgspec

from garner.recall.citation import decider, failure
from garner.recall.read import Reading
from garner.recall.results import Answer, Hit, SearchResult
from garner.rules.constitution import VAULT

BYTES_PER_TOKEN = 3  # true of Chinese and of JSON; English prose takes fewer tokens

_HASH_DIGITS = 12
_SHORTEST_TEXT = 160
_LONGEST_LABEL = 240
_MOST_BYTES_A_CHARACTER = 6  # as a JSON escape

Reply = dict[str, Any]


def encode(reply: object) -> str:
    return msgspec.json.encode(reply).decode()


def search_reply(result: SearchResult, query: str, tokens: int) -> str:
    frame = _frame(result)
    return _fitted(result.hits, query, tokens, lambda hits: {"hits": hits, **frame})


def answer_reply(answer: Answer, question: str, tokens: int) -> str:
    frame = {
        "status": answer.status,
        "answer": _clipped(answer.answer, tokens * BYTES_PER_TOKEN // 2),
        **_stated(model_written=_clipped(answer.prose or "", tokens * BYTES_PER_TOKEN // 4)),
        **_frame(answer),
    }
    return _fitted(answer.citations, question, tokens, lambda citations: {**frame, "citations": citations})


def reading_reply(note: Reading, line: int, skip: int, tokens: int) -> str:
    """The note from `skip` characters into `line`, with where to go on if it doesn't all fit."""
    budget = tokens * BYTES_PER_TOKEN
    reply = {**_receipt(note), "parts": [], "links": note.links[: _fitting(note.links, budget // 5)]}
    room = budget - _size(reply) - _size({"next": {"line": 10**9, "skip": 10**9}})
    for part in note.parts:
        if part.lines[1] < line:
            continue
        first = max(line, part.lines[0])
        skipped = skip if first == line else 0
        text = "\n".join(part.text.split("\n")[first - part.lines[0] :])[skipped:]
        room -= _size({"lines": part.lines, "text": ""}) + 1
        shown = _prefix(text, room)
        if len(shown) < len(text) and "\n" in shown:
            shown = shown.rpartition("\n")[0] + "\n"
        last = first + shown.count("\n")
        if shown:
            reply["parts"].append({"lines": (first, last - shown.endswith("\n")), "text": shown.removesuffix("\n")})
        if len(shown) < len(text):
            reply["next"] = {"line": last, "skip": 0 if "\n" in shown else skipped + len(shown)}
            break
        room -= _size(shown)
    return encode(reply)


def whole_parts_reply(parts: dict[str, Reply], tokens: int) -> str:
    """The fields of each part that fits, and the names of the others."""
    reply: Reply = {}
    more = []
    for name, fields in parts.items():
        if _size(reply | fields | {"more": list(parts)}) <= tokens * BYTES_PER_TOKEN:
            reply |= fields
        else:
            more.append(name)
    return encode(reply | _stated(more=more))


def part_reply(part: str, text: str, skip: int, tokens: int) -> str:
    room = tokens * BYTES_PER_TOKEN - _size({part: "", "next": {"part": part, "skip": len(text)}})
    shown = _prefix(text[skip:], room)
    end = skip + len(shown)
    return encode({part: shown} | ({"next": {"part": part, "skip": end}} if end < len(text) else {}))


def _frame(result: SearchResult | Answer) -> Reply:
    return _stated(id=result.id, mode=result.mode, notice=result.notice, unvetted_matches=result.unvetted_matches)


def _receipt(cited: Hit | Reading) -> Reply:
    return _stated(
        space=cited.space != VAULT and cited.space,
        path=cited.path,
        title=_clipped(cited.title, _LONGEST_LABEL),
        summary=_clipped(cited.summary, _LONGEST_LABEL),
        date=cited.date,
        date_from=cited.date_from,
        author=_clipped(cited.author or "", _LONGEST_LABEL),
        hash=cited.hash[:_HASH_DIGITS],
        vetted=f"{cited.way} {(cited.vetted_at or '')[:10]}{decider(cited)}",
        url=cited.mirror and cited.mirror.url,
        synced_as_of=cited.mirror and f"{cited.mirror.commit[:_HASH_DIGITS]} {cited.mirror.synced_at[:10]}",
        edits_waiting=cited.edits_waiting,
        failing=_clipped(failure(cited), _LONGEST_LABEL),
    )


def _stated(**fields: object) -> Reply:
    return {name: value for name, value in fields.items() if value}


def _fitted(hits: Sequence[Hit], query: str, tokens: int, wrap: Callable[[list[Reply]], Reply]) -> str:
    """Shorten the longest passages until all fit. Leave the last ones out only when that isn't enough."""
    budget = tokens * BYTES_PER_TOKEN
    whole = [_entry(hit, hit.text, hit.lines[0]) for hit in hits]
    if len(encoded := msgspec.json.encode(wrap(whole))) <= budget:
        return encoded.decode()
    room = budget - _size({**wrap([]), "omitted": len(hits)})
    frames = [_size({**entry, "text": "", "shortened": True}) + 1 for entry in whole]
    kept = _count_within([frame + _SHORTEST_TEXT for frame in frames], room)
    share = _fair_share([_size(hit.text) for hit in hits[:kept]], room - sum(frames[:kept]))
    entries = [_shortened(hit, query, share) for hit in hits[:kept]]
    return encode({**wrap(entries), **_stated(omitted=len(hits) - kept)})


def _entry(hit: Hit, text: str, first: int) -> Reply:
    heading = _stated(heading=_clipped(hit.heading, _LONGEST_LABEL))
    return {**_receipt(hit), **heading, "lines": (first, first + text.count("\n")), "text": text}


def _shortened(hit: Hit, query: str, size: int) -> Reply:
    """Keeps the part that holds most of the query's words."""
    if _size(hit.text) <= size:
        return _entry(hit, hit.text, hit.lines[0])
    words = set(re.findall(r"\w{2,}", query.casefold()))
    starts = [0, *(match.end() for match in re.finditer(r"\n+|[.!?] +|。", hit.text))]
    windows = [(start, _prefix(hit.text[start:], size)) for start in starts]
    start, text = max(windows, key=lambda window: sum(len(word) for word in words if word in window[1].casefold()))
    return {**_entry(hit, text.rstrip(), hit.lines[0] + hit.text.count("\n", 0, start)), "shortened": True}


def _fair_share(sizes: list[int], room: int) -> int:
    """The largest size that all can be cut to and fit."""
    for done, size in enumerate(sorted(sizes)):
        if size > (share := room // (len(sizes) - done)):
            return share
        room -= size
    return max(sizes, default=0)


def _fitting(values: Sequence[str], room: int) -> int:
    return _count_within([_size(value) + 1 for value in values], room)


def _count_within(sizes: list[int], room: int) -> int:
    for kept, size in enumerate(sizes):
        if (room := room - size) < 0:
            return kept
    return len(sizes)


def _prefix(text: str, size: int) -> str:
    """The start of the text, no larger than `size` as JSON."""
    text = text[: max(size, 0)]
    while text and (actual := _size(text)) > size:
        text = text[: len(text) * size // actual]
    return text


def _clipped(text: str, size: int) -> str:
    if (len(text) + 1) * _MOST_BYTES_A_CHARACTER <= size:
        return text
    start = _prefix(text, size)
    return text if start == text else start + "…"


def _size(value: object) -> int:
    return len(msgspec.json.encode(value))
