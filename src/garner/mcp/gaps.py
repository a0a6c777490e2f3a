"""The tools by which agents say what was missing, and whether an answer helped."""

from collections.abc import Callable
from typing import Literal

from garner.brain import Brain
from garner.mcp.replies import encode


def tools(brain: Callable[[], Brain]) -> list[Callable[..., str]]:
    def record_gap(
        question: str,
        kind: Literal["knowledge", "data", "permission", "tool", "other"] = "knowledge",
        detail: str = "",
    ) -> str:
        """Tell the person what you needed and lacked. Up to 500 characters a field."""
        return encode(brain().record_gap(question, kind=kind, detail=detail))

    def feedback(
        verdict: Literal["helpful", "unhelpful", "wrong"], reason: str = "", id: str = "", path: str = ""
    ) -> str:
        """Rate an ask or search by its id (default: your last). `path`: the wrong source."""
        return encode(brain().feedback(verdict, reason, on=id, path=path))

    return [record_gap, feedback]
