"""/healthz and /metrics. No label names a tenant, a person or anything that a request held."""

import time
from collections.abc import Iterator

import psycopg
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, Histogram, ProcessCollector
from prometheus_client import generate_latest as exposition
from prometheus_client.core import GaugeMetricFamily, Metric
from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from garner.errors import UnavailableError
from garner.server import jobs
from garner.server.node import Node
from garner.server.settings import Settings
from garner.web.api.table import CALLS, PREFIX
from garner.web.door import bearer_token
from garner.web.guards import STATIC, is_same

_BUCKETS = (0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10)
_ROUTES = {"/mcp": "mcp", **{f"{PREFIX}/{name}": f"api/{name}" for name in CALLS}}


class Observed:
    """Goes around the Host check, since a load balancer asks each node by its own address."""

    def __init__(self, app: ASGIApp, node: Node, settings: Settings) -> None:
        self._app, self._node, self._settings = app, node, settings
        self._own = {"/healthz": self._health, "/metrics": self._metrics}
        self._registry = registry = CollectorRegistry()
        labels = ("route", "status")
        self._times = Histogram("garner_request_seconds", "Time to answer", labels, buckets=_BUCKETS, registry=registry)
        self._in_hand = Gauge("garner_requests_in_progress", "Requests being answered", registry=registry)
        ProcessCollector(registry=registry)
        registry.register(self)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        if scope["path"] in self._own and scope["method"] in ("GET", "HEAD"):
            response = await run_in_threadpool(self._own[scope["path"]], Request(scope))
            response.headers["Cache-Control"] = "no-store"
            return await response(scope, receive, send)
        route, started, status = _route(scope["path"]), time.perf_counter(), "none"

        async def sending(message: Message) -> None:
            nonlocal status
            status = message.get("status", status)
            await send(message)

        try:
            with self._in_hand.track_inprogress():
                return await self._app(scope, receive, sending)
        finally:
            self._times.labels(route, status).observe(time.perf_counter() - started)

    def _health(self, request: Request) -> Response:
        try:
            for database in (self._node.broker, self._node.serving):
                database.rows("SELECT 1")
        except UnavailableError:
            return PlainTextResponse("The database can't be reached.\n", 503)
        return PlainTextResponse("ok\n")

    def _metrics(self, request: Request) -> Response:
        if not is_same(bearer_token(request), self._settings.metrics_token):
            needed = "Send the server's `metrics_token` setting as `Authorization: Bearer TOKEN`.\n"
            return PlainTextResponse(needed, 401, {"WWW-Authenticate": "Bearer"})
        return Response(exposition(self._registry), media_type=CONTENT_TYPE_LATEST)

    def _queue(self) -> jobs.Overview | None:
        """With no pool, which would wait for a lost database longer than a scraper does."""
        try:
            with psycopg.connect(self._settings.logins.jobs, connect_timeout=3) as db:
                db.execute("SET LOCAL search_path = garner")
                return jobs.overview_through(db)
        except psycopg.OperationalError:
            return None

    def collect(self) -> Iterator[Metric]:
        yield GaugeMetricFamily("garner_open_spaces", "Indexes that this node has open", self._node.open_spaces())
        queue = self._queue()
        yield GaugeMetricFamily("garner_database_up", "Whether this node reaches the database", queue is not None)
        if not queue:
            return
        yield GaugeMetricFamily("garner_workers", "Workers heard from in the last 30 seconds", queue.workers)
        labels, found = ("kind", "status"), {(one.kind, one.status): one for one in queue.backlog}
        counts = GaugeMetricFamily("garner_jobs", "Jobs in the queue", labels=labels)
        ages = GaugeMetricFamily("garner_oldest_job_seconds", "Time since the oldest was queued", labels=labels)
        for key in ((str(kind), status) for kind in jobs.Kind for status in ("todo", "doing", "failed")):
            counts.add_metric(key, found[key].jobs if key in found else 0)
            ages.add_metric(key, found[key].oldest_seconds if key in found else 0)
        yield from (counts, ages)


def _route(path: str) -> str:
    """One of a closed set, or a stranger could fill the node's memory with labels."""
    other = "static" if path.startswith(f"{STATIC}/") else "api" if path.startswith("/api/") else "page"
    return _ROUTES.get(path, other)
