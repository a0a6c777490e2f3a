"""Two nodes and two workers, each a process with a disk of its own, over a database that may be cut off."""

import itertools
import re
import subprocess
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager

import httpx2
import psycopg
import pytest
from fleet import METRICS_TOKEN, Fleet, fleet_on, until
from prometheus_client.parser import text_string_to_metric_families
from support import found, needs

from garner.server import jobs
from garner.server.cluster import Cluster, programs
from garner.server.jobs import Kind


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    needs(programs(), "the PostgreSQL server is not installed")
    with pytest.MonkeyPatch.context() as patch, Cluster() as cluster:
        patch.setenv("GARNER_HOME", str(tmp_path_factory.mktemp("home")))
        with fleet_on(cluster, tmp_path_factory.mktemp("fleet")) as made:
            made.cluster = cluster
            made.nodes, made.workers = [made.start_node() for _ in "12"], [made.start("worker") for _ in "12"]
            until(lambda: all(node.is_healthy() for node in made.nodes) and jobs.overview(made.queue).workers == 2)
            yield made


@pytest.fixture
def owner(fleet):
    return fleet.person(fleet.tenant())


def finished(fleet):
    """By job, how many times a worker has seen it through."""
    said = "".join(process.said() for process in fleet.processes)
    return Counter(re.findall(r"Job (\d+), (\w+) in (\w+): done", said))


@contextmanager
def writing(nodes, token):
    """Four clients write without pause. Yields what was acknowledged, and how the rest ended."""
    acknowledged, lost, stopped, numbers = [], [], threading.Event(), itertools.count()

    def write(node, space):
        while not stopped.is_set():
            word = f"word{next(numbers)}x"
            try:
                if space == "team":
                    response = node.post(token, "remember", space, subject="Ada", predicate="likes", value=word)
                else:
                    response = node.post(token, "capture", space, text=word)
                outcome = response.status_code if response.status_code in (200, 503) else response.text
            except httpx2.TransportError:
                outcome = "unreachable"
            acknowledged.append((space, word)) if outcome == 200 else lost.append(outcome)
            stopped.wait(0 if outcome == 200 else 0.05)

    with ThreadPoolExecutor(4) as pool:
        clients = [pool.submit(write, node, space) for node in nodes for space in ("team", "mine")]
        try:
            until(lambda: min(sum(space == one for one, _ in acknowledged) for space in ("team", "mine")) >= 4)
            yield acknowledged, lost
            so_far = len(acknowledged)
            until(lambda: len(acknowledged) >= so_far + 8)
        finally:
            stopped.set()
    for client in clients:
        client.result()


def assert_all_kept(node, token, acknowledged):
    claims = [("team", claim["value"]) for claim in node.call(token, "page", name="Ada")["claims"]]
    assert [one for one in acknowledged if one[0] == "team" and claims.count(one) != 1] == []
    log = node.call(token, "log", "mine", action="capture", limit=100_000)
    captured = [("mine", re.search(r"word\d+x", entry["description"])[0]) for entry in log]
    assert [one for one in acknowledged if one[0] == "mine" and captured.count(one) != 1] == []


def test_racing_decisions_on_one_card_apply_once(fleet):
    tenant = fleet.tenant()
    member, *reviewers = (fleet.token(fleet.person(tenant, role)) for role in ("member", "owner", "reviewer"))
    racers = list(itertools.product(fleet.nodes, reviewers, ("approve", "reject")))
    start, approved = threading.Barrier(len(racers)), []

    def decide(node, token, verb, card):
        start.wait()
        return verb, node.post(token, verb, cards=[card]).status_code

    for value in ("tea", "jam", "figs", "rye"):
        card = fleet.nodes[0].call(member, "remember", subject="Ada", predicate="likes", value=value)["card"]
        for node in fleet.nodes:  # so that each has the card open in its own index
            assert card in [one["id"] for one in node.call(reviewers[0], "review")["cards"]]
        with ThreadPoolExecutor(len(racers)) as pool:
            results = [one.result() for one in [pool.submit(decide, *racer, card) for racer in racers]]
        assert sorted(status for _, status in results) == [200] + [409] * 7
        approved += [value] * (("approve", 200) in results)
    fleet.nodes[0].call(reviewers[0], "remember", subject="Ada", predicate="likes", value="milk")
    for node in fleet.nodes:
        assert len(node.call(reviewers[0], "log", action="decide")) == 4
        claims = node.call(member, "page", name="Ada")["claims"]
        assert sorted(claim["value"] for claim in claims) == sorted([*approved, "milk"])


def test_killing_a_node_loses_nothing_acknowledged(fleet, owner):
    token = fleet.token(owner)
    with writing(fleet.nodes, token) as (acknowledged, lost):
        fleet.nodes[0].process.kill()
        fleet.nodes[0] = fleet.start_node()
        until(lambda: lost)
    assert set(lost) == {"unreachable"}
    until(fleet.nodes[0].is_healthy)
    for node in fleet.nodes:
        assert_all_kept(node, token, acknowledged)


def test_a_crash_of_the_database_loses_nothing_acknowledged(fleet, owner):
    token = fleet.token(owner)
    with writing(fleet.nodes, token) as (acknowledged, lost):
        fleet.disconnect()
        fleet.cluster.crash()
        assert "garner_database_up 0" in fleet.nodes[0].get("/metrics", Authorization=f"Bearer {METRICS_TOKEN}").text
        fleet.cluster.start()
        fleet.connect()
        until(lambda: all(node.is_healthy() for node in fleet.nodes))
    assert set(lost) <= {503}
    for node in fleet.nodes:
        assert_all_kept(node, token, acknowledged)
    until(lambda: not fleet.sql("SELECT 1 FROM planned JOIN heads USING (space) WHERE planned.number != heads.number"))
    until(lambda: not fleet.sql("SELECT 1 FROM procrastinate_jobs"))
    assert [worker.poll() for worker in fleet.workers] == [None, None]


def test_two_workers_run_each_job_once(fleet):
    spaces = [fleet.tenant().shared for _ in range(6)]
    jobs.defer(fleet.queue, [Kind.DIGEST, Kind.LINT, Kind.CHECKUP], spaces)
    until(fleet.is_idle)
    runs = [(kind, space) for _, kind, space in finished(fleet).elements() if space in spaces and kind != "compile"]
    assert sorted(runs) == sorted(itertools.product(("digest", "lint", "checkup"), spaces))


@contextmanager
def held_mid_write(fleet, space):
    """Yields the worker whose job waits to commit to this space."""
    until(fleet.is_idle)
    with psycopg.connect(fleet.url) as db:
        db.execute("SELECT FROM garner.heads WHERE space = %s FOR UPDATE", (space,))
        jobs.defer(fleet.queue, [Kind.CHECKUP], [space])
        until(lambda: fleet.sql("SELECT 1 FROM pg_stat_activity WHERE wait_event_type = 'Lock'"))
        (running,) = [worker for worker in fleet.workers if f"checkup in {space}: started" in worker.said()]
        fleet.workers.remove(running)
        fleet.workers.append(fleet.start("worker"))
        yield running


def checkups(fleet, space):
    return fleet.sql("SELECT count(*) FROM events WHERE space = %s AND body ? 'vitals'", space)[0][0]


def test_a_killed_workers_job_is_finished_by_another(fleet):
    with held_mid_write(fleet, space := fleet.tenant().shared) as running:
        assert jobs.rescue(fleet.queue, set()) == set()
        running.kill()
    until(lambda: any(f"checkup in {space}: done" in worker.said() for worker in fleet.workers))
    assert checkups(fleet, space) == 1


def test_a_worker_that_is_told_to_stop_finishes_its_job(fleet):
    with held_mid_write(fleet, space := fleet.tenant().shared) as running:
        running.terminate()
        until(lambda: "Stopping" in running.said())
    assert running.wait(60) == 0
    assert fleet.sql("SELECT 1 FROM procrastinate_jobs WHERE task_name = 'checkup'") == []
    assert f"checkup in {space}: done" in running.said() and checkups(fleet, space) == 1


def test_metrics_need_their_token_and_name_nobody(fleet, owner):
    node = fleet.nodes[1]
    node.call(fleet.token(owner), "search", query="zugzwang")
    node.get("/zugzwang")
    assert node.get("/metrics").status_code == node.get("/metrics", Authorization="Bearer x").status_code == 401
    text = node.get("/metrics", Authorization=f"Bearer {METRICS_TOKEN}").text
    samples = {
        (one.name, *one.labels.values()): one.value
        for family in text_string_to_metric_families(text)
        for one in family.samples
    }
    assert samples["garner_request_seconds_count", "api/search", "200"] == 1
    assert samples["garner_database_up",] == 1 and samples["garner_open_spaces",] >= 2
    assert samples["garner_jobs", "lint", "failed"] == 0
    assert [word for word in ("zugzwang", owner.tenant, owner.person, owner.shared) if word in text] == []


def test_a_dump_restores_into_another_cluster(fleet, owner, cluster, tmp_path):
    """As the page on operations tells it. This machine's cache is ahead of the dump, and must not be believed."""

    def run(program, *arguments):
        subprocess.run([programs() / program, *arguments], check=True, cwd=tmp_path)

    token, name = fleet.token(owner), fleet.url.rpartition("/")[2]
    fleet.adopt(owner.shared, "Before.md", "The valve is behind the boiler.")
    run("pg_dump", "--format=custom", "--file=garner.dump", fleet.url)
    fleet.adopt(owner.shared, "After.md", "The valve is in the attic.")
    with fleet.node.visit(owner) as brain:
        assert found(brain, "valve") == ["After.md", "Before.md"]

    roles = [f"--command=CREATE ROLE {name}_{role}" for role in ("serving", "broker", "jobs", "operator")]
    run("psql", cluster.url(), f"--command=CREATE DATABASE {name}", *roles)
    run("pg_restore", "--no-owner", "--single-transaction", f"--dbname={cluster.url(name)}", "garner.dump")
    with closing(Fleet(cluster.url(name), tmp_path)) as restored:
        with restored.node.visit(owner) as brain:
            assert found(brain, "valve") == ["Before.md"]
        assert restored.node.serving.rows("SELECT path FROM files") == []
        until((node := restored.start_node()).is_healthy)
        assert [hit["path"] for hit in node.call(token, "search", query="valve")["hits"]] == ["Before.md"]
