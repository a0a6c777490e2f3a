"""Each tenant's health and decision packet."""

from collections import defaultdict
from contextlib import closing
from datetime import UTC, datetime, timedelta

from msgspec import Struct

from garner.errors import NotFoundError, RefusedError
from garner.learning.health import vitals
from garner.learning.health.packet import Packet
from garner.learning.health.rows import DAYS
from garner.store.postgres.access import Connection, Database

_ROUTINE = ["init", "compile", "spend", "tally", "observe", "eval", "eval-bar", "digest", "dream", "mirror"]
_WHICH = "(%(tenant)s::text IS NULL OR t.id = %(tenant)s OR lower(t.name) = lower(%(tenant)s))"
_TENANTS = f"""SELECT t.id, t.name, t.flags, count(person) FROM tenants t JOIN spaces s ON s.tenant = t.id
    WHERE {_WHICH} GROUP BY t.id ORDER BY lower(t.name)"""
_ACTIVITY = """SELECT tenant, body->>'action', count(*), max(body->>'at') FROM events JOIN spaces ON spaces.id = space
    WHERE tenant = ANY(%s) AND body->>'at' >= %s AND body->>'action' <> ALL(%s) GROUP BY 1, 2 ORDER BY 3 DESC, 2"""
_VITALS = """SELECT tenant, person IS NULL, body->>'vitals' FROM spaces, LATERAL (
    SELECT body FROM events WHERE space = spaces.id AND body ? 'vitals' ORDER BY number DESC, place DESC LIMIT 1) last
    WHERE tenant = ANY(%s)"""


class Standing(Struct):
    id: str
    name: str
    flags: dict[str, bool]  # those that differ from the server's
    people: int
    activity: dict[str, int] = {}  # what people and agents did in the last 30 days, by action
    last_active: str | None = None
    packet: Packet | None = None  # None before the first checkup
    overdue: bool = False  # the checkups have stopped, so the packet is not to be relied on

    @property
    def verdict(self) -> str:
        return "not measured" if self.overdue or not self.packet else self.packet.recommendation


def connect(login: str) -> closing[Database]:
    return closing(Database(login, size=2))


def standings(operator: Database, tenant: str | None = None) -> list[Standing]:
    """Of all tenants, or of the one with this name or id."""
    now = datetime.now(UTC)
    with operator.transaction() as db:
        _refuse_a_reader(db)
        named = {"tenant": tenant and tenant.replace("\0", "\ufffd").encode(errors="replace").decode()}
        found = {row[0]: Standing(*row) for row in db.execute(_TENANTS, named)}
        if tenant is not None and not found:
            raise NotFoundError(f"There is no tenant {tenant[:80]!r}. `garner server health` lists them.")
        for whose, action, number, last in db.execute(_ACTIVITY, (list(found), _day(now, DAYS - 1), _ROUTINE)):
            found[whose].activity[action] = number
            found[whose].last_active = max(last, found[whose].last_active or "")
        everyone = defaultdict[str, list[vitals.Vitals]](list)
        for whose, is_shared, written in db.execute(_VITALS, (list(found),)):
            everyone[whose].append(vitals.read(written))
            if is_shared:
                found[whose].packet = everyone[whose][-1].packet
    for one in found.values():
        if one.packet:
            one.packet = vitals.pooled(one.packet, everyone[one.id])
            one.overdue = one.packet.until < _day(now, vitals.RENEWED_AFTER_DAYS + 2)
    return list(found.values())


def _day(now: datetime, days_ago: int) -> str:
    return str((now - timedelta(days_ago)).date())


def _refuse_a_reader(db: Connection) -> None:
    query = """SELECT 1 FROM pg_roles r, unnest(ARRAY['files', 'records']) AS content
        WHERE pg_has_role(r.oid, 'MEMBER') AND has_any_column_privilege(r.oid, content, 'SELECT')"""
    if db.execute(query).fetchone():
        raise RefusedError("The operator's database role can read content. Use the one that `garner server init` made.")
