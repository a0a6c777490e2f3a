import time
from datetime import UTC, datetime
from decimal import Decimal
from pathlib import Path

import pytest
import time_machine
from model_server import ModelServer, Says

from garner.errors import InputError, RefusedError
from garner.llm import ledger
from garner.llm.errors import BudgetError
from garner.llm.seam import Seam
from garner.rules.constitution import Action
from garner.store.change import Change

A_QUARTER = Says("Hello.", input=1, output=250)
PRICE = {"price": (0, 1000)}


def call(brain, purpose="dream"):
    Seam(brain._spaces[0], brain.actor).complete(purpose, "Read it.", "The kiln is hot.", max_tokens=250)


def test_spend_is_shown_and_its_budget_stops_and_frees_calls(brain, garner):
    with ModelServer(A_QUARTER, A_QUARTER) as server:
        server.name_for(brain, **PRICE)
        call(brain)
        assert "$0.25 of $1.00 (25%)" in garner("spend").stdout
        assert garner("spend", "--daily", "0.25", json=True)["budgets"][0]["used"] == 1
        with pytest.raises(BudgetError):
            call(brain)
        brain.set_budgets(daily=5)
        call(brain, "answer")  # which this machine has yet to publish
    spent = brain.spend()
    assert spent.budgets[0].used == 0.1
    assert [(total.name, total.calls) for total in spent.own.by["purpose"]] == [("answer", 1), ("dream", 1)]
    assert "Today: $0.50 of $5.00" in Path(brain.report("spend").path).read_text("utf-8")


@pytest.fixture
def in_new_york(monkeypatch):
    if not hasattr(time, "tzset"):
        pytest.skip("the time zone can't be set here")
    with monkeypatch.context() as patch:
        patch.setenv("TZ", "EST5EDT,M3.2.0,M11.1.0")
        time.tzset()
        yield
    time.tzset()


def test_days_are_local_and_filled_with_zeros(brain, in_new_york):
    with ModelServer(*[A_QUARTER] * 3) as server:
        server.name_for(brain, **PRICE)
        for day, hour in ((13, 4), (15, 4), (17, 4)):  # the clocks go forward on the 14th
            with time_machine.travel(datetime(2027, 3, day, hour, 30, tzinfo=UTC).timestamp()):
                call(brain)
    own = brain.spend("2027-03-12", "2027-03-16").own
    assert [(day.name[-2:], day.calls) for day in own.days] == [("12", 1), ("13", 0), ("14", 0), ("15", 1), ("16", 0)]
    assert {own.total.cost, *(sum(total.cost for total in totals) for totals in own.by.values())} == {Decimal("0.5")}


def test_guesses_are_flagged_and_agents_are_apart(brain, garner):
    brain.set_budgets(daily=100, monthly=100)
    with ModelServer(Says("Hello.", input=None)) as server:
        server.name_for(brain, name="kiln-9000")
        call(brain)
    own = brain.spend()
    space, change = brain._spaces[0], Change(brain.actor, Action.SPEND)
    usage = ledger.ObservedUsage("m1", datetime.now(UTC).isoformat(), "codex", "gpt-4o-mini", "c1", 1_000_000)
    ledger.record_observed(change, space.db, [usage])
    space.commit(change)
    spent = brain.spend()
    assert (spent.own, spent.budgets) == (own.own, own.budgets)
    assert [(total.name, total.cost) for total in spent.observed.by["conversation"]] == [("c1", Decimal("0.15"))]
    for shown in (garner("spend").stdout, Path(brain.report("spend", since="1970-01-01").path).read_text("utf-8")):
        assert "kiln-9000 (1 unpriced, 1 estimated)" in shown and "Your agents" in shown


def test_bad_periods_and_agents_are_refused(brain, agent):
    for period in (("2027-02-01", "2027-01-01"), ("soon", None), ("1066-01-01", None)):
        with pytest.raises(InputError):
            brain.spend(*period)
    with pytest.raises(RefusedError):
        agent.spend()


def test_budgets_health_and_gaps_keep_the_brains_days(vault, brain, in_new_york):
    vault.set_policy("time_zone: Asia/Tokyo")
    with ModelServer(A_QUARTER, A_QUARTER) as server:
        server.name_for(brain, **PRICE)
        brain.set_budgets(daily=0.25, monthly=0.25)
        with time_machine.travel(datetime(2031, 3, 31, 14, 30, tzinfo=UTC).timestamp()):
            call(brain)
            with pytest.raises(BudgetError):
                call(brain)
        with time_machine.travel(datetime(2031, 3, 31, 15, 30, tzinfo=UTC).timestamp()):  # April, in Tokyo only
            assert [budget.cost for budget in brain.spend().budgets] == [0, 0]
            call(brain)
            brain.ask("Who services the boiler?", keyword=True)
            assert (brain.health().until, brain.gaps().gaps[0].days) == ("2031-04-01", ["2031-04-01"])
            asked = [brain.health(day, day).areas["completion"][0].basis for day in ("2031-03-31", "2031-04-01")]
    assert asked == ["", "0 of 1"]
