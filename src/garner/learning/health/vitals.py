"""The figures that a server's spaces put in their journals, which is all that its operator can read."""

from collections.abc import Sequence
from datetime import date, timedelta

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner.index.database import column
from garner.index.space import Space
from garner.learning.health.areas import ANSWER_RATE, HELPFUL_RATE, HIT_RATE
from garner.learning.health.figures import Figure
from garner.learning.health.packet import Packet, with_areas
from garner.rules.constitution import Action, Actor
from garner.store.change import Change

RENEWED_AFTER_DAYS = 7  # even if unchanged, so that an old packet means that the checkups have stopped

_POOLED = {gauge.key: gauge for gauge in (HIT_RATE, ANSWER_RATE, HELPFUL_RATE)}
_LATEST = """SELECT vitals FROM (SELECT rowid, at, json_extract(CAST(body AS TEXT), '$.vitals') AS vitals
    FROM events WHERE action = ?) WHERE vitals IS NOT NULL ORDER BY at DESC, rowid DESC LIMIT 1"""


class Vitals(Struct, frozen=True, omit_defaults=True):
    use: dict[str, tuple[int, int]] = {}  # by figure, its part and whole
    packet: Packet | None = None  # of a shared space alone


def record(space: Space, actor: Actor, packet: Packet) -> bool:
    """Unless they say what the last ones said."""
    figures = [figure for area in packet.areas.values() for figure in area if figure.key in _POOLED]
    # What a shared space counts, its people's spaces count too.
    now = Vitals(packet=packet) if space.shared else Vitals({one.key: one.counted for one in figures if one.counted})
    latest = column(space.db, _LATEST, Action.TALLY)
    if _is_repeat(read(latest[0]) if latest else Vitals(), now):
        return False
    change = Change(actor, Action.TALLY)
    change.vitals = msgspec.json.encode(now).decode()
    space.commit(change)
    return True


def read(written: str) -> Vitals:
    """What another release wrote, or an imported journal holds, may not fit. It then says nothing."""
    try:
        return msgspec.json.decode(written, type=Vitals)
    except msgspec.DecodeError:
        return Vitals()


def _is_repeat(last: Vitals, now: Vitals) -> bool:
    if not (last.packet and now.packet):
        return last == now
    due = date.fromisoformat(now.packet.until) - timedelta(RENEWED_AFTER_DAYS)
    redated = replace(last.packet, since=now.packet.since, until=now.packet.until)
    return last.packet.until > str(due) and redated == now.packet


def pooled(shared: Packet, everyone: Sequence[Vitals]) -> Packet:
    """The shared space's packet, with the questions of all the tenant's spaces counted in."""

    def summed(figure: Figure) -> Figure:
        counts = [vitals.use[figure.key] for vitals in everyone if figure.key in vitals.use]
        if not (counts and figure.key in _POOLED):
            return figure
        return _POOLED[figure.key].share(sum(part for part, _ in counts), sum(whole for _, whole in counts))

    # Medians can't be added up, and /metrics has the times.
    areas = {name: [summed(one) for one in area if one.unit != " ms"] for name, area in shared.areas.items()}
    return with_areas(shared, areas)
