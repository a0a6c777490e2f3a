import shutil
from datetime import UTC, datetime
from pathlib import Path

import pytest
import time_machine
from support import CONTRACT, stored
from transcript_logs import assistant, claude_log, user

from garner.errors import InputError, PolicyError, RefusedError
from garner.rules.policy import Policy
from garner.rules.rivals import narrower

LEASE = "When does the Okafor lease end?"


def on(moment):
    return time_machine.travel(datetime.fromisoformat(moment).replace(tzinfo=UTC))


def talk(brain, file, question, at):
    turns = user(question), assistant("I don't have any record of that.")
    brain.stage(claude_log(file, *({**turn, "timestamp": at} for turn in turns)))


def test_days_follow_the_zone_across_a_clock_change(vault, brain, tmp_path):
    vault.set_policy("time_zone: America/New_York")
    for moment in ("2031-11-02T03:59", "2031-11-02T04:01", "2031-11-03T04:58", "2031-11-03T05:01"):  # 25 hours
        with on(moment):
            brain.search("kiln", keyword=True)
    with on("2031-11-09T12:00"):
        talk(brain, tmp_path / "a.jsonl", LEASE, "2031-11-03T04:30:00Z")
        days = [(day.activity.day.day, day.activity.questions, day.gaps, day.ran) for day in brain.digest().days]
        assert days == [(1, 1, 0, True), (2, 2, 1, True), (3, 1, 0, True), (8, 0, 0, False)]
    with on("2031-11-10T03:00"):
        assert str(brain.spend().until) == "2031-11-09"


def test_an_empty_day_or_a_second_run_writes_nothing_and_catching_up_is_bounded(vault, brain):
    with on("2031-01-05T12:00"):
        brain.search("kiln", keyword=True)
    with on("2031-03-05T12:00"):
        before = stored(vault)
        assert not any(day.ran for day in brain.digest().days + brain.digest(again=True).days)
        assert stored(vault) == before
        assert brain.digest("2031-01-05").days[0].ran
        before = stored(vault)
        assert not brain.digest("2031-01-05").days[0].ran
        assert brain.digest("2031-01-05", again=True).days[0].ran
        assert stored(vault) == before
        with pytest.raises(InputError, match="hasn't begun"):
            brain.digest("2031-03-07")


def test_late_conversations_two_machines_and_live_reports(vault, brain, agent, tmp_path, monkeypatch):
    with on("2031-03-04T12:00"):
        agent.record_gap("Who services the boiler?")
        talk(brain, tmp_path / "a.jsonl", LEASE, "2031-03-04T12:00:00Z")
    apart = type(vault)(shutil.copytree(vault.path, tmp_path / "apart"))
    with on("2031-03-05T12:00"):
        brain.digest()
        with monkeypatch.context() as patch:
            patch.setenv("GARNER_HOME", str(tmp_path / "another home"))
            with apart.open() as other:
                other.digest()
        shutil.copytree(apart.path, vault.path, dirs_exist_ok=True)
        assert [(day.gaps, day.ran) for day in brain.digest().days] == [(1, False)]
        talk(brain, tmp_path / "b.jsonl", "Where is the spare pyrometer?", "2031-03-04T13:00:00Z")
        assert [(day.gaps, day.ran) for day in brain.digest().days] == [(2, True)]
        brain.digest(again=True)
        assert sorted((gap.origins[0], gap.count) for gap in brain.gaps().gaps) == [("mined", 1)] * 2 + [("report", 1)]


def test_a_suggestion_is_merged_across_days_and_goes_when_its_button_is_pressed(vault, brain, garner):
    vault.write("Lease.md", "The Okafor lease ends on 2031-05-31.\n")
    with time_machine.travel(datetime.now(UTC).timestamp() - 86_400):
        brain.ask(LEASE)
    brain.ask(LEASE)
    (one,) = garner("digest", json=True)["suggestions"]
    assert (one["kind"], one["count"], one["command"]) == ("vet", 2, "garner adopt Lease.md")
    assert "Gaps" in [row.what for row in brain.week().waiting]
    assert garner(*one["command"].split()[1:]).returncode == 0
    view = brain.week()
    assert (view.suggestions, view.waiting) == ([], [])
    assert "Gaps closed" in garner("digest", "--week").stdout


def test_an_acknowledged_suggestion_stays_away_until_that_is_undone(vault, brain, agent):
    vault.write("Kiln.md", CONTRACT + "To fire the kiln, open the vent first.\n")
    for _ in range(3):
        brain.ask("How do I fire the kiln?")
    (one,) = brain.suggestions()
    assert one.kind == "skill"
    with pytest.raises(RefusedError):
        agent.acknowledge_suggestions(one.id)
    done = brain.acknowledge_suggestions(one.id[:8])
    brain.ask("How do I fire the kiln?")
    assert brain.suggestions() == []
    brain.undo(done.id)
    assert [one.count for one in brain.suggestions()] == [4]


def test_an_import_that_would_answer_can_be_trusted(brain, garner, tmp_path):
    mail = tmp_path / "lease.eml"
    mail.write_text("From: bo@example.invalid\nSubject: Lease\n\nThe Okafor lease ends on 2031-05-31.\n")
    brain.ingest(mail)
    brain.ask(LEASE)
    assert garner(*brain.suggestions()[0].command.split()[1:]).returncode == 0
    assert brain.suggestions() == []


def test_what_is_going_stale(brain):
    with on("2031-03-01T12:00"):
        brain.ask(LEASE)
        brain.remember("Studio", "insurer", "Quillon", until="2031-03-25")
    with on("2031-03-20T12:00"):
        view = brain.week()
    assert (view.changed, [row.examples for row in view.stale]) == ([], [["Studio: insurer, 2031-03-25"], [LEASE]])


def test_the_weekly_report(brain):
    brain.ask("Who <b>owns</b> the | wheel?")
    page = Path(brain.report("weekly").path).read_text(encoding="utf-8")
    assert "By day" in page
    assert "Who &lt;b&gt;owns&lt;/b&gt; the | wheel?" in page


@pytest.mark.parametrize("name", ["Mars/Olympus", "Europe", "../x", "+02:00"])
def test_a_wrong_zone_is_an_error(vault, brain, name):
    vault.set_policy(f"time_zone: '{name}'")
    with pytest.raises(PolicyError, match="Europe/Oslo"):
        brain.digest()


def test_between_rival_policies_a_named_zone_holds():
    oslo, lima = Policy(time_zone="Europe/Oslo"), Policy(time_zone="America/Lima")
    assert narrower(Policy(), oslo).time_zone == narrower(oslo, lima).time_zone == "Europe/Oslo"
