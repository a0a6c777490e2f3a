"""Where the nodes of a page's neighbourhood go. The template draws them."""

import math
from collections.abc import Sequence

from msgspec import Struct

_MOST_NODES = 8
_LONGEST_LABEL = 18
_RADIUS_X, _RADIUS_Y = 100, 88


class Node(Struct, frozen=True):
    """Around a centre at 0, 0."""

    name: str
    label: str
    x: int
    y: int


def neighbourhood(names: Sequence[str]) -> list[Node]:
    shown = names[:_MOST_NODES]
    angles = (math.tau * place / len(shown) for place in range(len(shown)))
    return [
        Node(name, _label(name), round(_RADIUS_X * math.sin(angle)), round(-_RADIUS_Y * math.cos(angle)))
        for name, angle in zip(shown, angles, strict=True)
    ]


def _label(name: str) -> str:
    last = name.rpartition("/")[2] or name
    return last if len(last) <= _LONGEST_LABEL else last[: _LONGEST_LABEL - 1].rstrip() + "…"
