"""The operator's view of the tenants."""

import datetime
from contextlib import closing

import msgspec
import pytest
import time_machine
from click.testing import CliRunner
from fleet import fleet_on
from starlette.testclient import TestClient

from garner.cli import garner
from garner.errors import RefusedError
from garner.learning.evals.running import Negative
from garner.server import jobs
from garner.server.jobs import Kind
from garner.server.operator.dashboard import Dashboard
from garner.server.operator.journal import standings
from garner.store.postgres.access import Database

CANARY = "zugzwang"
NAME = "<b>Mill</b> & Sons"


@pytest.fixture(scope="module")
def fleet(cluster, tmp_path_factory):
    """One tenant whose two people have asked questions, and one that has had no checkup."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("GARNER_HOME", str(tmp_path_factory.mktemp("home")))
        with fleet_on(cluster, tmp_path_factory.mktemp("fleet")) as made:
            made.mill, _ = made.tenant(NAME), made.tenant("Forge")
            owner, member = made.person(made.mill), made.person(made.mill, "member")
            made.names = [owner.name, member.name]
            with made.node.visit(owner) as brain:
                brain.remember(f"Ada {CANARY}", "employer", f"The {CANARY} works")
                brain.set_eval_bar(cases=1)
                brain.add_eval_case(f"Who is Ada {CANARY}'s employer?", holds=f"{CANARY} works")
            for person, missed in [(owner, 0), (member, 2)]:
                with made.node.visit(person) as brain:
                    brain.capture(f"A private thought about {CANARY}.")
                    assert brain.ask(f"Who is Ada {CANARY}'s employer?", keyword=True).status == "answered"
                    for number in range(missed):
                        assert brain.ask(f"Where is key {number} kept?", keyword=True).status == "none"
            jobs.defer(made.queue, [Kind.EVALS], [owner.shared])
            jobs.defer(made.queue, [Kind.CHECKUP], jobs.spaces_of(made.queue, made.mill.id))
            made.work()
            yield made


def figures(standing):
    return {figure.key: figure for area in standing.packet.areas.values() for figure in area}


def test_a_tenants_packet_counts_all_its_peoples_questions(fleet):
    mill, forge = standings(fleet.operator)
    assert (mill.name, mill.people, mill.activity["capture"], mill.activity["remember"]) == (NAME, 2, 2, 1)
    assert (figures(mill)["answer_rate"].basis, figures(mill)["golden"].basis) == ("2 of 4", "1 of 1")
    assert mill.verdict == "hold" and mill.packet.reasons[0].startswith("Questions answered: 50%")
    assert not any("Nothing was asked" in reason for reason in mill.packet.reasons)
    assert (forge.verdict, forge.packet, forge.activity) == ("not measured", None, {})


def test_nothing_that_the_operator_can_read_holds_content(fleet):
    readable = fleet.sql(
        """SELECT relname FROM pg_class, pg_roles r WHERE relnamespace = 'garner'::regnamespace
        AND relkind IN ('r', 'v') AND rolname = current_database() || '_operator'
        AND has_any_column_privilege(r.oid, pg_class.oid, 'SELECT')"""
    )
    assert {table for (table,) in readable} == {"events", "spaces", "tenants", "migrations"}
    everything = str([fleet.operator.rows(f"SELECT t::text FROM {table} t") for (table,) in readable]).lower()
    assert "answer_rate" in everything
    assert [word for word in (CANARY, "employer", *fleet.names) if word in everything] == []


def test_a_role_that_can_read_content_is_refused(fleet):
    for login in (fleet.settings.logins.serving, fleet.url):
        with closing(Database(login)) as database, pytest.raises(RefusedError, match="can read content"):
            standings(database)


def test_an_old_packet_is_not_taken_for_health(fleet):
    with time_machine.travel(datetime.datetime.now(datetime.UTC) + datetime.timedelta(11)):
        (mill,) = standings(fleet.operator, fleet.mill.id)
    assert (mill.overdue, mill.verdict) == (True, "not measured")


def test_a_failed_negative_asks_for_a_roll_back(fleet, monkeypatch):
    from garner.facade import negatives

    run = negatives.run

    def leaking(*arguments):
        first, *rest = run(*arguments)
        assert isinstance(first, Negative)
        return [msgspec.structs.replace(first, held=False), *rest]

    monkeypatch.setattr(negatives, "run", leaking)
    tenant = fleet.tenant()
    jobs.defer(fleet.queue, [Kind.EVALS, Kind.CHECKUP], [tenant.shared])
    fleet.work()
    (standing,) = standings(fleet.operator, tenant.id)
    fleet.sql("DELETE FROM tenants WHERE id = %s", tenant.id)
    assert standing.verdict == "roll-back" and standing.packet.reasons[0].startswith("The negative")


def test_the_command_needs_only_the_operators_login(fleet):
    def health(*arguments):
        env = {"GARNER_SERVER_LOGINS_OPERATOR": fleet.settings.logins.operator}
        return CliRunner().invoke(garner, ["server", "health", *arguments], env=env)

    assert f"{NAME}: hold. 2 people" in health().stdout and "Forge: not measured" in health().stdout
    assert "Golden questions right: 100%" in health(NAME).stdout
    assert "There is no tenant 'Bakery'" in health("Bakery").stderr


def test_the_pages_open_only_by_their_link(fleet):
    pages = Dashboard(fleet.operator, 4278)
    browser, page = TestClient(pages.app, pages.origins[0]), f"/tenants/{fleet.mill.id}"
    assert [browser.get(path).status_code for path in ("/", page, "/enter?secret=x", "/other")] == [401] * 4
    listed = browser.get(pages.link).text
    assert "&lt;b&gt;Mill&lt;/b&gt; &amp; Sons" in listed and listed.index("Forge") < listed.index("Mill")
    assert "2 of 4" in browser.get(page).text and "<b>" not in browser.get(page).text
    assert [browser.get(f"/tenants/{name}").status_code for name in ("forge", "none", "%00")] == [200, 404, 404]
    assert browser.get("/", headers={"Host": "elsewhere.test"}).status_code == 403
