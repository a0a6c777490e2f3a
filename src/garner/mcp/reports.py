"""The tool by which an agent has a report rendered."""

from collections.abc import Callable

from garner.brain import Brain
from garner.mcp import replies


def tools(brain: Callable[[], Brain]) -> list[Callable[..., str]]:
    def report(markdown: str, pdf: bool = False) -> str:
        """Render your Markdown to an HTML or PDF file of up to 20 pages; never citable. A ```chart block holds
        {type: bar|hbar|line, title, labels: [..], series: {name: [..]}, unit}."""
        return replies.encode(brain().write_report(markdown, pdf=pdf))

    return [report]
