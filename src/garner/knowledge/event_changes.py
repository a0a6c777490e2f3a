"""What differs between two versions of an event, in words."""

from collections.abc import Iterator

from garner.knowledge.event_text import ATTENDEES, WHERE, exception_label, listed, rule_words
from garner.knowledge.schedule import Schedule, Sitting


def changes(old: Schedule, new: Schedule) -> Iterator[tuple[str, str | None]]:
    """Each change, with the label of the new text's line that shows it."""
    before, after = old.usual, new.usual
    if before.status != after.status:
        yield after.status or f"no longer {before.status}", "Status: "
    if before.title != after.title:
        yield f'renamed from "{before.title}" to "{after.title}"', None
    yield from ((words, None) for words in _timing(old, new) if words)
    if before.place != after.place:
        yield _from_to("place", before.place, after.place), WHERE
    for verb, names in (
        ("added", _only_in(after.attendees, before.attendees)),
        ("removed", _only_in(before.attendees, after.attendees)),
    ):
        yield from [(f"{listed(names)} {verb}", ATTENDEES)] if names else []
    yield from _exceptions(old, new)


def moved(planned: str, start: str) -> str:
    if planned[:10] == start[:10]:
        return f"moved from {planned[11:]} to {start[11:]}" if planned[11:] and start[11:] and planned != start else ""
    return f"moved from {planned.replace('T', ' ')} to {start.replace('T', ' ')}"


def _timing(old: Schedule, new: Schedule) -> Iterator[str]:
    before, after = old.usual, new.usual
    was, now = ("; ".join(rule_words(rule, one.usual.day) for rule in one.rules) for one in (old, new))
    if was != now:
        yield f"now {now or 'only once'}, and was {was or 'only once'}"
    if before.day != after.day and not new.rules:
        yield moved(before.start, after.start)
    elif before.time != after.time:
        yield _from_to("time", before.time or "all day", after.time or "all day")
    elif before.end[11:] != after.end[11:]:
        yield _from_to("end", before.end[11:], after.end[11:])
    if old.zone != new.zone and before.time and after.time:
        yield _from_to("time zone", old.zone, new.zone)


def _exceptions(old: Schedule, new: Schedule) -> Iterator[tuple[str, str | None]]:
    was, now = _by_day(old), _by_day(new)
    for day, (start, words) in now.items():
        if words and was.get(day, ("", ""))[1] != words:
            yield f"{day} {words}", exception_label(start)
    yield from ((f"{day} is as usual again", None) for day, (_, words) in was.items() if words and day not in now)
    yield from ((f"{start[:10]} added", None) for start in _only_in(new.added, old.added))


def _by_day(schedule: Schedule) -> dict[str, tuple[str, str]]:
    """By day, since a new time for the series gives each of its exceptions a new start."""
    said = {start: _override(start, sitting, schedule.usual) for start, sitting in schedule.overrides.items()}
    said |= dict.fromkeys(schedule.excluded, "cancelled")
    return {start[:10]: (start, words) for start, words in sorted(said.items())}


def _override(start: str, sitting: Sitting, usual: Sitting) -> str:
    if sitting.is_cancelled:
        return "cancelled"
    differences = [
        f'is "{sitting.title}"' if sitting.title != usual.title else "",
        moved(start, sitting.start),
        f"at {sitting.place}" if sitting.place not in ("", usual.place) else "",
        f"with {listed(sitting.attendees)}" if sitting.attendees not in ([], usual.attendees) else "",
    ]
    return ", ".join(filter(None, differences))


def _from_to(what: str, before: str, after: str) -> str:
    if before and after:
        return f"{what} changed from {before} to {after}"
    return f"{what} set to {after}" if after else f"{what} {before} removed"


def _only_in(these: list[str], those: list[str]) -> list[str]:
    return sorted(set(these) - set(those))
