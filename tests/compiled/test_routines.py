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
    event("books", "Book circle", "20260106T1900", "RRULE:FREQ=MONTHLY;BYDAY=1TU"),
    event("odd", "Dishes: Sam", "20260905T1900", "RRULE:FREQ=WEEKLY;INTERVAL=2"),
    event("even", "Dishes: Mara", "20260912T1900", "RRULE:FREQ=WEEKLY;INTERVAL=2"),
    "BEGIN:VEVENT\nUID:h\nSUMMARY:Half term\nDTSTART;VALUE=DATE:20261102\nDTEND;VALUE=DATE:20261107\nEND:VEVENT",
    "BEGIN:VEVENT\nUID:r\nSUMMARY:Recycling day\nDTSTART;VALUE=DATE:20260907\nRRULE:FREQ=WEEKLY\nEND:VEVENT",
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


def test_a_cadence_comes_with_the_next_date(ask):
    monthly = "Book circle, repeats: every month on the first Tuesday. [1]\nNext: Book circle on Tuesday 2026-11-03"
    assert ask("When is book circle?").answer.startswith(monthly)
    assert ask("How often is book circle?").answer.startswith(monthly)
    assert ask("How often are the dishes?").answer.startswith("Dishes: every week on Saturday.")


def test_all_day_events(ask):
    assert ask("When is half term?").answer == "Half term from Monday 2026-11-02 to 2026-11-06. [1]"
    assert ask("When is the next recycling day?").answer == "Recycling day on Monday 2026-11-02. [1]"
    assert ask("What changed about recycling day this month?").status != "answered"


def test_changes_later_in_the_period_are_to_come(ask, brain):
    answer = brain.ask("What changed about judo this month?", keyword=True, today="2026-10-02").answer
    assert answer == f"To come: {NEW_TIME}\nTo come: Judo club on Thursday 2026-10-22: cancelled. [3]"
    assert ask("What changed about judo this month?", "2026-10-02").status != "answered"


def test_turns_are_counted_when_no_one_is_usual(ask):
    counts = "Dishes, handled by: it varies, Sam 4 and Mara 4 of the last 8. [1][2]"
    assert ask("Who usually does the dishes?").answer == counts


def test_a_duty_is_found_from_either_end(ask):
    tuesdays = "Pickup on Tuesdays, handled by: usually Sam, 7 of the last 8. [1]"
    assert ask("Who picks up the kids on Tuesdays most of the time?").answer == tuesdays
    assert ask("What does Sam handle?").answer.count("Pickup") == ask("What does Sam do?").answer.count("Tuesdays") == 1
    assert ask("Who picks up the parcels on Tuesdays?").status != "answered"


def test_a_shared_duty_is_each_one_s(ask):
    assert "Dishes, handled by: it varies" in ask("What does Mara handle?").answer
