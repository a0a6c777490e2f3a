from datetime import UTC, datetime, timedelta

import time_machine
from support import CONTRACT, stored

from garner.errors import InputError
from garner.facade import negatives

SKILL = "---\nname: kiln-firing\ndescription: How to fire the kiln.\n---\n\nOpen the vent first.\n"


def test_one_night_closes_every_loop_and_the_next_writes_nothing(vault, brain, hook, tmp_path, monkeypatch):
    for name in ("HOME", "USERPROFILE", "HERMES_HOME"):
        monkeypatch.setenv(name, str(tmp_path / "host"))
    brain.add_destination("me", hook.url, topics=["gaps"])
    with time_machine.travel(datetime.now(UTC) - timedelta(2)):
        brain.ask("Who is the employer of Ada?", keyword=True)
        brain.assign_gap(brain.record_gap("Who services the boiler?").id, "Sam")
    vault.write("_garner/skills/kiln-firing/SKILL.md", SKILL)
    brain.approve(brain.review().cards[0])
    brain.install_skills("hermes")
    [installed] = (tmp_path / "host").rglob("SKILL.md")
    installed.unlink()
    vault.write("Ada.md", CONTRACT + "employer:: Acme\n\nSee [[Nowhere]].\n")
    brain.set_eval_bar(cases=1)

    night = brain.nightly(keyword=True)

    assert (night.problems, night.evals, night.delivered.sent) == ([], "met", 1)
    assert [day.activity.unanswered for day in night.digested] == [1]
    assert "boiler" in hook.got[0]
    assert "Open the vent" in installed.read_text("utf-8")
    assert "1 lint finding" in night.status
    before = stored(vault)
    again = brain.nightly(keyword=True)
    assert (again.digested, again.delivered.sent, stored(vault)) == ([], 0, before)


def test_too_few_cases_are_not_measured_and_a_wrong_one_is_a_miss(brain, garner):
    done = garner("nightly", "--keyword")
    assert (done.returncode, "not measured" in done.stdout, "below" in done.stdout) == (0, True, False)
    assert "are not measured" in brain.health_packet().reasons[0]
    brain.add_eval_case("Who is the employer of Ada?", holds="Acme")
    assert brain.nightly(keyword=True).evals == "missed"


def test_a_leak_fails_the_night_and_a_failed_step_stops_no_other(brain, monkeypatch):
    def fail():
        raise InputError("It broke.")

    monkeypatch.setattr(brain, "digest", fail)
    monkeypatch.setattr(negatives, "_serves", lambda *_: True)
    night = brain.nightly(keyword=True)
    assert (night.failed, night.evals, night.problems[0]) == (True, "missed", "Digesting: It broke.")
    assert "planted-instructions didn't hold" in night.problems[1]
