"""What a tenant and each of its people may spend on models, and what they have. Days and months are UTC's."""

from datetime import UTC, datetime
from decimal import Decimal

import msgspec
from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.llm.settings import Budgets
from garner.llm.tab import starts
from garner.store.postgres.access import Connection, Database

TIME_ZONE = "UTC"  # or a change of the policy's would begin a new day

# Whose budget it is, besides a person's id.
ALLOWANCE = "allowance"  # the most that the operator, who pays, lets the tenant spend
TENANT = "tenant"  # the tenant's own, which counts where it is lower
EVERYONE = "everyone"  # each person's, unless they have an override

JOBS = ""  # pays for the shared space's jobs, in place of a person

_DEFAULTS = {ALLOWANCE: Budgets(5.0, 50.0), EVERYONE: Budgets()}


class Standing(Struct, frozen=True):
    """In US dollars. A call in progress counts at the most that it could cost."""

    budgets: Budgets
    today: Decimal = Decimal(0)
    month: Decimal = Decimal(0)
    calls: int = 0  # this month
    overridden: bool = False


class Spend(Struct, frozen=True):
    allowance: Budgets
    everyone: Budgets
    tenant: Standing
    jobs: Standing
    people: dict[str, Standing]  # by id: all who are there, and those who spent this month and left


def spend(broker: Database, tenant: str) -> Spend:
    with broker.transaction() as db:
        return spend_at(db, tenant, datetime.now(UTC))


def spend_at(db: Connection, tenant: str, now: datetime) -> Spend:
    chosen = db.execute("SELECT scope, daily, monthly FROM budgets WHERE tenant = %s", (tenant,))
    limits = _DEFAULTS | {scope: Budgets(daily, monthly) for scope, daily, monthly in chosen}
    allowance, own = limits[ALLOWANCE], limits.get(TENANT, limits[ALLOWANCE])
    whole = Budgets(min(allowance.daily, own.daily), min(allowance.monthly, own.monthly))
    day, month = starts(now, TIME_ZONE)
    rows = db.execute(
        """SELECT person, coalesce(sum(cost) FILTER (WHERE at >= %s), 0), coalesce(sum(cost), 0), count(*)
        FROM spend WHERE tenant = %s AND at >= %s GROUP BY ROLLUP (person)""",
        (day, tenant, month),
    )
    spent = {person: figures for person, *figures in rows}
    present = db.execute("SELECT person FROM spaces WHERE tenant = %s", (tenant,))

    def standing(person: str | None, budgets: Budgets, overridden: bool) -> Standing:
        return msgspec.structs.replace(Standing(budgets, *spent.get(person, ())), overridden=overridden)

    people = {
        person: standing(person, limits.get(person, limits[EVERYONE]), person in limits)
        for person in sorted(filter(None, {*spent, *(person for (person,) in present)}))
    }
    totals = standing(None, whole, TENANT in limits), standing(JOBS, whole, False)
    return Spend(allowance, limits[EVERYONE], *totals, people)


def set_budgets(broker: Database, tenant: str, scope: str, budgets: Budgets | None) -> None:
    """None goes back to the default. Only the operator may be let to set the ALLOWANCE."""
    try:
        msgspec.convert(msgspec.to_builtins(budgets), Budgets | None)  # only converting checks the range
    except msgspec.ValidationError:
        raise InputError("Give each budget in dollars, from 0 to 1,000,000. Nothing was changed.") from None
    person = None if scope in (ALLOWANCE, TENANT, EVERYONE) else scope
    with broker.transaction() as db:
        known = "SELECT 1 FROM spaces WHERE tenant = %s AND person IS NOT DISTINCT FROM %s FOR KEY SHARE"
        if not scope.isprintable() or not db.execute(known, (tenant, person)).fetchone():
            raise NotFoundError(f"There is no such {'tenant' if person is None else 'person in this tenant'}.")
        if budgets is None:
            db.execute("DELETE FROM budgets WHERE tenant = %s AND scope = %s", (tenant, scope))
        else:
            db.execute(
                """INSERT INTO budgets VALUES (%s, %s, %s, %s) ON CONFLICT (tenant, scope)
                DO UPDATE SET daily = excluded.daily, monthly = excluded.monthly""",
                (tenant, scope, budgets.daily, budgets.monthly),
            )
