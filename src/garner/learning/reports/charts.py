"""What a `chart` block may hold: names and numbers, as YAML or JSON."""

import json
from typing import Annotated

import msgspec
import yaml
from msgspec import Meta, Struct

from garner.errors import InputError
from garner.learning.reports.writing import Shape

_MOST_CHARACTERS = 20_000
_MOST_ROWS = 30
_EXAMPLE = "{type: bar, title: Sales, labels: [May, June], series: {Bowls: [3, 5]}}"

Number = Annotated[float, Meta(ge=-1e15, le=1e15)]
Values = Annotated[list[Number | None], Meta(max_length=400)]


class Chart(Struct, frozen=True, forbid_unknown_fields=True):
    labels: Annotated[list[str], Meta(min_length=1, max_length=400)]
    series: Annotated[dict[str, Values], Meta(min_length=1, max_length=6)]
    type: Shape = "bar"
    title: str = ""
    unit: Annotated[str, Meta(max_length=12)] = ""
    max: Annotated[float, Meta(gt=0, le=1e15)] | None = None

    def __post_init__(self) -> None:
        for name, values in self.series.items():
            if len(values) != len(self.labels):
                raise ValueError(f"{name[:40]!r} needs a value for each of the {len(self.labels)} labels")
        if self.type == "hbar" and len(self.labels) > _MOST_ROWS:
            raise ValueError(f"an hbar chart has at most {_MOST_ROWS} labels")

    @property
    def inches(self) -> float:
        """Its height."""
        return 0.15 + 0.28 * len(self.labels) + 0.35 * (len(self.series) > 1) if self.type == "hbar" else 2.3


def read(block: str, line: int) -> Chart:
    try:
        if len(block) > _MOST_CHARACTERS:
            raise ValueError(f"it is over {_MOST_CHARACTERS:,} characters")
        return msgspec.convert(_data(block), Chart, strict=False)
    except (ValueError, yaml.YAMLError, RecursionError) as error:
        problem = getattr(error, "problem", None) or str(error)[:200]
        raise InputError(f"The chart on line {line} can't be drawn: {problem}. Write it like {_EXAMPLE}") from None


def _data(block: str) -> object:
    """Every scalar as it was spelt, so that the labels `no` and `1.10` stay so."""
    try:
        return json.loads(block, parse_int=str, parse_float=str)
    except ValueError:
        return yaml.load(block, yaml.BaseLoader)
