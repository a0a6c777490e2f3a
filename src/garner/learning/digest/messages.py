"""What may be sent. Messages are made afresh each time, so no queue holds what was forgotten or made private since."""

from collections.abc import Iterator
from datetime import timedelta

from garner.index.space import Space
from garner.learning import skills
from garner.learning.delivery import Message
from garner.learning.digest.privacy import Screen
from garner.learning.digest.weekly import week
from garner.learning.gaps import listed
from garner.learning.gaps.listing import cases
from garner.rules import days
from garner.rules.constitution import Actor

_WITHHELD = "(Its words are left out, since they may be private or sensitive.)"


def messages(space: Space, actor: Actor) -> list[Message]:
    """All that is news to someone who has had nothing yet."""
    space.refresh(scan=False)
    screen = Screen(space)
    return [*_assigned(space, screen), *_notices(space, screen), *_weekly(space, actor)]


def _weekly(space: Space, actor: Actor) -> Iterator[Message]:
    """The week that ended last Sunday, in numbers only: a note's name can tell as much as its text."""
    today = days.today(space.policy.time_zone)
    view = week(space, actor, until=today - timedelta(today.isoweekday()))
    parts = [
        "\n".join([heading, *(f"  {row.what}: {row.number:,}" for row in rows)])
        for heading, rows in view.sections.items()
        if rows
    ]
    parts += [f"Suggestions: {len(view.suggestions):,}"] * bool(view.suggestions)
    if parts:
        body = "\n\n".join([*parts, f"For the details: garner digest --week --day {view.until}"])
        yield Message(f"week {view.until}", "weekly", f"Garner: the week to {view.until}", body)


def _assigned(space: Space, screen: Screen) -> Iterator[Message]:
    recorded = {case.id: case for case in cases(space)}
    for gap in listed(space):
        if gap.status == "assigned" and gap.owner:
            case = recorded[gap.id]
            # What was mined comes from a conversation, which nobody chose to share.
            question = next((miss.question for miss in case.misses if miss.origin != "mined"), None)
            lines = [
                f"Question: {question}" if question and screen.passes_question(question) else _WITHHELD,
                *[f"Assigned to: {gap.owner}"] * screen.passes(gap.owner),
                f"Priority: {gap.priority}. Times asked: {gap.count:,}.",
                f"To answer it: garner gaps answer {gap.id[:8]} TEXT",
            ]
            assignment = next(record for record, _, said in reversed(case.triage) if said.field == "owner")
            key = f"gap {assignment}"
            yield Message(key, "gaps", "Garner: a gap was assigned", "\n".join(lines), person=gap.owner)


def _notices(space: Space, screen: Screen) -> Iterator[Message]:
    for notice in skills.notices(space):
        if not notice.acknowledged:
            told = f"Skill {notice.text}" if screen.passes(notice.text) else _WITHHELD
            body = f"{told}\nTo see it: garner skills notices\nTo take it back: garner undo {notice.id[:8]}"
            yield Message(f"skill {notice.id}", "skills", "Garner: a skill changed", body, notice.at)
