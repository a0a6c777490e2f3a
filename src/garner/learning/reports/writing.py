"""Pieces of Markdown for a view to build its report from. Join them with blank lines, under a `# Title`."""

import json
import re
from collections.abc import Iterable, Mapping, Sequence
from operator import call
from typing import Literal

Shape = Literal["bar", "hbar", "line"]


def text(value: object) -> str:
    """On one line, and never read as Markdown."""
    line = re.sub(r"[\\`*_\[\]<>|#&~!]", r"\\\g<0>", " ".join(str(value).split()))
    return re.sub(r"^(\d*)([-+]|(?<=\d)[.)])(?=[ -]|$)", r"\1\\\2", line)


def command(value: object) -> str:
    """Set as code, unless it holds a mark that would end the code or a table's cell."""
    line = " ".join(str(value).split())
    return f"`{line}`" if re.fullmatch(r"[^`|\\]+", line) else text(line)


def table(
    header: Sequence[str], rows: Iterable[Sequence[object]], *, numbers: Iterable[str] = (), commands: str = ""
) -> str:
    """Cells are plain text. The columns named in `numbers` are set to the right, and the column `commands` as code."""
    right = set(numbers)
    lines = [map(text, header), ("--:" if name in right else "---" for name in header)]
    setters = [command if commands and name == commands else text for name in header]
    body = (map(call, setters, row, strict=True) for row in rows)
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [*lines, *body])


def chart(
    shape: Shape,
    title: str,
    labels: Sequence[str],
    series: Mapping[str, Sequence[float | None]],
    *,
    unit: str = "",
    out_of: float | None = None,
) -> str:
    """Each series has a value for each label, or None where nothing was measured. Empty if there are no labels."""
    data = {"type": shape, "title": title, "labels": labels, "series": series, "unit": unit, "max": out_of}
    return f"```chart\n{json.dumps(data, ensure_ascii=False)}\n```" if labels else ""
