"""The records that the first fixture lacks: a vault's mirrors, and a team's database. Never write them again."""

import hashlib
import json
import shutil
from datetime import UTC, datetime
from pathlib import Path

import psycopg
import pytest
from record_kinds import record_kinds, require_read_whole
from support import Vault, found
from team import running

from garner.server import budgets, mirrors, schema
from garner.server.identity import callers, invitations, people
from garner.server.identity.tokens import Kind

FIXTURES = Path(__file__).with_name("format-1")
RELEASED = {
    "001_spaces.sql": "df4e4f32e3d6",
    "002_nodes.sql": "b3cfe8333918",
    "003_people.sql": "a1250aed4392",
    "004_jobs.sql": "5d5eac1cef3c",
    "005_mirrors.sql": "fae19bb5cd98",
    "006_tallies.sql": "d0f83b1580f8",
}


def items(vault, part):
    files = (FIXTURES / vault / "_garner" / part).rglob("*.jsonl")
    return [json.loads(line)["data"] for file in files for line in file.read_bytes().splitlines()]


@pytest.fixture
def vault(tmp_path):
    return Vault(shutil.copytree(FIXTURES / "mirrors", tmp_path / "vault"))


def test_a_vaults_mirrors_open_whole(brain, agent):
    assert {entry.id for entry in brain.log(limit=100)} == {event["id"] for event in items("mirrors", "journal")}
    assert [
        (one.name, one.folders, one.private, bool(one.failing_since), one.syncs_here) for one in brain.mirrors()
    ] == [
        ("handbook", ("docs",), False, False, False),
        ("payroll", (), True, True, False),
    ]
    words = ["tuesdays", "heron", "mondays", "walrus", "zeppelin", "marzipan", "narwhal"]
    assert [[word for word in words if found(one, word)] for one in (brain, agent)] == [words[:2], words[:1]]
    [hit], tip = agent.search("tuesdays", keyword=True).hits, "480a9b8f5f5ed93ed54009e03a554e8d7fda7aa2"
    assert (hit.author, hit.date, hit.mirror.commit) == ("Bo Fern", "2026-05-06", tip)
    assert hit.mirror.url == f"https://docs.example.org/{tip}/docs/Firing.md"


def test_released_migrations_are_never_edited():
    scripts = schema._migrations()
    assert {name: hashlib.sha256(scripts[name].encode()).hexdigest()[:12] for name in RELEASED} == RELEASED


@pytest.fixture(scope="module")
def database(cluster):
    """As an operator has it on the day of an upgrade. Its roles are named after it, so it shares none."""
    with psycopg.connect(cluster.url(), autocommit=True) as db:
        db.execute("CREATE DATABASE format_1")
    url, scripts = cluster.url("format_1"), schema._migrations()
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(schema, "_migrations", lambda: {name: scripts[name] for name in RELEASED})
        schema.set_up(url)
    with psycopg.connect(url, options="-c search_path=garner") as db:
        db.execute((FIXTURES / "server.sql").read_bytes())
        db.execute("UPDATE invitations SET expires = now() + interval '1 day'")
        records = [(kind, json.loads(body)) for kind, body in db.execute("SELECT kind, body FROM records")]
    return schema.set_up(url), records


def test_the_fixtures_hold_every_kind_of_record_and_each_field_is_still_read(database):
    """A new kind needs a new fixture, written by the release that brings it."""
    in_vaults = [(one["kind"], one["body"]) for vault in ("vault", "mirrors") for one in items(vault, "records")]
    records = [*in_vaults, *database[1]]
    assert {kind for kind, _ in records} == record_kinds().keys()
    require_read_whole(records)


def test_a_teams_database_opens_whole_after_an_upgrade(database, tmp_path):
    with running(database[0], tmp_path) as server:
        broker = server.node.broker

        def post(who, name, space="team", /, **arguments):
            headers = {"Authorization": f"Bearer garner_made-up-{who}", "Garner-Space": space}
            return server.http.post(f"/api/v1/{name}", json=arguments, headers=headers)

        def call(*given, **arguments):
            return post(*given, **arguments).raise_for_status().json()

        def cited(who):
            words = ["dusk", "tuesdays", "heron", "marzipan", "nougat", "zebra"]
            return [word for word in words if call(who, "search", query=word)["hits"]]

        assert [one["question"] for one in call("Mina", "asked")] == ["When is the gate locked?"]
        assert (cited("Olive"), cited("Scout")) == (["dusk", "tuesdays"], ["dusk", "tuesdays", "heron"])
        assert post("Remy", "pages").status_code == 401  # suspended
        assert "forgot" in post("Olive", "remember", subject="Safe", predicate="code", value="zebra-417").text
        [gate] = call("Olive", "search", query="dusk")["hits"]
        assert (gate["author"], gate["vetted_by"]) == ("Mina", "Rafi")
        for day, city in (("2026-04-01", "Oslo"), ("2026-07-01", "Lima")):
            assert [one["value"] for one in call("Olive", "page", name="Ada Quill", as_of=day)["claims"]] == [city]
        assert sorted((one["kind"], one["status"]) for one in call("Mina", "shares")) == [
            ("gap", "waiting"),
            ("memory", "approved"),
            ("note", "approved"),
            ("note", "rejected"),
            ("note", "waiting"),
        ]
        assert [one["title"] for one in call("Mina", "reports", "mine")] == ["Firing season"]
        assert [one["verdict"] for one in call("Mina", "feedback_given", "mine")] == ["helpful"]
        call("Rafi", "approve", cards=["797938193cb2"])
        assert "nougat" in cited("Olive")

        mina = callers.by_identity(broker, callers.Identity("https://id.example.org", "", "mina-1"), Kind.PERSON)
        tenant = mina.tenant
        assert (mina.person.name, tenant.name, tenant.flags) == ("Mina", "Lakeside Pottery", {"dream": False})
        assert [one.role for one in people.listed(broker, tenant.id)] == ["member", "owner", "reviewer", "read-only"]
        assert [one.name for one in invitations.listed(broker, tenant.id)] == ["Ida"]
        with broker.transaction() as db:
            spent = budgets.spend_at(db, tenant.id, datetime(2027, 1, 8, 23, tzinfo=UTC)).tenant
        assert (spent.budgets.daily, float(spent.today)) == (2, 0.1)
        with mirrors.managing(server.node, tenant.shared) as operator:
            assert [(one.name, one.syncs_here) for one in operator.mirrors()] == [("handbook", True)]
            assert operator._store.common.tallies("2027-01-08", "2027-01-08")["vote"] == (1, 1)
