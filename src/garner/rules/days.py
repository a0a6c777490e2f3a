"""The brain's calendar days: those of the policy's `time_zone`, or of this machine if it names none."""

from datetime import UTC, date, datetime, time, timedelta, tzinfo
from functools import cache


@cache
def zone(name: str) -> tzinfo | None:
    """None stands for the machine's own, as it does for `datetime`."""
    if not name:
        return None
    from zoneinfo import ZoneInfo

    try:
        return ZoneInfo(name)
    except KeyError, ValueError, OSError:
        advice = "Give a name such as Europe/Oslo, or leave it out for each machine's own"
        raise ValueError(f"`time_zone` is {name[:60]!r}, which is no time zone. {advice}") from None


def day_at(moment: datetime | str, time_zone: str) -> date:
    """A bare date is that day anywhere."""
    if isinstance(moment, str) and "T" not in moment:
        return date.fromisoformat(moment)
    return (datetime.fromisoformat(moment) if isinstance(moment, str) else moment).astimezone(zone(time_zone)).date()


def today(time_zone: str) -> date:
    return day_at(datetime.now(UTC), time_zone)


def span(first: date, last: date, time_zone: str) -> tuple[str, str]:
    """When the first day starts, and the day after the last, as the journal writes times. A day may have 23 hours."""
    return _start(first, time_zone), _start(last + timedelta(1), time_zone)


def midnight(day: date, time_zone: str) -> datetime:
    return datetime.combine(day, time.min, zone(time_zone)).astimezone(UTC)


def _start(day: date, time_zone: str) -> str:
    return midnight(day, time_zone).strftime("%Y-%m-%dT%H:%M:%SZ")
