"""What usually happens, counted from repeated dated facts."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from datetime import date

from msgspec.structs import replace

from garner.knowledge.claims import Claim, Valued
from garner.knowledge.fact import shifted
from garner.knowledge.findings import ATTENDEE, CANCELLED, EVENT, HANDLED_BY
from garner.rules import wording

DAY = "day"
WEEKDAYS = tuple(map(str.title, wording.WEEKDAYS))

_WINDOW = 8
_FEWEST = 3
_RECENT_DAYS = 28
_STALE_DAYS = 60

_ByDay = Mapping[str, Sequence[Valued]]


def patterns(values: Sequence[Valued], day: str, is_activity: bool) -> list[Claim]:
    dated = [valued for valued in values if "" < (valued.fact.stated.since or "") <= day]
    if len(dated) < _FEWEST:
        return []
    cancelled = {(v.fact.source, v.fact.stated.since) for v in dated if v.predicate == CANCELLED}
    by_predicate: defaultdict[str, defaultdict[str, list[Valued]]] = defaultdict(lambda: defaultdict(list))
    for valued in dated:
        on = valued.fact.stated.since or ""
        if (valued.fact.source, on) not in cancelled:
            by_predicate[valued.predicate][on].append(valued)
            if valued.fact.stated.occasion and (is_activity or valued.predicate != EVENT):
                by_predicate[DAY][on] = [_as_weekday(valued, on)]
    return [
        claim
        for predicate, by_day in by_predicate.items()
        if predicate != EVENT and len(by_day) >= _FEWEST and _recurs(predicate, by_day)
        for claim in _claims(predicate, by_day, day)
    ]


def weekday(day: str) -> str:
    return WEEKDAYS[date.fromisoformat(day).weekday()]


def _as_weekday(valued: Valued, on: str) -> Valued:
    name = weekday(on)
    fact = replace(valued.fact, stated=replace(valued.fact.stated, predicate=DAY, value=name, link=None))
    return Valued(fact, DAY, name.lower(), name, None, valued.sensitive)


def _recurs(predicate: str, by_day: _ByDay) -> bool:
    """A standing fact that is restated three times is no routine. One that comes and goes is."""
    stated = [valued.fact.stated for values in by_day.values() for valued in values]
    if predicate == HANDLED_BY or all(fact.occasion or fact.until for fact in stated):
        return True
    order = [by_day[day][0].key for day in sorted(by_day)]
    spells = [key for position, key in enumerate(order) if not position or key != order[position - 1]]
    return len(set(spells)) < len(spells)


def _claims(predicate: str, by_day: _ByDay, today: str) -> Iterator[Claim]:
    days = sorted(by_day)
    recent = Counter(weekday(day) for day in days if day > shifted(days[-1], -_RECENT_DAYS))
    # Something that happens on several days of the week can go differently on each.
    regular = [name for name in WEEKDAYS if recent[name] >= _FEWEST]
    if predicate == DAY and len(regular) > 1:
        yield from (_weekday_claim(name, by_day, days, recent[name]) for name in regular)
        return
    overall = _usual(predicate, by_day, days, today)
    each = {name: _usual(predicate, by_day, [d for d in days if weekday(d) == name], today) for name in regular}
    usual = {claim.support[0].key for claim in overall}
    if len(regular) > 1 and any({claim.support[0].key for claim in claims} != usual for claims in each.values()):
        for name, claims in each.items():
            yield from (replace(claim, weekday=name, detail=f"on {name}s {claim.detail}") for claim in claims)
    else:
        yield from overall


def _weekday_claim(name: str, by_day: _ByDay, days: Sequence[str], count: int) -> Claim:
    support = [by_day[day][0] for day in reversed(days) if weekday(day) == name][:count]
    return Claim(support, detail=f"usually, {count} of the last {_RECENT_DAYS // 7} weeks")


def _usual(predicate: str, by_day: _ByDay, days: Sequence[str], today: str) -> list[Claim]:
    window = days[-_WINDOW:]
    support: defaultdict[str, list[Valued]] = defaultdict(list)
    for day in reversed(window):
        for valued in {valued.key: valued for valued in by_day[day]}.values():
            support[valued.key].append(valued)
    ranked = sorted(support.values(), key=len, reverse=True)
    majority = [values for values in ranked if 2 * len(values) > len(window)]
    is_clear = predicate not in (ATTENDEE, DAY) and (len(ranked) == 1 or len(ranked[0]) > len(ranked[1]))
    last = f", up to {window[-1]}" * (window[-1] < shifted(today, -_STALE_DAYS))
    return [
        Claim(values, detail=f"usually, {len(values)} of the last {len(window)}{last}")
        for values in majority or ranked[:1] * is_clear
        if len(values) >= _FEWEST
    ]


def goes_stale(values: Sequence[Valued], day: str) -> list[str]:
    """The days after this one on which a count may read differently, with no new fact."""
    dates = {valued.fact.stated.since for valued in values if valued.fact.stated.since}
    return [later for on in dates for later in (on, shifted(on, _STALE_DAYS + 1)) if later > day]
