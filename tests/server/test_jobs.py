"""The queue and the worker, within this process."""

import json
import logging
import re

import psycopg
import pytest
from click.testing import CliRunner
from fleet import fleet_on
from msgspec.structs import replace

from garner import Brain
from garner.cli import garner
from garner.errors import RefusedError
from garner.server import flags, jobs
from garner.server.flags import Flag
from garner.server.identity import tenants
from garner.server.jobs import Kind
from garner.server.worker import Worker

CANARY = "Zugzwang"


@pytest.fixture(scope="module")
def shared_fleet(cluster, tmp_path_factory):
    with fleet_on(cluster, tmp_path_factory.mktemp("fleet")) as made:
        yield made


@pytest.fixture
def fleet(shared_fleet, caplog):
    caplog.set_level(logging.INFO, "garner.server.worker")
    yield shared_fleet
    shared_fleet.sql("DELETE FROM tenants; DELETE FROM procrastinate_jobs")


def ran(caplog):
    found = re.findall(r"Job \d+, (\w+) in (\w+): done", caplog.text)
    caplog.clear()
    return found


def waiting(fleet):
    return fleet.sql("SELECT task_name, lock FROM procrastinate_jobs WHERE status = 'todo' ORDER BY priority DESC, id")


def command(fleet, *arguments):
    env = {"GARNER_SERVER_SETTINGS": str(fleet.folder / "server.toml")}
    return CliRunner().invoke(garner, ["server", *arguments], env=env)


def test_a_write_queues_its_own_space_once_and_a_question_queues_nothing(fleet):
    owner = fleet.person(fleet.tenant())
    fleet.work()
    with fleet.node.visit(owner) as brain:
        brain.search("anything", keyword=True)
        assert jobs.plan(fleet.queue) == 0
        for value in ("tea", "jam"):
            brain.remember("Ada", "likes", value)
            jobs.plan(fleet.queue)
    assert waiting(fleet) == [("compile", owner.shared), ("embedding", owner.shared)]


def test_the_compile_job_records_the_revisions_that_an_adoption_is_due(fleet):
    space, revisions = fleet.tenant().shared, "SELECT count(*) FROM records WHERE kind = 'revision'"
    fleet.adopt(space, "People/Ada Byron.md", "employer:: The Mill\n")
    assert fleet.sql(revisions) == [(0,)]
    fleet.work()
    assert fleet.sql(revisions) == [(1,)]


def test_the_embedding_job_leaves_vectors_for_every_node(fleet, model):
    owner = fleet.person(fleet.tenant())
    fleet.adopt(owner.own, "Valve.md", "The valve is behind the boiler.")
    assert fleet.sql("SELECT space FROM vectors") == []
    Worker(replace(fleet.settings, keyword=False), fleet.node).run(until_idle=True)
    assert fleet.sql("SELECT DISTINCT space FROM vectors") == [(owner.own,)]


def test_a_missed_night_runs_once_in_order_and_obeys_the_flags(fleet, caplog):
    tenant = fleet.tenant()
    fleet.work()
    flags.switch(fleet.node.broker, tenant.id, Flag.DREAM, False)
    ran(caplog)
    fleet.sql("UPDATE planned SET night = night - 3")
    fleet.work()
    first, second, *rest = (kind for kind, _ in ran(caplog))
    assert (first, second) == ("mirror", "compile")
    rest = [kind for kind in rest if kind != "compile"]  # which also follows whatever the night writes
    assert rest == ["digest", "retention", "lint", "evals", "checkup"]
    fleet.work()
    assert ran(caplog) == []


def test_jobs_with_nothing_new_write_nothing(fleet):
    owner = fleet.person(fleet.tenant())
    with fleet.node.visit(owner) as brain:
        brain.remember("Ada", "likes", "tea")
    heads = []
    for _ in range(2):
        jobs.defer(fleet.queue, list(Kind), [owner.shared])
        fleet.work()
        heads += fleet.sql("SELECT number FROM heads WHERE space = %s", owner.shared)
    assert heads[0] == heads[1] and fleet.is_idle()


def test_a_failure_is_retried_then_shown_and_never_quotes_content(fleet, caplog, monkeypatch):
    def lint(self, **options):
        raise ValueError(CANARY)

    tenant = fleet.tenant()
    jobs.defer(fleet.queue, [Kind.LINT, Kind.CHECKUP], [tenant.shared])
    with monkeypatch.context() as patch:
        patch.setattr(Brain, "lint", lint)
        for _ in range(jobs.MOST_ATTEMPTS):
            fleet.sql("UPDATE procrastinate_jobs SET scheduled_at = now()")
            fleet.work()
    assert "attempt 5 failed: ValueError" in caplog.text and CANARY not in caplog.text
    assert ("checkup", tenant.shared) in ran(caplog)
    assert jobs.overview(fleet.queue).failures == [jobs.Failure("lint", tenant.id, tenant.shared, 5)]
    assert f"lint in space {tenant.shared}" in command(fleet, "jobs").stdout
    assert command(fleet, "jobs", "--retry").stdout == "Queued 1 job.\n"
    fleet.work()
    assert fleet.is_idle()


def test_a_job_that_keeps_killing_workers_is_given_up(fleet):
    jobs.defer(fleet.queue, [Kind.LINT], [fleet.tenant().shared])
    states = []
    for _ in range(jobs.MOST_ATTEMPTS):
        fleet.sql("UPDATE procrastinate_jobs SET status = 'doing'")
        suspects = jobs.rescue(fleet.queue, set())
        assert waiting(fleet) == []
        jobs.rescue(fleet.queue, suspects)
        states += fleet.sql("SELECT status::text FROM procrastinate_jobs")[0]
    assert states == ["todo"] * 4 + ["failed"]


def test_the_jobs_of_a_deleted_tenant_end_quietly(fleet, caplog):
    tenant = fleet.tenant()
    jobs.defer(fleet.queue, list(Kind), [tenant.shared])
    fleet.sql("UPDATE procrastinate_jobs SET status = 'failed' WHERE task_name = 'lint'")
    tenants.delete(fleet.node, tenant.id)
    fleet.work()
    assert fleet.is_idle() and "failed" not in caplog.text


def test_the_command_queues_one_tenants_spaces(fleet):
    owner, _ = fleet.person(fleet.tenant("Mill")), fleet.tenant("Forge")
    assert json.loads(command(fleet, "jobs", "lint", "--tenant", "mill", "--json").stdout) == {"queued": 2}
    assert set(waiting(fleet)) == {("lint", owner.shared), ("lint", owner.own)}
    done = command(fleet, "jobs", "nightly", "--all-tenants")
    assert done.stdout == "Queued 25 jobs.\n" and "No worker is running" in done.stderr
    for wrong, said in [
        (["lint"], "either --tenant"),
        (["--tenant", "Mill"], "give their kinds"),
        (["polish", "--all-tenants"], "There is no job 'polish'"),
        (["lint", "--tenant", "Bakery"], "There is no tenant Bakery"),
    ]:
        assert said in command(fleet, "jobs", *wrong).stderr


def test_the_queue_and_the_content_are_closed_to_each_others_roles(fleet):
    for table in ("files", "records", "events", "questions", "vectors", "grants", "tokens"):
        with pytest.raises(RefusedError):
            fleet.queue.rows(f"SELECT * FROM {table}")
    with psycopg.connect(fleet.settings.logins.serving) as db, pytest.raises(psycopg.errors.InsufficientPrivilege):
        db.execute("SELECT * FROM garner.procrastinate_jobs")
