"""A throwaway database full of tenants, and nodes to serve it."""

import http.client
import json
import os
import random
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from urllib.parse import urlsplit

from bench.speed.inputs import query_from
from bench.speed.measure import BenchError
from garner.server.identity import people, tenants, tokens
from garner.server.node import Node
from garner.server.principal import TeamRole
from garner.store.change import new_id
from garner.store.postgres.store import PostgresStore
from garner.store.protocol import FileWrite

HOST = "garner.test"
OWN_NOTES = 3


@dataclass(frozen=True)
class Caller:
    token: str
    spaces: tuple[str, str]  # the team's and their own
    asks: list[tuple[str, str]]  # a note of their team, and a query that it answers


def add_tenant(node: Node, notes: Iterator[bytes], team_notes: int, size: int) -> list[Caller]:
    tenant, chance = tenants.create(node, new_id()), random.Random(1)
    shared = _fill(node, tenant.shared, islice(notes, team_notes))
    with node.working_in(tenant.shared) as brain:  # part of a note may be held back, such as a comment
        drawn = ((path, query_from(content, chance)) for path, content in shared.items())
        asks = list(islice(((path, q) for path, q in drawn if q and _is_found(brain, path, q)), 20))
    callers = []
    for _ in range(size):
        person = people.add(node, tenant.id, new_id(), TeamRole.MEMBER)
        _fill(node, person.own, islice(notes, OWN_NOTES))
        token = tokens.issue(node.broker, person, tokens.Kind.PERSON, "Benchmark")
        callers.append(Caller(token, (tenant.shared, person.own), asks))
    return callers


def _is_found(brain, path: str, query: str) -> bool:
    return any(hit.path == path for hit in brain.search(query, keyword=True).hits)


def _fill(node: Node, space: str, notes: Iterator[bytes]) -> dict[str, bytes]:
    named = {f"Notes/{new_id()}.md": content for content in notes}
    with node.working_in(space) as brain:
        PostgresStore(node.serving, space).commit(None, [FileWrite(*note, None) for note in named.items()], [], [])
        brain.adopt("Notes")
    return named


@contextmanager
def serving(home: Path, **settings: str) -> Iterator[int]:
    """A node with a disk of its own. Yields its port."""
    command = [sys.executable, "-m", "garner", "server", "run", "--port=0"]
    env = os.environ | {f"GARNER_SERVER_{name.upper()}": value for name, value in settings.items()}
    with subprocess.Popen(command, env=env | {"GARNER_HOME": str(home)}, stdout=subprocess.PIPE, text=True) as node:
        try:
            if not (said := node.stdout.readline()).startswith("Listening on "):
                raise BenchError("`garner server run` didn't start.")
            yield urlsplit(said.split()[2]).port
        finally:
            node.terminate()


class Client:
    """The standard library's, which takes least of the cores that it shares with the nodes."""

    def __init__(self, port: int) -> None:
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=300)

    def call(self, caller: Caller, name: str, **arguments: object) -> dict:
        headers = {"Host": HOST, "Authorization": f"Bearer {caller.token}", "Content-Type": "application/json"}
        try:
            self._connection.request("POST", f"/api/v1/{name}", json.dumps(arguments).encode(), headers)
            response = self._connection.getresponse()
            body = response.read()
        except (OSError, http.client.HTTPException) as error:
            self.close()
            raise BenchError(f"{name}: {error!r}") from error
        if response.status != 200:
            raise BenchError(f"{name} gave {response.status}: {body[:200]!r}")
        result = json.loads(body)
        if name == "search" and not result["hits"]:
            raise BenchError("search found nothing")
        return result

    def close(self) -> None:
        self._connection.close()
