"""Answers from a calendar."""

import pytest


def event(uid, title, start, *fields):
    return "\n".join(["BEGIN:VEVENT", f"UID:{uid}", f"DTSTART:{start}00", f"SUMMARY:{title}", *fields, "END:VEVENT"])


EVENTS = [
    event("tue", "Pickup: Sam", "20260901T1500", "RRULE:FREQ=WEEKLY;COUNT=12"),
    event("tue", "Pickup: Mara", "20261013T1500", "RECURRENCE-ID:20261013T150000"),
    event("fri", "Pickup: Mara", "20260904T1500", "RRULE:FREQ=WEEKLY;COUNT=12"),
    event("old", "Judo club", "20260903T1630", "RRULE:FREQ=WEEKLY;COUNT=6", "LOCATION:Elm Hall"),
    event("new", "Judo club", "20261015T1715", "RRULE:FREQ=WEEKLY;COUNT=6", "LOCATION:Elm Hall"),
    event("new", "Judo club", "20261022T1715", "RECURRENCE-ID:20261022T171500", "STATUS:CANCELLED"),
]
NEW_TIME = "Judo club, time: 17:15 from Thursday 2026-10-15, instead of 16:30. [1][2]"


@pytest.fixture
def ask(vault, brain, tmp_path):
    for name in ("Sam", "Mara"):
        vault.write(f"People/{name}.md", "A parent.")
    vault.write("Judo club.md", "---\ndate: 2026-09-01\n---\nThe children have judo at 4:30.\n")
    brain.adopt(["."])
    (tmp_path / "home.ics").write_text("\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", *EVENTS, "END:VCALENDAR"]))
    brain.ingest(tmp_path / "home.ics", trust=True)
    return lambda question, day="2026-10-30": brain.ask(question, keyword=True, as_of=day)


def test_what_is_usual_is_counted_by_weekday(ask):
    tuesdays = "Pickup on Tuesdays, handled by: usually Sam, 7 of the last 8. [1]"
    assert ask("Who usually handles Tuesday pickup?").answer == ask("Who picks up on Tuesdays?").answer == tuesdays
    assert ask("Who does Friday pickup?").answer == "Pickup on Fridays, handled by: usually Mara, 8 of the last 8. [1]"
    for question in ("Who usually handles Monday pickup?", "Who usually drives to judo?", "When did judo start?"):
        assert ask(question).status != "answered"


def test_the_dates_of_an_event_are_no_phone_number(ask):
    assert ask("What is Sam's phone?").status != "answered"


def test_one_occasion(ask):
    assert ask("Who did pickup on October 13?").answer == "Pickup on Tuesday 2026-10-13: handled by Mara. [1]"
    assert (
        ask("Who is doing the next pickup?", "2026-10-28").answer == "Pickup on Friday 2026-10-30: handled by Mara. [1]"
    )
    assert ask("Where was judo last week?").answer == "Judo club on Thursday 2026-10-22: cancelled. [1]"


def test_what_changed_is_what_departs_from_the_routine(ask):
    cancelled = "Judo club on Thursday 2026-10-22: cancelled. [3]"
    assert ask("What changed about judo this month?").answer == f"{NEW_TIME}\n{cancelled}"
    assert ask("Has judo moved?").answer == NEW_TIME
    swap = "Pickup, handled by: Mara on Tuesday 2026-10-13, instead of Sam. [1][2]"
    assert ask("What changed about pickup this month?").answer == swap
    assert ask("What changed about pickup last month?").status != "answered"


def test_a_lasting_change_beats_the_count_and_the_old_note(ask):
    assert ask("What time is judo?").answer == NEW_TIME
    assert ask("What time do the children have judo?").status == "related"
    assert ask("What time do the children have judo?", "2026-10-01").answer == "The children have judo at 4:30."
