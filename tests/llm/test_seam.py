import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
import time_machine
from model_server import HANGS, Fails, ModelServer, Says
from support import stored

from garner.errors import InputError, RefusedError
from garner.llm import ledger
from garner.llm.errors import BudgetError, CallError, NoModelError, ReplyError, WithheldError
from garner.llm.ledger import ObservedUsage
from garner.llm.replies import Tokens, json_in
from garner.llm.seam import Seam
from garner.llm.tab import Tab
from garner.rules.constitution import Action
from garner.store.change import Change

both_vendors = pytest.mark.parametrize("provider", ["anthropic", "openai"])
KEY = "sk-madeup0123456789abcdefgh"
# With no usage reported, a call of 1,000 tokens costs a dollar.
DOLLAR_A_CALL = {"price": (0, 1000)}


def complete(brain, data="The kiln is hot.", purpose="dream", **options):
    return Seam(brain._spaces[0], brain.actor).complete(purpose, "Read it.", data, max_tokens=1000, **options)


def rows(brain):
    space = brain._spaces[0]
    space.catch_up()
    return Tab.of(space, brain.actor).rows(space.db)


def test_consent_is_for_one_purpose_on_one_machine(vault, brain, agent, monkeypatch, tmp_path):
    with ModelServer("Hello.") as server:
        server.name_for(brain, "answer")
        with pytest.raises(NoModelError):
            complete(brain)
        assert complete(agent, purpose="answer") == "Hello."
        with pytest.raises(RefusedError):
            server.name_for(agent)
        monkeypatch.setenv("GARNER_HOME", str(tmp_path / "other"))
        with vault.open() as other, pytest.raises(NoModelError):
            complete(other, purpose="answer")
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("provider", "reply", "tokens", "cost"),
    [
        (
            "anthropic",
            Says("Hi", 1000, 200, 3000, 10_000, 1000, 2),
            Tokens(1000, 200, 3000, 10_000, 2, 1000),
            "0.027500",
        ),
        ("openai", Says("Hi", 1000, 200, cache_read=10_000), Tokens(1000, 200, 0, 10_000), "0.001020"),
    ],
)
def test_a_row_counts_each_kind_of_token_once(vault, brain, provider, reply, tokens, cost):
    with ModelServer(reply) as server:
        server.name_for(brain, provider=provider)
        complete(brain, job="night", conversation="c1")
    [row] = rows(brain)
    assert (row.tokens, str(row.cost), row.pricing, row.outcome) == (tokens, cost, "listed", "done")
    assert (row.purpose, row.person, row.job, row.conversation) == ("dream", "owner", "night", "c1")
    assert server.prompts[0].startswith("[garner]")
    assert b"kiln" not in b"".join(stored(vault).values())


def test_an_unknown_model_is_dearest_and_a_local_one_free(brain):
    with ModelServer("Hi") as server:
        server.name_for(brain, name="never-heard-of-it")
        complete(brain)
        brain.set_budgets(daily=0)
        server.name_for(brain, name="never-heard-of-it", local=None)
        complete(brain)
    costs = {row.pricing: row.cost for row in rows(brain)}
    assert costs["unknown"] >= Decimal("0.027") and costs["local"] == 0
    assert brain.models().today.unpriced == 1


@both_vendors
def test_rate_limits_are_retried_and_refusals_are_free(brain, provider):
    with ModelServer(Fails(429), Fails(529), "Hi", Fails(429)) as server:
        server.name_for(brain, provider=provider)
        assert complete(brain) == "Hi"
        with pytest.raises(CallError, match="429"):
            complete(brain)
    assert len(server.requests) == 6
    assert sorted((row.outcome, bool(row.cost)) for row in rows(brain)) == [("done", True), ("failed", False)]


@pytest.mark.parametrize(
    ("provider", "refusal"),
    [
        ("anthropic", Fails(429, {"details": {"error_code": "enforced_spend_limit_reached"}})),
        ("anthropic", Fails(400, {"message": "You have reached your specified API usage limits."})),
        ("openai", Fails(429, {"code": "insufficient_quota"})),
    ],
)
def test_a_spend_cap_is_not_retried(brain, provider, refusal):
    with ModelServer(refusal) as server, pytest.raises(BudgetError, match="spend cap"):
        server.name_for(brain, provider=provider)
        complete(brain)
    assert len(server.requests) == 1


@both_vendors
@pytest.mark.parametrize("step", [HANGS, b"<html>Sign in</html>", b"{}"], ids=["time-out", "html", "empty"])
def test_a_call_that_may_have_been_billed_keeps_its_reservation(brain, provider, step):
    with ModelServer(step) as server, pytest.raises(CallError):
        server.name_for(brain, provider=provider, timeout=0.2 if step is HANGS else 60, **DOLLAR_A_CALL)
        complete(brain)
    assert len(server.requests) <= 1
    assert [(row.outcome, row.cost, row.estimated) for row in rows(brain)] == [("failed", 1, True)]


@both_vendors
def test_a_reply_that_was_cut_off_is_paid_for_and_not_used(brain, provider):
    with ModelServer(Says("Ada is", cut_off=True)) as server, pytest.raises(ReplyError, match="cut off"):
        server.name_for(brain, provider=provider)
        complete(brain)
    assert rows(brain)[0].cost


@both_vendors
def test_only_the_named_key_is_sent_and_none_is_stored(brain, provider, monkeypatch):
    monkeypatch.setenv(f"{provider.upper()}_API_KEY", "usual")
    with ModelServer("Hi", Fails(401, {"message": "plum is wrong"})) as server:
        server.name_for(brain, provider=provider)
        complete(brain)
        server.name_for(brain, provider=provider, key_env="MY_KEY")
        with pytest.raises(NoModelError, match="MY_KEY"):
            complete(brain)
        monkeypatch.setenv("MY_KEY", "plum")
        with pytest.raises(CallError, match=r"\[redacted\] is wrong"):
            complete(brain)
    assert "usual" not in str(server.headers[0]) and server.headers[1]["Authorization"] == "Bearer plum"
    assert "plum" not in (brain._spaces[0].local / "models.json").read_text()


@pytest.mark.parametrize("form", [str, lambda text: json.dumps({"text": text})])
def test_what_stays_out_of_a_prompt(vault, brain, form):
    vault.set_policy("off_limits: [divorce]")
    text = form(f"The kiln is hot. Ada was diagnosed with asthma.\n{KEY}\nsalary: high\nThe divorce is final.")
    with ModelServer("Hi") as server:
        server.name_for(brain)
        complete(brain, text)
        with pytest.raises(WithheldError):
            complete(brain, private=True)
        server.name_for(brain, allow_sensitive=True, allow_private=True)
        complete(brain, text, private=True)
    assert [request["messages"][1]["content"] for request in server.requests] == [
        form("The kiln is hot. [withheld]\n[redacted]\n[withheld]\n[withheld]"),
        form("The kiln is hot. Ada was diagnosed with asthma.\n[redacted]\nsalary: high\n[withheld]"),
    ]


def test_budgets_hold_across_threads(brain):
    with ModelServer(Says("Hi", input=None)) as server, ThreadPoolExecutor(8) as pool:
        server.name_for(brain, **DOLLAR_A_CALL)
        brain.set_budgets(daily=3)
        errors = [type(call.exception()) for call in [pool.submit(complete, brain) for _ in range(8)]]
    assert (len(server.requests), errors.count(BudgetError), brain.models().today.cost) == (3, 5, 3)


def test_another_process_holds_its_reservation_even_if_killed(vault, brain):
    code = "import sys, garner, garner.llm.seam as s; b = garner.Brain.open(sys.argv[1]);"
    code += "s.Seam(b._spaces[0], b.actor).complete('dream', 'Read.', 'Text', max_tokens=1000)"
    with ModelServer(HANGS) as server:
        server.name_for(brain, **DOLLAR_A_CALL)
        with subprocess.Popen([sys.executable, "-c", code, vault.path]) as process:
            assert server.called.wait(60)
            process.kill()
        with pytest.raises(BudgetError, match="daily"):
            complete(brain)
    with time_machine.travel(datetime.now(UTC) + timedelta(hours=1)):
        assert [(row.outcome, row.cost) for row in rows(brain)] == [("lost", 1)]


def test_the_ledger_adds_up_across_machines_in_few_packs(vault, monkeypatch, tmp_path):
    before, first = len(stored(vault)), datetime(2031, 3, 10, 12, tzinfo=UTC)
    with ModelServer(Says("Hi", input=None)) as server:
        with time_machine.travel(first), vault.open() as one:
            server.name_for(one, **DOLLAR_A_CALL)
            one.set_budgets(daily=5)
            for _ in range(5):
                complete(one)
        assert len(stored(vault)) == before + 2
        monkeypatch.setenv("GARNER_HOME", str(tmp_path / "other"))
        with time_machine.travel(first + timedelta(days=2)), vault.open() as other:
            server.name_for(other, **DOLLAR_A_CALL)
            other.set_budgets(daily=5, monthly=6)
            complete(other)
            with pytest.raises(BudgetError, match="monthly"):
                complete(other)
            assert (other.models().today.cost, other.models().month.cost) == (1, 6)


def test_observed_usage_is_apart_and_counted_once(brain):
    def observe(conversation, output):
        space, change = brain._spaces[0], Change(brain.actor, Action.STAGE)
        space.catch_up()
        now = datetime.now(UTC).isoformat()
        usage = ObservedUsage("msg_1", now, "claude-code", "claude-haiku-4-5", conversation, 2_000_000, output)
        ledger.record_observed(change, space.db, [usage, usage])
        space.commit(change)
        return len(change.records)

    assert [observe("a", 10), observe("a", 10), observe("a", 200), observe("fork", 200)] == [1, 0, 1, 1]
    seen = brain.models()
    assert (seen.observed.calls, str(seen.observed.cost), seen.today.cost) == (1, "2.001000", 0)


def test_a_command_gets_its_prompt_on_standard_input(brain):
    echo = "import os, sys; print(os.environ['GARNER_INTERNAL'], sys.argv[1], sys.stdin.read())"
    brain.use_model("dream", "command", command=[sys.executable, "-c", echo, "$HOME; x"])
    reply = complete(brain, "`date`")
    assert reply.startswith("1 $HOME; x [garner] Read it.") and reply.endswith("`date`")
    for code, timeout, message in [("exit('no weights')", 60, "no weights"), ("while 1: pass", 0.2, "took over")]:
        brain.use_model("dream", "command", command=[sys.executable, "-c", code], timeout=timeout)
        with pytest.raises(CallError, match=message):
            complete(brain)
    assert {(row.pricing, row.cost) for row in rows(brain)} == {("local", 0)}


def test_the_claude_preset_has_no_tools_and_is_charged(brain):
    code = "import json, sys; usage = {'input_tokens': 1000, 'output_tokens': 0};"
    code += "print(json.dumps({'result': json.dumps(sys.argv), 'usage': usage}))"
    brain.use_model("dream", "claude", "claude-haiku-4-5", command=[sys.executable, "-c", code])
    arguments = json.loads(complete(brain))
    assert arguments[arguments.index("--tools") + 1] == "" and "--no-session-persistence" in arguments
    assert str(rows(brain)[0].cost) == "0.001000"


@pytest.mark.parametrize(
    "options",
    [
        {"key_env": KEY},
        {"url": "localhost:11434"},
        {"url": "http://a:b@localhost/v1"},
        {"timeout": 0},
        {"price": (-1, 1)},
    ],
)
def test_bad_settings_change_nothing(brain, options):
    with pytest.raises(InputError):
        brain.use_model("all", "openai", "gpt-4o-mini", **options)
    assert brain.models().models == []


def test_the_command_names_lists_and_removes(vault, garner):
    named = garner("model", "dream,answer", "command", "--daily", "2", "--", sys.executable, "-I").stdout
    assert f"answer: {os.path.basename(sys.executable)} (local, so free)" in named and "of $2.00" in named
    assert [one["purpose"] for one in garner("model", "dream", "--remove", json=True)["models"]] == ["answer"]


@pytest.mark.parametrize(
    "reply", ['{"a": [1]}', 'Sure [1]! Here:\n```json\n{"a": [1]}\n```\nOr {} if none {ok}.', '\ufeff {"a": [1]} Bye']
)
def test_json_is_found_in_chat(reply):
    assert json_in(reply) == {"a": [1]}


@pytest.mark.parametrize(
    "reply", ["Nothing.", '{"found": [{"a": 1}, {"a"', "{'a': [1]}", '{"a":' * 100_000], ids=range(4)
)
def test_broken_json_is_an_error_and_not_a_piece(reply):
    with pytest.raises(ReplyError):
        json_in(reply)
