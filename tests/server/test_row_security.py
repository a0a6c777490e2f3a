"""Raw SQL as each database role. The tables come from the catalogue, so a new one is covered."""

from contextlib import closing, contextmanager

import psycopg
import pytest
from msgspec.structs import replace
from node_support import Tenant, machines
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from garner.errors import InputError, RefusedError
from garner.server import schema
from garner.server.node import Node
from garner.server.node.grants import Grant
from garner.server.principal import TeamRole
from garner.store.change import new_id

CANARY = "canary-88"
REFUSED = psycopg.errors.InsufficientPrivilege


@pytest.fixture(scope="module")
def admin(cluster, logins):
    with psycopg.connect(cluster.url(), autocommit=True, options="-c search_path=garner") as db:
        yield db


@pytest.fixture(scope="module")
def tables(admin):
    """Each table and view, with its columns."""
    query = """SELECT relname::text, array_agg(attname::text) FROM pg_class c JOIN pg_attribute ON attrelid = c.oid
        WHERE relnamespace = 'garner'::regnamespace AND relkind IN ('r', 'p', 'v', 'm', 'f') AND attnum > 0
        AND NOT attisdropped AND attidentity = '' AND relname <> 'migrations' GROUP BY 1"""
    return dict(admin.execute(query).fetchall())


@pytest.fixture(scope="module")
def scene(logins, tmp_path_factory):
    """A member, their tenant's owner and a stranger, with a row in every table of each space."""
    with machines(logins, tmp_path_factory.mktemp("nodes")) as start:
        node = start()
        ours, theirs = Tenant(node), Tenant(node)
        member = ours.add(TeamRole.MEMBER)
        others = [ours.owner.own, theirs.shared, theirs.owner.own]
        for space in (member.own, ours.shared, *others):
            word = CANARY if space in others else "clay"
            ours.file({f"{word}.md": word}, space)
            with node.working_in(space) as brain:
                common = brain._store.common
                common.add_question(word.encode())
                common.tally(word, True)
                common.put_memo(word, word.encode())
                common.put_vectors(word, {b"key": word.encode()}, None)
        yield node, member, others


@contextmanager
def session(url, token=None):
    with psycopg.connect(url, autocommit=True, options="-c search_path=garner") as db:
        if token is not None:
            db.execute("SELECT set_config('garner.token', %s, false)", (token,))
        yield db


def attempt(db, query, *values):
    """How many rows it reached. Nothing is kept."""
    try:
        with db.transaction(force_rollback=True):
            return max(db.execute(query, values or None).rowcount, 0)
    except REFUSED:
        return 0


def readable(db, table, columns):
    """Column by column, as some roles are granted only a few."""
    allowed = [column for column in columns if attempt(db, f'SELECT "{column}" FROM {table} LIMIT 1')]
    return db.execute(f"SELECT {', '.join(f'"{c}"' for c in allowed)} FROM {table}").fetchall() if allowed else []


def token_of(node, writes, reads=(), seconds=300):
    grant = Grant(node.broker, writes, reads, seconds)
    grant.issue()
    return grant


@pytest.mark.parametrize("held", ["none", "empty", "made up", "a space's id", "the hash", "expired", "revoked"])
def test_without_a_live_token_nothing_is_read_or_written(logins, scene, tables, admin, held):
    node, member, _ = scene
    grant = token_of(node, [member.own], seconds=-1 if held == "expired" else 300)
    if held == "revoked":
        grant.revoke()
    tokens = {"none": None, "empty": "", "made up": new_id(), "a space's id": member.own}
    token = (tokens | {"the hash": grant._terms["hash"].hex()}).get(held, grant.token)
    with session(logins.serving, token) as db:
        for table, columns in tables.items():
            assert readable(db, table, columns) == [], table
            assert_unwritable(db, admin, table, columns, "true")


def assert_unwritable(db, admin, table, columns, where):
    assert not attempt(db, f"DELETE FROM {table} WHERE {where}"), table
    column = "space" if "space" in columns else columns[-1]
    assert not attempt(db, f'UPDATE {table} SET "{column}" = "{column}" WHERE {where}'), table
    with pytest.raises((REFUSED, psycopg.errors.WrongObjectType)), db.transaction(force_rollback=True):
        db.execute(f"TRUNCATE {table} CASCADE")
    # A copy of a real row. Refusal comes before the clash of keys, which would tell that the row exists.
    [row] = admin.execute(f"SELECT to_json(t)::text FROM {table} t WHERE {where} LIMIT 1").fetchone() or ["{}"]
    with pytest.raises(REFUSED), db.transaction(force_rollback=True):
        copy = f"INSERT INTO {table} OVERRIDING SYSTEM VALUE SELECT * FROM json_populate_record(NULL::{table}, %s)"
        db.execute(copy, (row,))


def test_one_persons_token_reaches_their_two_spaces_and_nothing_else(logins, scene, tables, admin):
    node, member, others = scene
    reached, seen = {member.own, member.shared}, set()
    with session(logins.serving, token_of(node, list(reached)).token) as db:
        for table, columns in tables.items():
            if not (rows := readable(db, table, columns)):
                assert_unwritable(db, admin, table, columns, "true")
                continue
            seen.add(table)
            assert CANARY not in repr(rows)
            assert {space for (space,) in db.execute(f"SELECT space FROM {table}")} == reached, table
            for space in others:
                assert table == "grants" or attempt(admin, f"SELECT 1 FROM {table} WHERE space = %s", space), table
                assert_unwritable(db, admin, table, columns, f"space = '{space}'")
                assert not attempt(db, f"UPDATE {table} SET space = %s", space), table
        assert attempt(db, "DELETE FROM files") and attempt(db, "UPDATE memos SET data = ''")
        assert not attempt(db, "UPDATE grants SET writes = true")
        assert not attempt(db, "DELETE FROM events") and not attempt(db, "UPDATE records SET kind = ''")
    assert seen >= {"files", "records", "events", "vectors", "questions", "memos"}


def test_a_token_that_only_reads_writes_nothing(logins, scene, tables, admin):
    node, member, _ = scene
    with session(logins.serving, token_of(node, [], [member.shared]).token) as db:
        assert attempt(db, "SELECT 1 FROM files")
        for table, columns in tables.items():
            assert_unwritable(db, admin, table, columns, f"space = '{member.shared}'" if "space" in columns else "true")


@pytest.mark.parametrize("role", ["broker", "jobs", "operator"])
def test_no_other_role_reads_content_even_with_a_token(logins, scene, tables, role):
    node, _, others = scene
    with session(getattr(logins, role), token_of(node, others).token) as db:
        rows = repr([readable(db, table, columns) for table, columns in tables.items()])
    assert others[0] in rows
    assert CANARY not in rows


def test_the_catalogue_holds_no_way_around_the_policies(admin, tables):
    def names(query):
        return [name for (name,) in admin.execute(query)]

    ours = "FROM pg_class WHERE relnamespace = 'garner'::regnamespace"
    assert not names(f"SELECT relname {ours} AND relkind IN ('r', 'p') AND NOT relforcerowsecurity")
    assert not names(f"SELECT relname {ours} AND relkind IN ('v', 'm') AND reloptions::text !~ 'security_invoker'")
    assert not names("SELECT proname FROM pg_proc WHERE pronamespace = 'garner'::regnamespace AND prosecdef")
    keys = names("""SELECT pg_get_indexdef(indexrelid) FROM pg_index WHERE indisunique
        AND has_table_privilege('postgres_serving', indrelid, 'INSERT') AND indrelid::regclass::text !~ '^pg_'""")
    assert keys and all("(space" in key for key in keys), keys


@pytest.mark.parametrize(
    "power",
    [
        "ALTER ROLE {} SUPERUSER",
        "ALTER ROLE {} BYPASSRLS",
        "ALTER ROLE {} CREATEROLE",
        "ALTER ROLE {} REPLICATION",
        "GRANT postgres_broker TO {}",
        "GRANT postgres_operator TO {}",
        "GRANT postgres_jobs TO {}",
        "GRANT pg_read_server_files TO {}",
        "GRANT TRUNCATE ON files TO {}",
        "GRANT UPDATE (space) ON grants TO {}",
        "GRANT CREATE ON SCHEMA garner TO {}",
    ],
)
def test_a_node_refuses_to_start_with_a_mighty_role(logins, admin, power):
    role, password = f"r{new_id()}", conninfo_to_dict(logins.serving)["password"]
    admin.execute(f"CREATE ROLE {role} LOGIN PASSWORD '{password}' IN ROLE postgres_serving")
    changed = replace(logins, serving=make_conninfo(logins.serving, user=role))
    try:
        Node(changed).close()
        admin.execute(power.format(role))
        with pytest.raises(RefusedError, match="row-level security"):
            Node(changed)
    finally:
        admin.execute(f"DROP OWNED BY {role}")
        admin.execute(f"DROP ROLE {role}")


def test_a_node_refuses_a_database_that_is_not_as_this_release_left_it(cluster, admin):
    name = f"d{new_id()}"
    admin.execute(f"CREATE DATABASE {name}")
    with pytest.raises(InputError, match="isn't set up"):
        Node(schema.Logins(*[cluster.url(name)] * 4))
    logins = schema.set_up(cluster.url(name))
    with session(cluster.url(name)) as db:
        db.execute("ALTER TABLE files NO FORCE ROW LEVEL SECURITY")
        with pytest.raises(RefusedError, match="isn't forced on files"):
            Node(logins)
        with closing(Node(schema.set_up(cluster.url(name), logins))) as node:
            assert node.open_spaces() == 0
        db.execute(f"ALTER TABLE memos OWNER TO {name}_serving")
        with pytest.raises(RefusedError, match="has the rights of"):
            Node(logins)
        db.execute("ALTER TABLE memos OWNER TO postgres")
        db.execute("INSERT INTO migrations VALUES ('999_later.sql')")
        with pytest.raises(InputError, match="newer Garner"):
            Node(logins)
