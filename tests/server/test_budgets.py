import json
import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
import time_machine
from model_server import Fails, ModelServer, Says
from node_support import Tenant, machines
from team import save_settings

from garner.errors import InputError, NotFoundError, RefusedError
from garner.home import home
from garner.llm import settings
from garner.llm.choice import Choice, model_of
from garner.llm.errors import BudgetError, CallError, NoModelError
from garner.llm.seam import Seam
from garner.llm.settings import Budgets, Purpose, Settings
from garner.server import budgets
from garner.server import settings as server_settings
from garner.server.principal import TeamRole


@pytest.fixture
def nodes(logins, tmp_path):
    with machines(logins, tmp_path) as start:
        yield start(), start()


@pytest.fixture
def tenant(nodes):
    return Tenant(nodes[0])


@pytest.fixture
def hosted():
    """A model whose every call costs a dollar."""
    with ModelServer(Says("Done.", None)) as server:
        model = model_of(Choice("openai", "some-model", url=server.url(), local=False, price=(0, 1000)))
        settings.update(home(), lambda _: Settings(dict.fromkeys(Purpose, model)))
        yield server


def complete(brain):
    return Seam(brain._spaces[0], brain.actor).complete("dream", "Read it.", "Clay.", max_tokens=1000, job="j1")


def call(node, person, space="team"):
    with node.visit(person, space) as brain:
        return complete(brain)


def limit(tenant, scope, daily, monthly=100):
    budgets.set_budgets(tenant.node.broker, tenant.id, scope, Budgets(daily, monthly))


def test_a_persons_budget_spans_their_spaces_jobs_and_nodes_until_it_is_overridden(nodes, tenant, hosted):
    member = tenant.add(TeamRole.MEMBER)
    limit(tenant, budgets.EVERYONE, 2)
    call(nodes[0], member)
    with nodes[1].working_in(member.own) as brain:
        complete(brain)
    with pytest.raises(BudgetError, match=r"your daily budget of \$2\.00"):
        call(nodes[1], member, "mine")
    call(nodes[1], tenant.owner)
    limit(tenant, member.person, 3)
    call(nodes[1], member, "mine")
    with nodes[0].working_in(tenant.shared) as brain:
        complete(brain)
    spend = budgets.spend(nodes[1].broker, tenant.id)
    assert {person: (one.today, one.overridden) for person, one in spend.people.items()} == {
        member.person: (3, True),
        tenant.owner.person: (1, False),
    }
    assert (spend.tenant.month, spend.jobs.month, spend.tenant.calls, len(hosted.requests)) == (5, 1, 5, 5)
    with nodes[0].visit(member, "mine") as brain:
        assert (brain.models().today.cost, brain.models().today.budget) == (3, 3)
        assert hosted.url() not in repr(brain.models())
    with nodes[0].visit(tenant.owner) as brain:
        assert brain.spend().own.total.cost == 5
    assert budgets.spend(nodes[0].broker, Tenant(nodes[0]).id).tenant.calls == 0


def test_racing_nodes_stay_within_the_allowance_which_a_tenant_cannot_raise(nodes, tenant, hosted):
    limit(tenant, budgets.ALLOWANCE, 3)
    limit(tenant, budgets.TENANT, 50)
    limit(tenant, budgets.EVERYONE, 50)

    def attempt(number):
        try:
            return call(nodes[number % 2], tenant.owner, ("team", "mine")[number // 2 % 2])
        except BudgetError as error:
            return str(error)

    with ThreadPoolExecutor(8) as pool:
        replies = list(pool.map(attempt, range(8)))
    assert replies.count("Done.") == len(hosted.requests) == 3
    assert sum("the team's daily budget of $3.00" in reply for reply in replies) == 5


def test_a_new_day_renews_the_daily_budget_but_not_the_monthly(nodes, tenant, hosted):
    limit(tenant, budgets.TENANT, 1, 2)
    first = datetime(2031, 3, 4, 23, 50, tzinfo=UTC)
    for moment in (first, first + timedelta(minutes=20)):
        with time_machine.travel(moment):
            call(nodes[0], tenant.owner)
    with time_machine.travel(first + timedelta(days=2)), pytest.raises(BudgetError, match="monthly"):
        call(nodes[0], tenant.owner)


def test_a_budget_of_nothing_keeps_text_from_a_free_model_too(nodes, tenant):
    with ModelServer("Done.") as server:
        free = model_of(Choice("openai", "some-model", url=server.url()))
        settings.update(home(), lambda _: Settings({Purpose.DREAM: free}))
        limit(tenant, budgets.TENANT, 0)
        with pytest.raises(BudgetError, match="Models are off"):
            call(nodes[0], tenant.owner, "mine")
        budgets.set_budgets(nodes[0].broker, tenant.id, budgets.TENANT, None)
        assert call(nodes[0], tenant.owner) == "Done."
    assert len(server.requests) == 1


def test_a_failed_call_costs_nothing_and_tells_nothing_of_the_endpoint(nodes, tenant, hosted):
    hosted.script = [Fails(400, {"message": "project acme-prod is closed"})]
    with pytest.raises(CallError) as raised:
        call(nodes[0], tenant.owner)
    assert "127.0.0.1" not in str(raised.value) and "acme-prod" not in str(raised.value)
    assert budgets.spend(nodes[0].broker, tenant.id).tenant.month == 0


def test_only_the_operator_names_models(nodes, tenant):
    with nodes[0].visit(tenant.owner, "mine") as brain:
        with pytest.raises(RefusedError):
            brain.use_model("all", "openai", "some-model", url="http://127.0.0.1:1/v1")
        with pytest.raises(RefusedError):
            brain.set_budgets(daily=500)
        with pytest.raises(NoModelError):
            complete(brain)


def test_a_budget_is_checked(nodes, tenant):
    for dollars in (-1, float("nan"), float("inf")):
        with pytest.raises(InputError, match="from 0 to"):
            limit(tenant, budgets.TENANT, dollars)
    with pytest.raises(NotFoundError, match="person"):
        limit(tenant, Tenant(nodes[0]).owner.person, 1)


def test_the_operator_names_a_model_and_sets_an_allowance(logins, nodes, tenant):
    save_settings(server_settings.Settings(logins))

    def run(*words):
        command = [sys.executable, "-m", "garner", "server", *words]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ, timeout=120)
        assert done.returncode == 0, done.stderr
        return done.stdout

    with ModelServer("It fires at cone six.") as server:
        assert "answer: some-model" in run("model", "answer", "openai", "some-model", "--url", server.url())
        tenant.file({"Kiln.md": "The kiln fires at cone six.\n"})
        with nodes[1].visit(tenant.owner) as brain:
            brain.ask("Which cone does the kiln fire at?", keyword=True)
    assert "cone six" in server.prompts[0]
    shown = json.loads(run("budget", "--tenant", tenant.id, "--daily", "7", "--json"))
    assert (shown["allowance"], shown["tenant"]["calls"]) == ({"daily": 7, "monthly": 50}, 1)
