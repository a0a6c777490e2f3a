"""Setting a database up, and refusing one that wouldn't keep tenants apart."""

import secrets
from importlib.resources import files

import psycopg
from msgspec import Struct
from psycopg import sql
from psycopg.conninfo import make_conninfo

from garner.errors import InputError, RefusedError
from garner.store.postgres.access import Connection, Database

_OLDEST_SERVER = 150000
_SETUP_LOCK = 0x6761726E
_QUEUE_MARK = "{procrastinate}"  # stands for that library's own schema


class Logins(Struct, frozen=True):
    """A connection string for each database role. None of them owns a table."""

    serving: str  # content, as far as a request's token reaches
    broker: str  # people, tokens and grants
    jobs: str  # the queue
    operator: str  # the journal


def set_up(url: str, known: Logins | None = None) -> Logins:
    """Make the roles and apply the migrations that are due. The roles get new passwords unless theirs are `known`."""
    with psycopg.connect(url) as db:
        if db.info.server_version < _OLDEST_SERVER or db.info.parameter_status("server_encoding") != "UTF8":
            raise InputError("Garner needs PostgreSQL 15 or later, and a database whose encoding is UTF8.")
        db.execute("SELECT pg_advisory_xact_lock(%s)", (_SETUP_LOCK,))
        roles = {name: f"{db.info.dbname[:50]}_{name}" for name in Logins.__struct_fields__}
        logins = known or Logins(*(make_conninfo(url, user=role, password=_login(db, role)) for role in roles.values()))
        _migrate(db, {name: sql.Identifier(role).as_string(db) for name, role in roles.items()})
    return logins


def _login(db: Connection, role: str) -> str:
    password = secrets.token_urlsafe(24)
    exists = db.execute("SELECT 1 FROM pg_roles WHERE rolname = %s", (role,)).fetchone()
    hashed = db.pgconn.encrypt_password(password.encode(), role.encode(), b"scram-sha-256").decode()
    verb = sql.SQL("ALTER" if exists else "CREATE")
    db.execute(sql.SQL("{} ROLE {} LOGIN PASSWORD {}").format(verb, sql.Identifier(role), hashed))
    return password


def _migrations() -> dict[str, str]:
    found = files("garner.server").joinpath("migrations").iterdir()
    return dict(sorted((file.name, file.read_text("utf-8")) for file in found if file.name.endswith(".sql")))


def _migrate(db: Connection, roles: dict[str, str]) -> None:
    def run(script: str) -> None:
        for name, role in roles.items():
            script = script.replace(f"{{{name}}}", role)
        if _QUEUE_MARK in script:
            from procrastinate.schema import SchemaManager

            script = script.replace(_QUEUE_MARK, SchemaManager.get_schema())
        db.execute(script.encode())

    if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'garner'").fetchone():
        run("""CREATE SCHEMA garner;
            GRANT USAGE ON SCHEMA garner TO {serving}, {broker}, {jobs}, {operator};
            CREATE TABLE garner.migrations (name text PRIMARY KEY);
            CREATE POLICY shown ON garner.migrations USING (true);
            GRANT SELECT ON garner.migrations TO {serving}, {broker}, {jobs}, {operator}""")
    run("SET LOCAL search_path = garner")
    applied = _applied(db)
    for name, script in _migrations().items():
        if name not in applied:
            run(script)
            db.execute("INSERT INTO migrations VALUES (%s)", (name,))
    for table in _unguarded(db):  # so that a new table denies everything until it has a policy
        run(f"ALTER TABLE {table} ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY")


def _applied(db: Connection) -> set[str]:
    applied = {name for (name,) in db.execute("SELECT name FROM migrations")}
    if applied - _migrations().keys():
        raise InputError("This database was set up by a newer Garner. Upgrade Garner on this machine.")
    return applied


def _unguarded(db: Connection) -> list[str]:
    query = """SELECT oid::regclass::text FROM pg_class WHERE relnamespace = 'garner'::regnamespace
        AND relkind IN ('r', 'p') AND NOT (relrowsecurity AND relforcerowsecurity)"""
    return [table for (table,) in db.execute(query)]


def verify(serving: Database) -> None:
    """Raises unless row-level security binds this role, and the schema is this release's."""
    with serving.transaction() as db:
        if not db.execute("SELECT 1 FROM pg_namespace WHERE nspname = 'garner'").fetchone():
            raise InputError("This database isn't set up for Garner. Run `garner server init`.")
        # Any role that it could become counts: SET ROLE is open to whoever holds the connection.
        powers = """SELECT rolname FROM pg_roles r WHERE pg_has_role(r.oid, 'MEMBER') AND (
                rolsuper OR rolbypassrls OR rolcreaterole OR rolreplication
                OR rolname IN ('pg_read_server_files', 'pg_write_server_files', 'pg_execute_server_program')
                OR has_schema_privilege(r.oid, 'garner', 'CREATE')
                OR has_any_column_privilege(r.oid, 'garner.grants', 'INSERT, UPDATE')
                OR has_any_column_privilege(r.oid, 'garner.spaces', 'SELECT')  -- as each of the other roles has
                OR EXISTS (
                    SELECT FROM pg_class c WHERE relnamespace = 'garner'::regnamespace AND relkind IN ('r', 'p', 'v')
                    AND (relowner = r.oid OR has_table_privilege(r.oid, c.oid, 'TRUNCATE, TRIGGER'))))"""
        if mighty := db.execute(powers).fetchone():
            raise RefusedError(
                f"The serving role has the rights of {mighty[0]}, which could pass over row-level security. "
                "Use the role that `garner server init` made."
            )
        if tables := _unguarded(db):
            raise RefusedError(f"Row-level security isn't forced on {', '.join(tables)}. Run `garner server init`.")
        if _migrations().keys() - _applied(db):
            raise InputError("The database is from an older release. Back it up, and run `garner server init` again.")
