"""A worker: it queues the jobs that are due, runs them on Procrastinate, and outlasts a restart of the database."""

import asyncio
import logging
import signal
import time
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial

import procrastinate
import psycopg
from procrastinate.exceptions import ConnectorException

from garner.errors import GarnerError, UnavailableError
from garner.server import jobs
from garner.server.jobs import Kind
from garner.server.node import Node
from garner.server.settings import Settings
from garner.server.worker.tasks import JobError, perform
from garner.store.postgres.access import Database

log = logging.getLogger(__name__)

_LOOK_SECONDS = 2
_LOST = (ConnectorException, psycopg.OperationalError)
_RETRY = procrastinate.RetryStrategy(max_attempts=jobs.MOST_ATTEMPTS - 1, exponential_wait=5)
# So that the database finds within a minute that a worker's machine is gone, and frees its locks.
_KEEP_ALIVE = "SET tcp_keepalives_idle = 30; SET tcp_keepalives_interval = 10; SET tcp_keepalives_count = 3"


class Worker:
    def __init__(self, settings: Settings, node: Node, concurrency: int = 2) -> None:
        self._settings, self._node, self._concurrency = settings, node, concurrency
        self._queue = Database(settings.logins.jobs, size=2)

    def run(self, *, until_idle: bool = False) -> None:
        """Until SIGINT or SIGTERM, after which the running jobs finish. A second signal ends it at once."""
        with closing(self._queue):
            try:
                asyncio.run(self._drain() if until_idle else self._keep_on())
            except _LOST as error:
                raise UnavailableError("The database can't be reached. The jobs that are left stay queued.") from error

    async def _drain(self) -> None:
        suspects = jobs.rescue(self._queue, set())
        if suspects:
            await asyncio.sleep(_LOOK_SECONDS)
            jobs.rescue(self._queue, suspects)
        while jobs.plan(self._queue) or jobs.is_due(self._queue):
            await self._work(wait=False)
            await asyncio.sleep(0.1)  # what is left may be waiting for a space that another worker holds

    async def _keep_on(self) -> None:
        loop, signals = asyncio.get_running_loop(), (signal.SIGINT, signal.SIGTERM)

        def stop(*_: object) -> None:
            for number in signals:
                signal.signal(number, signal.SIG_DFL)
            for task in tasks:
                loop.call_soon_threadsafe(task.cancel)
            loop.call_soon_threadsafe(log.info, "Stopping once the running jobs have finished.")

        async with asyncio.TaskGroup() as group:
            tasks = [group.create_task(self._planning()), group.create_task(self._working())]
            for number in signals:
                signal.signal(number, stop)
            log.info("Waiting for jobs.")

    async def _planning(self) -> None:
        suspects: set[jobs.Attempt] = set()
        while True:
            try:
                suspects = await asyncio.to_thread(jobs.rescue, self._queue, suspects)
                await asyncio.to_thread(jobs.plan, self._queue)
            except (UnavailableError, psycopg.IntegrityError) as error:  # the latter if a space goes meanwhile
                log.warning("No jobs could be planned (%s). Trying again.", type(error).__name__)
            await asyncio.sleep(_LOOK_SECONDS)

    async def _working(self) -> None:
        """Procrastinate's worker ends when it loses the database, sometimes by returning."""
        while True:
            with suppress(*_LOST):
                await self._work(wait=True)
            if (task := asyncio.current_task()) and task.cancelling():
                return
            log.warning("The database can't be reached. Trying again.")
            await asyncio.sleep(_LOOK_SECONDS)

    async def _work(self, *, wait: bool) -> None:
        connector = procrastinate.PsycopgConnector(
            conninfo=self._settings.logins.jobs, configure=_find_tables, min_size=1, max_size=3, timeout=5
        )
        app = procrastinate.App(connector=connector)
        for kind in Kind:
            app.task(name=kind, queue=jobs.QUEUE, retry=_RETRY, pass_context=True)(partial(self._run, kind))
        async with app.open_async():
            await app.run_worker_async(
                queues=[jobs.QUEUE],
                concurrency=self._concurrency,
                wait=wait,
                delete_jobs="successful",
                install_signal_handlers=False,
            )

    def _run(self, kind: Kind, context: procrastinate.JobContext, space: str) -> None:
        name, started = f"Job {context.job.id}, {kind} in {space}", time.monotonic()
        log.info("%s: started", name)
        try:
            with self._running(context.job.id or 0):
                ran = jobs.take_over(self._queue, kind, space) and perform(self._node, self._settings, kind, space)
        except Exception as error:
            log.error("%s: attempt %d failed: %s", name, context.job.attempts + 1, _without_content(error))
            raise JobError(name) from None
        log.info("%s: %s", name, f"done in {time.monotonic() - started:.1f} s" if ran else "not needed")

    @contextmanager
    def _running(self, job: int) -> Iterator[None]:
        """Unlike a heartbeat, this lock goes the moment that the process does, and never while it is merely busy."""
        with psycopg.connect(self._settings.logins.jobs, autocommit=True) as held:
            held.execute(_KEEP_ALIVE)
            held.execute("SELECT pg_advisory_lock(%s, (%s %% 2147483648)::int)", (jobs.RUNNING_LOCKS, job))
            yield


async def _find_tables(connection: psycopg.AsyncConnection) -> None:
    await connection.execute("SET search_path = garner")
    await connection.commit()


def _without_content(error: Exception) -> str:
    """An error's message may quote a note, and the log is the operator's."""
    if isinstance(error, JobError | UnavailableError):
        return str(error)
    frames = traceback.format_tb(error.__traceback__, limit=-1 if isinstance(error, GarnerError) else None)
    return f"{type(error).__name__}\n{''.join(frames).rstrip()}"
