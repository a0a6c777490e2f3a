"""One reading of one instrument. Silence is never read as health."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace


class State(StrEnum):
    OK = "ok"
    OFF = "off"
    NOT_MEASURED = "not measured"  # there was activity, and the instrument has no rows
    IDLE = "no activity"


class Figure(Struct, frozen=True):
    """Numbers and Garner's own words alone, as the packet is made from these."""

    key: str
    label: str
    state: State
    value: float | None
    unit: str
    basis: str  # what it was counted from
    bar: str
    button: str | None  # what to run, if it is off or not measured
    counted: tuple[int, int] | None = None  # a rate's part and whole, so that several spaces' can be added up

    @property
    def reading(self) -> str:
        return str(self.state) if self.value is None else f"{self.value:,.0f}{self.unit}"

    @property
    def told(self) -> str:
        details = "; ".join(filter(None, [self.basis, self.bar and f"bar: {self.bar}"]))
        return f"{self.label}: {self.reading}" + f" ({details})" * bool(details)


class Gauge(Struct, frozen=True):
    key: str
    label: str
    button: str
    least: float | None = None
    most: float | None = None
    unit: str = "%"

    def share(self, part: int, whole: int, *, active: bool = False) -> Figure:
        if not whole:
            return self.unread(active=active)
        return replace(self.read(100 * part / whole, f"{part:,} of {whole:,}"), counted=(part, whole))

    def read(self, value: float, basis: str = "", *, off: bool = False) -> Figure:
        off = off or (self.least is not None and value < self.least) or (self.most is not None and value > self.most)
        return self._figure(State.OFF if off else State.OK, round(value, 1), basis)

    def unread(self, *, active: bool, why: str = "") -> Figure:
        return self._figure(State.NOT_MEASURED if active else State.IDLE, None, why if active else "")

    def _figure(self, state: State, value: float | None, basis: str) -> Figure:
        limit, side = (self.most, "at most") if self.least is None else (self.least, "at least")
        bar = "" if limit is None else f"{side} {limit:,.0f}{self.unit}"
        button = self.button if state in (State.OFF, State.NOT_MEASURED) else None
        return Figure(self.key, self.label, state, value, self.unit, basis, bar, button)
