from datetime import date

import pytest
import time_machine
from import_samples import calendar, event, read

from garner.knowledge.events import MAX_OCCURRENCES
from garner.knowledge.findings import Naming
from garner.knowledge.imported import read_import
from garner.knowledge.titles import Title, read_title

OSLO = "TZID=Europe/Oslo"
is_person = {"Sam", "Alex", "Sam Reed"}.__contains__


@pytest.fixture
def item_of(files):
    return lambda *parts: read(files.write("a.ics", calendar(*parts)))[0]


def facts(item, earlier=None, horizon=date(2027, 12, 31)):
    stated = read_import(item, earlier, is_person, horizon).facts
    assert all("\n".join(item.text.split("\n")[fact.line - 1 :]).startswith(fact.quote) for fact in stated)
    assert all(fact.subject and fact.occasion == (fact.predicate != "repeats") for fact in stated)
    return [(fact.since, fact.predicate, fact.value) for fact in stated]


def override(title, day, *lines, to=None, uid="Pickup: Sam"):
    start = f"DTSTART;{OSLO}:{to or f'{day}T163000'}"
    return event(title, f"RECURRENCE-ID;{OSLO}:{day}T163000", *lines, uid=uid, start=start)


def test_a_series_with_its_exceptions(item_of):
    item = item_of(
        event("Pickup: Sam", "RRULE:FREQ=WEEKLY;UNTIL=20270202T153000Z", "EXDATE:20270112T153000Z", "LOCATION:Gate"),
        override("Pickup: Jo", "20270119"),
        override("Pickup: Sam", "20270126", to="20270127T150000"),
        override("Pickup: Sam", "20270202", "STATUS:CANCELLED"),
    )
    assert item.text.split("\n") == [
        "Pickup: Sam",
        "When: every week on Tuesday until Tuesday 2 February 2027 (2027-02-02), 16:30 (Europe/Oslo), "
        "from Tuesday 5 January 2027 (2027-01-05)",
        "Where: Gate",
        "",
        "On Tuesday 12 January 2027 (2027-01-12) at 16:30: cancelled",
        "On Tuesday 19 January 2027 (2027-01-19) at 16:30: Pickup: Jo; 16:30",
        "On Tuesday 26 January 2027 (2027-01-26) at 16:30: Pickup: Sam; "
        "moved to Wednesday 27 January 2027 (2027-01-27), 15:00",
        "On Tuesday 2 February 2027 (2027-02-02) at 16:30: cancelled",
    ]
    assert read_import(item, None, is_person, date(2027, 12, 31)).namings == [Naming("Pickup", "activity")]
    assert facts(item) == [
        ("2027-01-05", "time", "16:30"),
        ("2027-01-05", "place", "Gate"),
        ("2027-01-05", "handled by", "Sam"),
        ("2027-01-12", "cancelled", "cancelled"),
        ("2027-01-19", "time", "16:30"),
        ("2027-01-19", "handled by", "Jo"),
        ("2027-01-27", "time", "15:00"),
        ("2027-01-27", "event", "moved from 2027-01-26 16:30 to 2027-01-27 15:00"),
        ("2027-01-27", "handled by", "Sam"),
        ("2027-02-02", "cancelled", "cancelled"),
    ]


def test_an_override_can_hold_from_then_on(item_of):
    onward = override("Swim", "20270112", to="20270112T170000", uid="Swim").replace("-ID;", "-ID;RANGE=THISANDFUTURE;")
    said = facts(item_of(event("Swim", "RRULE:FREQ=WEEKLY;COUNT=3"), onward))
    assert [value for _, predicate, value in said if predicate == "time"] == ["16:30", "17:00", "17:00"]


@pytest.mark.parametrize(
    ("start", "zone", "expected"),
    [
        ("DTSTART:20270106T003000Z", "X-WR-TIMEZONE:America/Denver", ("2027-01-05", "time", "17:30")),
        ("DTSTART:20270106T003000Z", "", ("2027-01-06", "time", "00:30 UTC")),
        ("DTSTART:20270106T003000", "X-WR-TIMEZONE:America/Denver", ("2027-01-06", "time", "00:30")),
        (f"DTSTART;{OSLO}:20270106T003000", "X-WR-TIMEZONE:America/Denver", ("2027-01-06", "time", "00:30")),
        ("DTSTART;VALUE=DATE:20270106", "", ("2027-01-06", "event", "Swim")),
    ],
)
def test_which_clock_tells_the_time(item_of, start, zone, expected):
    assert facts(item_of(zone, event(start=start))) == [expected]


def test_a_calendars_own_zone_places_its_exceptions(item_of):
    for offset, instant in (("+1000", "20270111T230000Z"), ("-1000", "20270112T190000Z")):
        rule = f"BEGIN:STANDARD\nDTSTART:19700101T000000\nTZOFFSETFROM:{offset}\nTZOFFSETTO:{offset}\nEND:STANDARD"
        swim = event(
            "Swim", "RRULE:FREQ=WEEKLY;COUNT=2", f"EXDATE:{instant}", start="DTSTART;TZID=Isle:20270105T090000"
        )
        item = item_of(f"BEGIN:VTIMEZONE\nTZID:Isle\n{rule}\nEND:VTIMEZONE", swim)
        assert facts(item) == [("2027-01-05", "time", "09:00"), ("2027-01-12", "cancelled", "cancelled")]


def test_the_hour_stays_when_the_clocks_change_and_the_horizon_ends_it(item_of):
    item = item_of(event("Swim", "RRULE:FREQ=MONTHLY;INTERVAL=3;BYDAY=1TU", f"RDATE;{OSLO}:20270201T100000"))
    assert "every 3 months on the first Tuesday" in item.text
    assert facts(item, horizon=date(2027, 7, 5)) == [
        (None, "repeats", "every 3 months on the first Tuesday"),
        ("2027-01-05", "time", "16:30"),
        ("2027-02-01", "time", "10:00"),
        ("2027-04-06", "time", "16:30"),
    ]


@time_machine.travel("2027-03-01")
def test_the_cap_keeps_the_present(item_of):
    said = facts(item_of(event("Walk", "RRULE:FREQ=DAILY", start="DTSTART:20100101T080000")), None, date(2035, 1, 1))
    assert (len(said), said[0][0], said[-1][0]) == (MAX_OCCURRENCES, "2026-06-21", "2028-07-09")


def test_rules_that_would_never_end(item_of):
    assert item_of(event("Tick", "RRULE:FREQ=SECONDLY")) == (
        'event "Tick": it repeats over the limit of 24 times a day. Make it repeat less often.'
    )
    assert item_of(event("Tick", "RRULE:FREQ=HOURLY", start="DTSTART:19000101T000000")) == (
        'event "Tick": it has repeated over the limit of 50,000 times. Give it a later start.'
    )
    assert len(facts(item_of(event("Never", "RRULE:FREQ=DAILY;BYMONTH=2;BYMONTHDAY=30")))) == 1


def test_a_lone_attendee_handles_it_and_a_meeting_has_no_handler(item_of):
    people = ["ORGANIZER;CN=Ada:mailto:ada@example.org", "ATTENDEE;CN=Jo:mailto:jo@example.org"]
    declined = "ATTENDEE;PARTSTAT=DECLINED:mailto:kim@example.org"
    assert [fact[1:] for fact in facts(item_of(event("Swim", *people, declined)))[1:]] == [
        ("attendee", "Jo"),
        ("handled by", "Jo"),
    ]
    meeting = facts(item_of(event("Swim", *people, "ATTENDEE;CN=Ada:mailto:ada@example.org")))
    assert [fact[1:] for fact in meeting[1:]] == [("attendee", "Ada"), ("attendee", "Jo")]


def test_an_edit_says_what_changed_on_the_day_it_was_made(item_of):
    rule = "RRULE:FREQ=WEEKLY;COUNT=2"
    earlier = item_of(event("Swim", rule, "LOCATION:Lido"))
    edits = ("LOCATION:Baths", "LAST-MODIFIED:20270103T100000Z", "EXDATE:20270112T170000")
    later = item_of(event("Swim", rule, *edits, start=f"DTSTART;{OSLO}:20270105T170000"))
    assert facts(later, earlier)[3:] == [
        ("2027-01-03", "event", "time changed from 16:30 to 17:00"),
        ("2027-01-03", "event", "place changed from Lido to Baths"),
        ("2027-01-03", "event", "2027-01-12 cancelled"),
    ]


@pytest.mark.parametrize(
    ("title", "activity", "handlers"),
    [
        *((title, "Swim", ("Sam",)) for title in ("Swim: Sam", "Sam - Swim", "Swim (Sam)", "[Sam] Swim", "Swim:Sam")),
        *((title, "swim", ("Sam",)) for title in ("Sam does swim", "Sam is doing the swim", "Sam’s on swim")),
        ("Drop-off – Sam & Alex", "Drop-off", ("Sam", "Alex")),
        ("Review led by Sam Reed", "Review", ("Sam Reed",)),
        ("School pickup: Priya", "School pickup", ("Priya",)),
        ("Priya - pickup", "pickup", ("Priya",)),
        *(
            (title, title, ())
            for title in ("Pickup: Groceries", "Pickup (TBD)", "Dentist: Checkup", "Sam / Alex", "Lunch with Sam")
        ),
    ],
)
def test_who_a_title_names(title, activity, handlers):
    assert read_title(title, is_person) == Title(activity, handlers)
