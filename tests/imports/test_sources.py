import pytest
from import_samples import calendar, event, mail
from support import found

from garner.intake import fetch
from garner.intake.formats import ics


def outcomes(brain):
    return [(one.source, one.added, one.removed, len(one.failed)) for one in brain.read_sources()]


def test_a_feed_is_followed_and_its_url_stays_out_of_the_vault(brain, vault, feed):
    swim = event("Swim", f"DESCRIPTION:From {feed.url}")
    feed.body = calendar(swim, event("Choir"))
    brain.ingest(feed.url.replace("//", "//ada:FAKEpw1@"), name="family", trust=True)
    assert (outcomes(brain), feed.authorization) == ([("family", 0, 0, 0)], "Basic YWRhOkZBS0VwdzE=")
    feed.body = calendar(swim, event("Chess"))
    assert outcomes(brain) == [("family", 1, 1, 0)]
    assert [len(found(brain, word)) for word in ("swim", "choir", "chess")] == [1, 0, 1]
    feed.body = calendar(event("Choir"), event("Chess", start="DTSTART:broken"))
    assert outcomes(brain) == [("family", 1, 1, 1)]
    assert [len(found(brain, word)) for word in ("swim", "choir", "chess")] == [0, 1, 1]
    written = "".join(file.read_text() for file in vault.path.rglob("*") if file.is_file()) + repr(brain.sources())
    assert "heron" not in written and "FAKEpw1" not in written


@pytest.mark.parametrize(
    ("fault", "cause"),
    [
        ({"status": 404}, "the server answered 404. Check that the calendar is still shared there."),
        ({"body": "<p>Sign in"}, "it is no calendar, since no line is BEGIN:VCALENDAR. Export it again as iCalendar."),
        ({"length": 9999}, "it can't be fetched (no whole answer). Check the URL and the network."),
        ({"stalls": True}, "it can't be fetched (no answer in time). Check the URL and the network."),
        ({"body": "x" * 1_100_000}, "it is over the limit of 1 MB for a calendar. Share a shorter period."),
    ],
)
def test_a_failing_source_stops_no_other_and_removes_nothing(brain, feed, files, monkeypatch, fault, cause):
    feed.body = calendar(event("Swim"))
    brain.ingest(feed.url, name="family", trust=True)
    brain.ingest(files.write("a.eml", mail()).parent, name="post")
    files.write("b.eml", mail("More."))
    monkeypatch.setattr(fetch, "MAX_SECONDS", 0.2 if "stalls" in fault else 60)
    monkeypatch.setattr(ics, "MAX_CALENDAR_MB", 1)
    vars(feed).update(fault)
    assert outcomes(brain) == [("family", 0, 0, 1), ("post", 1, 0, 0)]
    assert [problem.cause for problem in brain.sources()[0].last.failed] == [cause]
    assert (len(found(brain, "swim")), found(brain, "kiln")) == (1, [])


def test_reading_again_keeps_to_what_the_owner_distrusted(brain, files):
    brain.trust(brain.ingest(files.write("a.eml", mail()), name="post", trust=True).paths, remove=True)
    assert (outcomes(brain), found(brain, "kiln")) == ([("post", 0, 0, 0)], [])


def test_a_source_is_believed_when_it_goes_back_to_an_old_wording(brain, files):
    brain.ingest(files.write("a.ics", calendar(event("Swim", "LOCATION:Lido"))), name="family", trust=True)
    for place in ("Baths", "Lido"):
        files.write("a.ics", calendar(event("Swim", f"LOCATION:{place}")))
        assert outcomes(brain) + outcomes(brain) == [("family", 1, 0, 0), ("family", 0, 0, 0)]
        assert found(brain, "swim") == found(brain, place) != []


def test_an_event_that_another_source_holds_has_not_gone(brain, files):
    for name in "ab":
        brain.ingest(files.write(f"{name}.ics", calendar(event("Swim"))), name=name, trust=True)
    files.write("a.ics", calendar())
    assert outcomes(brain) == [("a", 0, 0, 0), ("b", 0, 0, 0)]
    files.write("b.ics", calendar())
    assert (outcomes(brain), found(brain, "swim")) == ([("a", 0, 0, 0), ("b", 0, 1, 0)], [])


def test_the_command_lists_and_removes(garner, vault, files):
    assert garner("ingest", "missing", "--name", "typo").returncode == 1
    garner("ingest", str(files.write("a.eml", mail()).parent), "--name", "post", "--trust", json=True)
    heading, last = garner("sources").stdout.splitlines()
    assert (heading, last.partition("Z: ")[2]) == (f"post: {files.path} (trusted)", "1 added, 0 known, 0 gone")
    assert garner("sources", "--remove", "post", json=True) == {"sources": []}
