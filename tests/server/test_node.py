import os
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import anyio
import psycopg
import pytest
from msgspec.structs import replace
from node_support import Tenant, machines
from support import claims, found

from garner.errors import InputError, NotFoundError, RefusedError, StaleError, UnavailableError, VaultError
from garner.index import encoder, erasure
from garner.rules.constitution import POLICY_PATH, Role
from garner.rules.policy import Policy
from garner.server.node.grants import granted
from garner.server.principal import TeamRole
from garner.store.change import content_hash
from garner.store.postgres import common
from garner.store.postgres.access import Database
from garner.store.postgres.store import PostgresStore
from garner.store.protocol import FileWrite

KILN = {"Kiln.md": "The kiln fires at cone six.\n"}


@pytest.fixture
def start(logins, tmp_path):
    with machines(logins, tmp_path) as start:
        yield start


@pytest.fixture
def one(start):
    return start()


@pytest.fixture
def other(start):
    return start()


@pytest.fixture
def tenant(one):
    return Tenant(one)


@pytest.fixture
def everything(cluster):
    """A column of a space's rows, as the superuser reads it."""
    with psycopg.connect(cluster.url(), autocommit=True) as db:
        yield lambda column, table, space: [
            row[0] for row in db.execute(f"SELECT {column} FROM garner.{table} WHERE space = %s", (space,))
        ]


def searched(node, person, query):
    with node.visit(person) as brain:
        return found(brain, query)


def remember(node, person, *fact, space="team"):
    with node.visit(person, space) as brain:
        return brain.remember(*fact)


def test_each_node_sees_each_write_at_once_and_a_search_writes_no_history(one, other, tenant, everything):
    for number, (writer, reader) in enumerate([(one, other), (other, one)] * 2):
        remember(writer, tenant.owner, "Kiln", "shelf", f"number {number}")
        with reader.visit(tenant.owner) as brain:
            assert f"shelf: number {number}" in claims(brain, "Kiln")
    tenant.file(KILN)
    heads = [everything("number", "heads", space) for space in (tenant.shared, tenant.owner.own)]
    assert "Kiln.md" in searched(other, tenant.owner, "cone")
    assert heads == [everything("number", "heads", space) for space in (tenant.shared, tenant.owner.own)]


@pytest.mark.parametrize(
    ("role", "by_agent", "team", "mine"),
    [
        (TeamRole.REVIEWER, False, Role.OWNER, Role.OWNER),
        (TeamRole.MEMBER, False, Role.MEMBER, Role.OWNER),
        (TeamRole.READ_ONLY, False, Role.READ_ONLY, Role.OWNER),
        (TeamRole.AGENT, False, Role.AGENT, Role.AGENT),
        (TeamRole.OWNER, True, Role.AGENT, Role.AGENT),
        (TeamRole.READ_ONLY, True, Role.READ_ONLY, Role.READ_ONLY),
    ],
)
def test_a_visit_has_a_role_and_a_grant_in_each_space(one, tenant, role, by_agent, team, mine):
    person = replace(tenant.owner, role=role, by_agent=by_agent)
    with one.visit(person, "mine") as brain:
        assert (brain.actor.role, brain.working_in("team").actor.role) == (mine, team)
        grants = dict(one.serving.rows("SELECT space, writes FROM grants"))
    assert grants == {person.own: mine is not Role.READ_ONLY, person.shared: team is not Role.READ_ONLY}


def test_a_brain_is_useless_after_its_visit(one, tenant):
    tenant.file(KILN)
    with one.visit(tenant.owner) as brain:
        assert found(brain, "kiln")
    with pytest.raises(VaultError, match="out of your reach"):
        found(brain, "kiln")
    assert not one.broker.rows("SELECT 1 FROM grants WHERE space = %s", (tenant.shared,))
    with pytest.raises(InputError, match="mine or team"), one.visit(tenant.owner, tenant.shared):
        pass
    with pytest.raises(NotFoundError), one.working_in("nowhere"):
        pass


def test_interleaved_async_visits_keep_their_own_tokens_and_a_cancelled_one_ends(one, tenant):
    people, seen = [tenant.owner, Tenant(one).owner], {}

    async def visit(person, here, there):
        async with one.visiting(person):
            here.set()
            await there.wait()
            seen[person.own] = await anyio.to_thread.run_sync(one.serving.rows, "SELECT space FROM heads")

    async def run():
        first, second = anyio.Event(), anyio.Event()
        async with anyio.create_task_group() as group:
            group.start_soon(visit, people[0], first, second)
            group.start_soon(visit, people[1], second, first)
        with anyio.CancelScope() as scope:
            async with one.visiting(tenant.owner):
                scope.cancel()
                await anyio.sleep_forever()

    anyio.run(run)
    assert [{space for (space,) in seen[p.own]} for p in people] == [{p.own, p.shared} for p in people]
    assert not one.broker.rows("SELECT 1 FROM grants WHERE space = %s", (tenant.shared,))


def test_a_crowd_waits_while_other_people_and_tenants_are_served(one, tenant, monkeypatch):
    monkeypatch.setattr("garner.server.node.SEATS", 2)
    second, third = tenant.add(TeamRole.MEMBER), tenant.add(TeamRole.MEMBER)
    stranger, order = Tenant(one).owner, []

    async def visit(person):
        async with one.visiting(person):
            order.append(person)

    async def run():
        async with anyio.create_task_group() as group, one.visiting(tenant.owner):
            group.start_soon(visit, tenant.owner)
            async with one.visiting(second):
                group.start_soon(visit, third)
                await anyio.wait_all_tasks_blocked()
                await visit(stranger)
                assert order == [stranger]

    anyio.run(run)
    assert set(order) == {stranger, tenant.owner, third}


def test_a_job_reaches_one_space_under_its_tenants_and_the_operators_policy(start):
    node = start(ceiling=Policy(off_limits=("payroll",)))
    tenant = Tenant(node)
    with node.working_in(tenant.shared) as brain:
        first = brain._store.read(POLICY_PATH).decode()
    tenant.write(POLICY_PATH, first, "---\noff_limits: [glazes]\n---\n")
    with node.working_in(tenant.owner.own) as brain:
        assert node.serving.rows("SELECT space FROM heads") == [(tenant.owner.own,)]
        brain.sync(keyword=True)
        assert set(brain._spaces[0].policy.off_limits) == {"glazes", "payroll"}


def test_a_jobs_token_comes_back_after_the_database_lost_it(one, tenant, monkeypatch):
    with granted(one.broker, reads=[tenant.shared], seconds=2) as grant:
        one.broker.rows("DELETE FROM grants WHERE space = %s", (tenant.shared,))
        issue, renewed = grant.issue, threading.Event()
        monkeypatch.setattr(grant, "issue", lambda: (issue(), renewed.set()))
        with pytest.raises(UnavailableError, match="restarted"):
            PostgresStore(one.serving, tenant.shared).check()
        with grant.renewed():
            assert renewed.wait(30)
            assert one.serving.rows("SELECT space FROM heads") == [(tenant.shared,)]


def test_the_least_recently_used_is_closed_but_never_one_in_use(start):
    node = start(open_spaces=2)
    first, second, third = (Tenant(node) for _ in range(3))
    first.file(KILN)
    with node.visit(first.owner) as held:
        found(held, "kiln")
        connection = held._spaces[0].db
        with node.visit(second.owner) as passing:
            found(passing, "kiln")
            assert node.open_spaces() == 4
        assert node.open_spaces() == 2
        assert [space._db for space in passing._spaces] == [None, None]
        assert held._spaces[0].db is connection
    searched(node, third.owner, "kiln")
    assert held._spaces[0]._db is None
    assert searched(node, first.owner, "kiln") == ["Kiln.md"]


def test_threads_churn_through_more_spaces_than_may_be_open(start):
    node = start(open_spaces=2)
    tenants = [Tenant(node) for _ in range(3)]
    for tenant in tenants:
        tenant.file({f"{tenant.id}.md": "The kiln is hot.\n"})
    with ThreadPoolExecutor(6) as pool:
        results = list(pool.map(lambda tenant: searched(node, tenant.owner, "kiln"), tenants * 15))
    assert results == [[f"{tenant.id}.md"] for tenant in tenants * 15]
    assert node.open_spaces() == 2


@pytest.mark.parametrize("state", ["open", "closed", "open in two processes"])
def test_forgetting_reaches_every_disk_and_the_questions(one, start, tenant, everything, state):
    other = start(open_spaces=0 if state == "closed" else 8)
    member = tenant.add(TeamRole.MEMBER)
    remember(one, tenant.owner, "Quillon Zebra", "city", "Xanthippeton")
    tenant.file(KILN)
    with other.visit(member) as brain:
        assert "Xanthippeton" in brain.ask("What is the city of Quillon Zebra?", keyword=True).answer
        found(brain, "kiln")
    with closing(type(other)(one.logins, other.home)) as neighbour:
        if state == "open in two processes":
            searched(neighbour, member, "kiln")
        with one.visit(tenant.owner) as brain:
            brain.forget("Quillon Zebra")
        assert other.holds("Xanthippeton")
        other.sweep()
        neighbour.sweep()
        assert not other.holds("Xanthippeton")
        assert not [line for line in everything("line", "questions", member.own) if b"Quillon" in line]
        assert everything("line", "questions", member.own)
        head = everything("number", "heads", tenant.shared)
        assert searched(neighbour, member, "kiln") == searched(other, member, "kiln") == ["Kiln.md"]
        assert everything("number", "heads", tenant.shared) == head


def test_a_reader_is_served_after_a_forgetting_that_was_cut_short(one, other, tenant, everything, monkeypatch):
    tenant.file(KILN)
    remember(one, tenant.owner, "Quillon Zebra", "city", "Xanthippeton")

    def crash(space):
        raise UnavailableError

    with monkeypatch.context() as patch, one.visit(tenant.owner) as brain, pytest.raises(UnavailableError):
        patch.setattr(erasure, "purge", crash)
        brain.forget("Quillon Zebra")
    with other.visit(tenant.add(TeamRole.READ_ONLY)) as brain:
        assert (found(brain, "kiln"), found(brain, "Xanthippeton")) == (["Kiln.md"], [])
    assert b"Xanthippeton" in b"".join(everything("body", "records", tenant.shared))
    other.sweep()
    assert b"Xanthippeton" not in b"".join(everything("body", "records", tenant.shared))


def test_a_deleted_tenant_leaves_every_disk_once_its_last_request_ends(one, other, tenant):
    tenant.file(KILN)
    kept = Tenant(one)
    kept.file({"Glaze.md": "Celadon needs reduction.\n"})
    searched(other, kept.owner, "celadon")
    with other.visit(tenant.owner) as brain:
        found(brain, "kiln")
        one.broker.rows("DELETE FROM tenants WHERE id = %s", (tenant.id,))
        other.sweep()
        assert other.holds("cone six")
        with pytest.raises(VaultError, match="gone"):
            found(brain, "kiln")
    for node in (one, other):
        node.sweep()
        assert (node.holds("cone six"), node.holds("Celadon")) == (False, True)


def test_the_disk_keeps_within_its_limit_and_keeps_what_is_in_use(start, one):
    small = start(open_spaces=1, cache_mb=1)
    old, recent, opened = tenants = [Tenant(one) for _ in range(3)]
    for tenant in tenants:
        tenant.file(KILN)
        searched(small, tenant.owner, "cone")
    with small.working_in(opened.shared):
        folders = [small.home / "node" / tenant.shared for tenant in tenants]
        for folder in folders:
            (folder / "cache/ballast").write_bytes(bytes(1 << 20))
        for folder in (folders[0], folders[2]):
            os.utime(folder, (0, 0))
        small.sweep()
    assert [folder.exists() for folder in folders] == [False, True, True]
    assert searched(small, old.owner, "cone") == searched(small, recent.owner, "cone") == ["Kiln.md"]


def test_sweeping_goes_on_after_the_database_was_away(start, monkeypatch):
    one, calls = start(keyword=True), threading.Semaphore(0)

    def away():
        calls.release()
        raise UnavailableError

    monkeypatch.setattr(one._sweeper, "sweep", away)
    with one.sweeping(0.01):
        assert calls.acquire(timeout=30) and calls.acquire(timeout=30)


def test_a_new_node_embeds_nothing_and_forgetting_erases_vectors(model, one, other, tenant, everything, monkeypatch):
    tenant.file(KILN | {f"Lot {number}.md": f"Lot {number} is stoneware.\n" for number in range(70)})
    with other.visit(tenant.owner) as brain:
        assert brain.search("pottery oven").mode == "keyword"
    with one.working_in(tenant.shared) as brain:
        assert brain.sync().notice is None
    with monkeypatch.context() as patch, other.visit(tenant.add(TeamRole.READ_ONLY)) as brain:
        patch.setattr(encoder.Encoder, "passage", lambda *_: pytest.fail("embedded again"))
        assert brain.search("pottery oven temperature").hits[0].path == "Kiln.md"
    notes = set(everything("key", "vectors", tenant.shared))
    with one.working_in(tenant.shared) as brain:
        brain.remember("Quillon Zebra", "city", "Xanthippeton")
        brain.sync()
        stale = brain._spaces[0]._cursor
        assert set(everything("key", "vectors", tenant.shared)) > notes
        brain.forget("Quillon Zebra")
        brain._store.common.put_vectors("late", {b"key": b"vector"}, stale)
    assert set(everything("key", "vectors", tenant.shared)) == notes


def test_questions_are_in_the_persons_own_space_on_every_node(one, other, tenant, monkeypatch):
    for node, query in [(one, "first"), (other, "second"), (one, "third")]:
        searched(node, tenant.owner, query)
    monkeypatch.setattr(common, "_QUESTIONS_A_PAGE", 2)
    with other.visit(tenant.owner, "mine") as brain:
        assert [asked.question for asked in brain.asked()] == ["third", "second", "first"]
        monkeypatch.setattr(common, "KEPT_QUESTIONS", 2)
        monkeypatch.setattr(common, "_TRIMMED_EVERY", 1)
        found(brain, "fourth")
        assert [asked.question for asked in brain.asked()] == ["fourth", "third"]
    with other.visit(tenant.add(TeamRole.OWNER)) as brain:
        assert brain.asked() == []


def test_a_card_is_checked_against_what_that_reviewer_saw_on_any_node(one, other, tenant):
    second = tenant.add(TeamRole.REVIEWER)
    remember(one, tenant.owner, "Ada Quill", "lives in", "Oslo")
    tenant.file({"Move.md": "Ada Quill has moved to Lima.\n"})
    with one.visit(replace(tenant.owner, role=TeamRole.AGENT)) as brain:
        brain.propose("Ada Quill", "lives in", "Lima", evidence="Move.md", quote="Ada Quill has moved to Lima.")
    with one.visit(tenant.owner) as brain:
        [card] = brain.review().cards
    remember(one, second, "Ada Quill", "lives in", "Turin")
    with one.visit(second) as brain:
        assert [shown.id for shown in brain.review().cards] == [card.id]
    with other.visit(tenant.owner) as brain, pytest.raises(StaleError):
        brain.approve(card.id)
    with other.visit(second) as brain:
        assert brain.approve(card.id).decided


def test_a_full_space_takes_no_more_until_something_is_forgotten(start, everything):
    node = start(space_mb=1)
    tenant = Tenant(node)
    remember(node, tenant.owner, "Quillon Zebra", "city", "Xanthippeton", space="mine")
    with node.visit(tenant.owner, "mine") as brain:
        brain.capture("clay " * 130_000)
        with pytest.raises(RefusedError, match="full"):
            brain.capture("silt " * 130_000)
        brain.forget("Quillon Zebra")
    own = tenant.owner.own
    held = [*everything("data", "files", own), *everything("body", "records", own)]
    assert everything("size", "heads", own) == [sum(map(len, filter(None, held)))]


def test_no_call_fails_for_a_connection_that_ended_while_idle(cluster, logins):
    with closing(Database(logins.serving)) as database, psycopg.connect(cluster.url(), autocommit=True) as admin:
        [(process,)] = database.rows("SELECT pg_backend_pid()")
        admin.execute("SELECT pg_terminate_backend(%s, 30000)", (process,))
        assert database.rows("SELECT pg_backend_pid() <> %s", (process,)) == [(True,)]


def test_a_token_does_not_stay_on_a_pooled_connection(logins, one, tenant):
    with closing(Database(logins.serving, size=1)) as database:
        with granted(one.broker, reads=[tenant.shared]):
            PostgresStore(database, tenant.shared).changes(None)
            assert database.rows("SELECT space FROM heads")
        with database._pool.connection() as connection:
            assert connection.execute("SELECT current_setting('garner.token')").fetchall() == [("",)]


@pytest.mark.parametrize("others", [0, 30])
def test_names_are_checked_alike_in_a_small_commit_and_a_large_one(postgres_store, others):
    store, filler = postgres_store, [FileWrite(f"Lot {number}.md", b"", None) for number in range(others)]
    store.commit(None, [FileWrite("Clay/Kiln.md", b"hot", None)], (), ())
    for error, paths in [
        (StaleError, ["clay/KILN.md"]),
        (StaleError, ["CLAY"]),
        (StaleError, ["Glaze.md", "glaze.md"]),
        (InputError, ["Clay/Kiln.md/Shelf.md"]),
    ]:
        with pytest.raises(error):
            store.commit(None, [*filler, *(FileWrite(path, b"", None) for path in paths)], (), ())
    renaming = [FileWrite("Clay/Kiln.md", None, content_hash(b"hot")), FileWrite("Clay/kiln.md", b"hot", None)]
    store.commit(None, [*filler, *renaming], (), ())
    assert (store.names_in("Clay"), len(store.changes(None).files)) == (["kiln.md"], others + 1)
