"""The weekly view as a report."""

from collections.abc import Iterator
from datetime import date

from garner.index.space import Space
from garner.learning.digest.weekly import Week, week
from garner.learning.gaps.closing import settle
from garner.learning.reports.writing import chart, command, table, text
from garner.rules.constitution import Actor
from garner.rules.days import today


def markdown(space: Space, actor: Actor, since: date | None, until: date | None) -> str:
    space.refresh(scan=False)
    settle([space], actor, today(space.policy.time_zone))
    return "\n\n".join(_parts(week(space, actor, since, until)))


def _parts(view: Week) -> Iterator[str]:
    yield f"# The week, {view.since} to {view.until}"
    series = {
        "Answered": [day.questions - day.unanswered for day in view.days],
        "Unanswered": [day.unanswered for day in view.days],
        "Changes": [sum(day.acts.values()) for day in view.days],
    }
    yield chart("bar", "By day", [f"{day.day:%a} {day.day.day}" for day in view.days], series)
    for heading, rows in view.sections.items():
        yield f"## {heading}"
        cells = [(row.what, f"{row.number:,}", "; ".join(row.examples), row.command) for row in rows]
        yield (
            table(("What", "Number", "Such as", "Run"), cells, numbers=["Number"], commands="Run")
            if rows
            else "Nothing."
        )
    if view.suggestions:
        yield "## Suggestions"
        yield "\n".join(f"- {text(one.text)} Run: {command(one.command)}" for one in view.suggestions)
