"""The tool by which an agent offers a rewrite of a note."""

from collections.abc import Callable

from garner.brain import Brain
from garner.mcp import replies


def tools(brain: Callable[[], Brain]) -> list[Callable[..., str]]:
    def tend(path: str, edits: list[dict[str, str]]) -> str:
        """Offer a tidier wording of a note as a card; nothing changes unless the person approves. An edit is
        {old, new}; `old` is exact text from `read`. Add no fact, and keep every decision, task, link and mark."""
        card = brain().offer_rewrite(path, edits)
        return replies.encode({"card": card, "status": "offered"} if card else {"status": "already decided"})

    return [tend]
