"""The queue of jobs. A job is a kind and a space's id, so the queue holds no content."""

from collections.abc import Sequence
from contextlib import closing
from enum import StrEnum

from msgspec import Struct

from garner.store.postgres.access import Connection, Database

QUEUE = "garner"
MOST_ATTEMPTS = 5
RUNNING_LOCKS = 0x6A6F6273  # the class of the advisory locks that workers hold, one for each job that they run

_PLANNING_LOCK = 0x706C616E
_URGENT = 1
_TONIGHT = "(now() AT TIME ZONE 'UTC' - interval '3 hours')::date"


class Kind(StrEnum):
    """In the order of a night."""

    MIRROR = "mirror"
    COMPILE = "compile"
    DREAM = "dream"
    DIGEST = "digest"
    RETENTION = "retention"
    EMBEDDING = "embedding"
    LINT = "lint"
    EVALS = "evals"
    CHECKUP = "checkup"


AFTER_WRITES = (Kind.COMPILE, Kind.EMBEDDING)


class Backlog(Struct, frozen=True):
    kind: str
    status: str  # todo, doing or failed
    jobs: int
    oldest_seconds: float


class Failure(Struct, frozen=True):
    kind: str
    tenant: str
    space: str
    attempts: int


class Overview(Struct, frozen=True):
    workers: int
    backlog: list[Backlog]
    failures: list[Failure]


def connect(login: str) -> closing[Database]:
    return closing(Database(login, size=2))


def defer(queue: Database, kinds: Sequence[Kind], spaces: Sequence[str]) -> int:
    """Queue each kind for each space, ahead of the night's work. Returns how many jobs weren't waiting already."""
    with queue.transaction() as db:
        return _defer(db, kinds, spaces, _URGENT)


def _defer(db: Connection, kinds: Sequence[Kind], spaces: Sequence[str], priority: int = 0) -> int:
    """Procrastinate's own call fails a whole batch if one job is waiting already, and can't move that one forward."""
    if not spaces:
        return 0
    added = db.execute(
        """INSERT INTO procrastinate_jobs AS job (queue_name, task_name, priority, lock, lock_mode, queueing_lock, args)
        SELECT %s, kind, %s, space, 'mutex', kind || ':' || space, jsonb_build_object('space', space)
        FROM unnest(%s::text[]) AS space, unnest(%s::text[]) WITH ORDINALITY AS kinds (kind, place)
        ORDER BY space, place
        ON CONFLICT (queueing_lock) WHERE status = 'todo'
        DO UPDATE SET priority = greatest(job.priority, excluded.priority) RETURNING xmax = 0""",
        (QUEUE, priority, list(set(spaces)), [str(kind) for kind in Kind if kind in kinds]),
    )
    return sum(is_new for (is_new,) in added)


def plan(queue: Database) -> int:
    """Queue what is due. It goes by what the database holds, so neither a write nor a night is lost to a crash."""
    with queue.transaction() as db:
        if db.execute("SELECT pg_try_advisory_xact_lock(%s)", (_PLANNING_LOCK,)).fetchone() != (True,):
            return 0
        written = db.execute(
            f"""INSERT INTO planned SELECT space, h.number, {_TONIGHT} FROM heads h LEFT JOIN planned p USING (space)
            WHERE h.number != coalesce(p.number, 0)
            ON CONFLICT (space) DO UPDATE SET number = excluded.number RETURNING space"""
        )
        queued = _defer(db, AFTER_WRITES, [space for (space,) in written], _URGENT)
        due = db.execute(f"UPDATE planned SET night = {_TONIGHT} WHERE night < {_TONIGHT} RETURNING space")
        queued += _defer(db, tuple(Kind), [space for (space,) in due])
        db.execute(
            """DELETE FROM procrastinate_jobs WHERE status = 'failed'
            AND NOT EXISTS (SELECT 1 FROM spaces WHERE id = lock)"""
        )
    return queued


def is_due(queue: Database) -> bool:
    query = "SELECT 1 FROM procrastinate_jobs WHERE status = 'todo' AND coalesce(scheduled_at <= now(), true) LIMIT 1"
    return bool(queue.rows(query))


Attempt = tuple[int, int]  # a job, and how often it was tried before


def rescue(queue: Database, suspects: set[Attempt]) -> set[Attempt]:
    """Queue again the jobs that nobody is running. Give each call what the last one returned.

    A job has to be seen so twice, since for a moment at its start and at its end its worker holds no lock.
    """
    with queue.transaction() as db:
        unheld: set[Attempt] = set(
            db.execute(
                """SELECT id, attempts FROM procrastinate_jobs WHERE status = 'doing' AND id %% 2147483648 NOT IN (
                    SELECT objid::bigint FROM pg_locks WHERE locktype = 'advisory' AND classid = %s AND objsubid = 2
                    AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))""",
                (RUNNING_LOCKS,),
            )
        )
        for job, attempts in sorted(unheld & suspects):
            still = "SELECT 1 FROM procrastinate_jobs WHERE (id, attempts, status) = (%s, %s, 'doing') FOR UPDATE"
            if not db.execute(still, (job, attempts)).fetchone():
                continue
            if attempts + 1 < MOST_ATTEMPTS:
                db.execute("SELECT procrastinate_retry_job_v2(%s, now(), NULL, NULL, NULL)", (job,))
            else:  # it may be what kills the workers
                db.execute("SELECT procrastinate_finish_job_v1(%s, 'failed', false)", (job,))
    return unheld - suspects


def take_over(queue: Database, kind: Kind, space: str) -> bool:
    """A job that starts stands for the earlier ones that failed. Returns whether its space still exists."""
    with queue.transaction() as db:
        db.execute(
            "DELETE FROM procrastinate_jobs WHERE status = 'failed' AND queueing_lock = %s", (f"{kind}:{space}",)
        )
        return bool(db.execute("SELECT 1 FROM spaces WHERE id = %s", (space,)).fetchone())


def spaces_of(queue: Database, tenant: str | None) -> list[str]:
    """A tenant's, or with None everyone's."""
    query = "SELECT id FROM spaces JOIN heads ON space = id WHERE tenant = coalesce(%s, tenant) AND number > 0"
    with queue.transaction() as db:
        return [space for (space,) in db.execute(query, (tenant,))]


def overview(queue: Database) -> Overview:
    with queue.transaction() as db:
        return overview_through(db)


def overview_through(db: Connection) -> Overview:
    alive = "SELECT count(*) FROM procrastinate_workers WHERE last_heartbeat > now() - interval '30 seconds'"
    ((workers,),) = db.execute(alive)
    backlog = db.execute(
        """SELECT task_name, status::text, count(*), extract(epoch FROM now() - min(at))::float
        FROM procrastinate_jobs job JOIN procrastinate_events ON job_id = job.id AND type = 'deferred'
        GROUP BY 1, 2 ORDER BY 1, 2"""
    )
    failures = db.execute(
        """SELECT task_name, tenant, lock, attempts FROM procrastinate_jobs job JOIN spaces ON spaces.id = lock
        WHERE status = 'failed' ORDER BY job.id"""
    )
    return Overview(workers, [Backlog(*row) for row in backlog], [Failure(*row) for row in failures])
