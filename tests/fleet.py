"""A database of its own, since a worker takes up every space in one, and real processes around it."""

import os
import subprocess
import sys
import time
from contextlib import closing, contextmanager

import httpx2
import msgspec
import psycopg
import tomlkit

from garner.server import jobs, schema
from garner.server.cluster import free_port
from garner.server.identity import people, tenants, tokens
from garner.server.principal import Principal, TeamRole
from garner.server.settings import Limits, Settings
from garner.server.worker import Worker
from garner.store.change import new_id
from garner.store.postgres.access import Database
from garner.store.postgres.store import PostgresStore
from garner.store.protocol import FileWrite

METRICS_TOKEN = "for the scraper"


def until(is_so, seconds=90):
    deadline = time.monotonic() + seconds
    while not (result := is_so()):
        assert time.monotonic() < deadline, "it never came about"
        time.sleep(0.05)
    return result


@contextmanager
def fleet_on(cluster, folder):
    name = f"fleet_{new_id()}"
    with psycopg.connect(cluster.url(), autocommit=True) as db:
        db.execute(f"CREATE DATABASE {name}")
    with closing(Fleet(cluster.url(name), folder)) as fleet:
        yield fleet


class Fleet:
    def __init__(self, url, folder):
        self.url, self.folder, self.processes = url, folder, []
        limits = Limits(requests=0, tenant_requests=0)
        logins = schema.set_up(url)
        self.settings = Settings(
            logins, "https://garner.test", keyword=True, limits=limits, metrics_token=METRICS_TOKEN
        )
        (folder / "server.toml").touch(0o600)
        (folder / "server.toml").write_text(tomlkit.dumps(msgspec.to_builtins(self.settings)))
        self.connect()

    def connect(self):
        logins = self.settings.logins
        self.node, self.queue, self.operator = self.settings.node(), Database(logins.jobs), Database(logins.operator)

    def disconnect(self):
        for part in (self.node, self.queue, self.operator):
            part.close()

    def close(self):
        for process in self.processes:
            process.kill()
            process.wait()
        self.disconnect()

    def sql(self, query, *values):
        """As the database's owner."""
        with psycopg.connect(self.url, options="-c search_path=garner") as db:
            result = db.execute(query, values or None)
            return result.fetchall() if result.description else None

    def tenant(self, name=None):
        return tenants.create(self.node, name or new_id())

    def person(self, tenant, role="owner"):
        person = people.add(self.node, tenant.id, new_id(), role)
        return Principal(tenant.id, person.id, person.name, TeamRole(role), tenant.shared, person.own)

    def token(self, principal):
        person = people.find(self.node.broker, principal.tenant, principal.person)
        return tokens.issue(self.node.broker, person, tokens.Kind.PERSON, "Tests")

    def adopt(self, space, path, text):
        with self.node.working_in(space) as brain:
            PostgresStore(self.node.serving, space).commit(None, [FileWrite(path, text.encode(), None)], [], [])
            brain.adopt(path)

    def work(self):
        Worker(self.settings, self.node).run(until_idle=True)

    def is_idle(self):
        return not jobs.plan(self.queue) and not jobs.overview(self.queue).backlog

    def start(self, *arguments):
        """`garner server` on a machine of its own."""
        home = self.folder / new_id()
        env = os.environ | {"GARNER_HOME": str(home), "GARNER_SERVER_SETTINGS": str(self.folder / "server.toml")}
        with (log := home.with_suffix(".log")).open("w") as file:
            command = [sys.executable, "-m", "garner", "server", *arguments]
            process = subprocess.Popen(command, env=env, stdin=subprocess.DEVNULL, stdout=file, stderr=file)
        process.said = log.read_text
        self.processes.append(process)
        return process

    def start_node(self):
        port = free_port()
        return NodeProcess(self.start("run", "--port", str(port)), port)


class NodeProcess:
    def __init__(self, process, port):
        self.process, self.url = process, f"http://127.0.0.1:{port}"
        self._client = httpx2.Client(base_url=self.url, trust_env=False, timeout=90)

    def get(self, path, **headers):
        return self._client.get(path, headers=headers)

    def is_healthy(self):
        assert self.process.poll() is None, self.process.said()
        try:
            return self.get("/healthz").status_code == 200
        except httpx2.TransportError:
            return False

    def post(self, token, call, space="team", **arguments):
        headers = {"Host": "garner.test", "Authorization": f"Bearer {token}", "Garner-Space": space}
        return self._client.post(f"/api/v1/{call}", json=arguments, headers=headers)

    def call(self, *which, **arguments):
        response = self.post(*which, **arguments)
        assert response.status_code == 200, response.text
        return response.json()
