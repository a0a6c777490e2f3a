import os
import sys
from datetime import date, timedelta
from pathlib import Path

import msgspec
import pytest
from support import CONTRACT, stored

from garner import Actor
from garner.errors import InputError, RefusedError
from garner.rules.constitution import Tier

QUESTION = "Who is the employer of Ada?"


def figure(brain, key):
    [found] = [one for area in brain.health().areas.values() for one in area if one.key == key]
    return found


def proposed(vault, agent, number):
    vault.write("Zebra list.md", CONTRACT + "\n".join(f"Person{n} likes thing{n}." for n in range(number)))
    said = [(f"Person{n}", f"thing{n}") for n in range(number)]
    return [agent.propose(a, "likes", b, evidence="Zebra list", quote=f"{a} likes {b}").card for a, b in said]


def test_bulk_clears_are_apart_and_undone_decisions_are_left_out(vault, brain, agent):
    cards = proposed(vault, agent, 20)
    brain.reject(cards[:14])
    assert figure(brain, "approval_rate").state == "not measured"
    for card in cards[14:18]:
        brain.approve(card)
    for card in cards[18:]:
        brain.reject(card)
    [scout] = brain.health().producers
    assert (figure(brain, "approval_rate").reading, scout.state, scout.bulk) == ("67%", "ok", {"rejected": 14})
    brain.undo(cards[19])
    assert figure(brain, "approval_rate").reading == "80%"
    brain.reject(cards[19], mute=True)
    assert (figure(brain, "mute_rate").reading, brain.health().producers[0].state) == ("17%", "off")


def test_what_filled_a_cap_and_the_packet_names_nothing(vault, brain, agent, garner):
    vault.set_policy("cards_per_producer: 2")
    cards = proposed(vault, agent, 3)
    [cap] = brain.health().caps
    assert (sum(cap.filled_by.values()), sum(cap.held.values()), figure(brain, "held").button) == (
        2,
        1,
        "garner review",
    )
    brain.reject(cards[0])
    assert figure(brain, "held").value == 0
    brain.remember("Zebra", "lease", "Zebra Street", until=date.today() + timedelta(5))
    assert figure(brain, "expiring").value == 1
    brain.add_eval_case("Where is the zebra?", holds="zebra", cites="Zebra list")
    agent.ask("Who feeds the zebra?", keyword=True)
    brain.evaluate(keyword=True)
    brain.decide_release("hold", why="The zebra is missing.")
    shown = (garner("health", "--packet").stdout + msgspec.json.encode(brain.health_packet()).decode()).lower()
    assert "last: hold" in shown
    assert [word for word in ("zebra", "scout", "person1", "thing1", ".md", "my notes") if word in shown] == []
    assert "chose hold, where the packet said hold: The zebra" in garner("health").stdout
    brain.forget("Person2")
    assert [one.name for one in brain.health().producers] == ["agent Scout"]


def test_from_alarm_to_promotion_to_a_regression(vault, brain):
    vault.write("Ada.md", CONTRACT + "employer:: Acme")
    brain.ask(QUESTION, keyword=True)
    assert (len(brain.health().alarms), brain.health_packet().recommendation) == (3, "hold")
    brain.feedback("helpful")
    brain.add_eval_case(QUESTION, holds="acme", cites="Ada")
    brain.set_eval_bar(percent=100, cases=1)
    assert brain.evaluate(keyword=True).met
    assert (brain.health().alarms, brain.health_packet().recommendation) == ([], "promote")

    before, homes = stored(vault), sorted(Path(os.environ["GARNER_HOME"]).glob("*/*"))
    assert not brain.evaluate(keyword=True).recorded
    assert (stored(vault), sorted(Path(os.environ["GARNER_HOME"]).glob("*/*"))) == (before, homes)

    vault.delete("Ada.md")
    assert not brain.evaluate(keyword=True).met
    assert (figure(brain, "golden").value, brain.health_packet().recommendation) == (0, "roll-back")
    assert (figure(brain, "answer_rate").basis, brain.gaps().gaps) == ("1 of 1", [])
    with pytest.raises(InputError, match="can't be undone"):
        brain.undo(brain.log(action="eval-bar")[0].id)
    brain.set_eval_bar(percent=1)
    assert [[not r.shortfalls for r in series.results] for series in brain.eval_history()] == [[True, False], []]
    assert figure(brain, "golden").state == "not measured"


def test_a_gap_stays_a_case_when_its_answer_is_lost(vault, brain):
    brain.ask(QUESTION, keyword=True)
    assert figure(brain, "gaps_closed").value == 0
    vault.write("Ada.md", CONTRACT + "employer:: Acme")
    assert figure(brain, "gaps_closed").value == 100
    assert [one.compiled.right for one in brain.evaluate(keyword=True).cases] == [True]
    vault.delete("Ada.md")
    assert [one.compiled.right for one in brain.evaluate(keyword=True).cases] == [False]


def test_the_negatives_hold_under_a_strict_policy_and_catch_a_broken_gate(vault, brain, monkeypatch):
    vault.set_policy("ways: [standing]\nagents_may_capture: false")
    assert brain.evaluate().alarms == []
    monkeypatch.setattr(Actor, "citable_tiers", property(lambda _: (Tier.SHARED, Tier.PRIVATE)))
    assert [one.name for one in brain.evaluate().negatives if one.held is False] == ["childs-data"]
    assert brain.health_packet().recommendation == "roll-back"


def test_a_judge_is_paid_once_sees_nothing_private_and_decides_nothing(brain, tmp_path):
    sent = tmp_path / "sent"
    code = "import sys; open(sys.argv[1], 'a').write(sys.stdin.read()); print('Yes.')"
    brain.use_model("judge", "command", command=[sys.executable, "-c", code, str(sent)])
    brain.remember("Ada", "employer", "Acme")
    brain.remember("Bo", "employer", "Canary", private=True)
    wrong = brain.add_eval_case(QUESTION, holds="Globex").case
    private = brain.add_eval_case("Who is the employer of Bo?", holds="Canary").case
    for _ in range(2):
        done = brain.evaluate(keyword=True)
        assert (done.judge.opinions, done.cases[0].compiled.right) == ({wrong.id: True, private.id: None}, False)
    assert (sent.read_text().count("Acme"), "Canary" in sent.read_text()) == (1, False)


def test_cases_by_command_and_bad_input(brain, agent, garner):
    case = garner("eval", "add", "Any pets?", "--unanswered", json=True)["case"]
    assert "stays unanswered" in garner("eval", "list").stdout
    assert "from 1 to 100" in garner("eval", "bar", "--percent", "0").stderr
    brain.remove_eval_case(case["id"][:8])
    assert brain.eval_cases() == []
    for options in ({}, {"holds": "?"}, {"holds": "a" * 501}, {"holds": "a", "unanswered": True}):
        with pytest.raises(InputError):
            brain.add_eval_case("Why?", **options)
    for call in (agent.evaluate, agent.health, agent.eval_cases):
        with pytest.raises(RefusedError):
            call()


def test_the_report_adds_up_no_rates_and_no_rival_scores(vault, brain, agent):
    approved, muted = proposed(vault, agent, 2)
    brain.approve(approved)
    brain.reject(muted, mute=True)
    brain.add_eval_case("What is the boat called?", unanswered=True)
    brain.evaluate(keyword=True)
    brain.add_eval_case("What is the dog called?", holds="Rex")
    brain.evaluate(keyword=True)
    page = Path(brain.report("health").path).read_text("utf-8")
    producers, evals = page.partition("Producers</h2>")[2].split("Evals against")
    assert (producers.count(">50%</text>"), producers.count(">100%</text>")) == (2, 0)
    assert (">1</text>" in evals, ">2</text>" in evals) == (True, False)


def test_an_unmeasured_producer_raises_an_alarm_beside_measured_ones(vault, brain, agent):
    brain.approve(proposed(vault, agent, 1))
    vault.write("_garner/skills/kiln/SKILL.md", "---\nname: kiln\ndescription: How to fire it.\n---\nVent it.\n")
    assert any(alarm.startswith("skill files: not measured") for alarm in brain.health().alarms)
    brain.approve(brain.review().cards[0])
    assert not any("skill files" in alarm for alarm in brain.health().alarms)
