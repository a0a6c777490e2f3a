"""A page as a reply. Each source's receipt is given once, and what is least current goes first when room is short."""

from typing import Any

from msgspec.structs import replace

from garner.knowledge.page import CitedClaim, Page
from garner.mcp.replies import BYTES_PER_TOKEN, encode
from garner.recall.citation import failure, place, receipt
from garner.rules.constitution import VAULT
from garner.rules.receipt import Hit

_LONGEST_TEXT = 400
_LONGEST_LIST = 200
_EXPENDABLE_FIRST = ("aliases", "links", "mentions", "timeline", "incoming", "claims")


def page_reply(page: Page, tokens: int) -> str:
    room = {name: min(len(getattr(page, name)), _LONGEST_LIST) for name in _EXPENDABLE_FIRST}
    while len((reply := encode(_reply(page, room))).encode()) > tokens * BYTES_PER_TOKEN and any(room.values()):
        # A few of each kind are kept for as long as another has many.
        name = next((name for name in room if room[name] > 5), None) or next(name for name in room if room[name])
        room[name] = room[name] * 2 // 3
    return reply


def _reply(page: Page, room: dict[str, int]) -> dict[str, Any]:
    sources: dict[str, str] = {}

    def cite(hit: Hit) -> str:
        space = f"{hit.space}:" * (hit.space != VAULT)  # two spaces may each have the path
        sources[space + hit.path] = receipt(replace(hit, failing=()))[:_LONGEST_TEXT]
        return f"{space}{place(hit)} {failure(hit)}".rstrip()

    def claim(cited: CitedClaim) -> dict[str, Any]:
        remarks = {name: getattr(cited, name) for name in ("detail", "since", "until", "contested")}
        stated = {"predicate": cited.predicate, "value": _cut(cited.value), "cite": [*map(cite, cited.evidence[:2])]}
        return stated | {name: value for name, value in remarks.items() if value}

    def quote(hit: Hit) -> dict[str, str]:
        return {"date": hit.date, "text": _cut(hit.text), "cite": cite(hit)}

    reply = {
        "name": _cut(page.name),
        "type": page.type,
        "revision": page.revision,
        "aliases": page.aliases[: room["aliases"]],
        "model_written": page.summary,
        "notice": page.notice,
        "lead": page.lead and quote(page.lead),
        "claims": [claim(cited) for cited in page.claims[: room["claims"]]],
        "incoming": [{"subject": cited.subject, **claim(cited)} for cited in page.incoming[: room["incoming"]]],
        "timeline": [
            {"date": entry.date, "text": _cut(entry.text), "cite": cite(entry.evidence)}
            for entry in page.timeline[: room["timeline"]]
        ],
        "mentions": [quote(hit) for hit in page.mentions[: room["mentions"]]],
        "links": page.links[: room["links"]],
        "omitted": sum(len(getattr(page, name)) - shown for name, shown in room.items()),
        "sources": sources,
    }
    return {name: value for name, value in reply.items() if value}


def _cut(text: str) -> str:
    return text[:_LONGEST_TEXT] + "…" * (len(text) > _LONGEST_TEXT)
