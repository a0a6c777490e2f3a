"""Two nodes under 32 clients, over a thousand spaces and over one; and what a cold space costs."""

import itertools
import os
import random
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path
from statistics import median, quantiles

import msgspec

from bench.server_fleet import HOST, OWN_NOTES, Caller, Client, add_tenant, serving
from bench.speed.inputs import large
from bench.speed.measure import BenchError
from bench.speed.report import spread
from garner.server import jobs, schema, settings
from garner.server.cluster import Cluster
from garner.server.node import Node
from garner.server.settings import Limits, Settings
from garner.server.worker import Worker
from garner.store.postgres.access import Database

SPACES = 1000
PEOPLE = 4
TEAM_NOTES = 20
CLIENTS = 32
RUNS = 3
TARGET = 0.5
READING = ("search",) * 7 + ("ask",) * 2 + ("read",)
MIXES = {"Reading": READING, "One call in ten a capture": ("capture", *READING[1:])}

Step = tuple[int, Caller]  # a node's port, and who calls it


@dataclass
class Load:
    rates: list[float] = field(default_factory=list)
    times: list[float] = field(default_factory=list)
    errors: Counter[str] = field(default_factory=Counter)

    def row(self, name: str, against: Load | None = None) -> str:
        rate = f"{median(self.rates):,.0f} ({min(self.rates):,.0f}–{max(self.rates):,.0f})"
        times = " | ".join(f"{quantiles(self.times, n=100)[at] * 1000:,.0f} ms" for at in (49, 94))
        verdict = " | "
        if against:
            ratio = median(self.rates) / median(against.rates)
            verdict = f"{ratio:.2f} | {'yes' if ratio >= TARGET and not self.errors + against.errors else '**no**'}"
        for error, number in self.errors.most_common(3):
            print(f"{name}: {number} times {error}", file=sys.stderr)
        return f"| {name} | {rate} | {times} | {self.errors.total()} of {len(self.times):,} | {verdict} |"


def run(data: Path, work: Path, runs: int | None, spaces: int | None) -> str:
    count, runs = max(2, (spaces or SPACES) // (PEOPLE + 1)), runs or RUNS
    notes = itertools.cycle(large(data, None).notes.values())
    with Cluster() as cluster, tempfile.TemporaryDirectory(dir=work) as scratch:
        folder, unlimited = Path(scratch), Limits(requests=0, tenant_requests=0)
        os.environ.update(GARNER_HOME=str(folder / "home"), GARNER_SERVER_SETTINGS=str(folder / "server.toml"))
        given = Settings(schema.set_up(cluster.url()), f"https://{HOST}", limits=unlimited)
        settings.update(**msgspec.to_builtins(given))
        made = settings.load()  # as the nodes will, with any GARNER_SERVER_ variable
        with closing(made.node()) as node:
            cold = _cold(made, node, notes, folder, runs, largest=count * (PEOPLE + 1))
            print(f"Making {count:,} tenants.", file=sys.stderr)
            callers = [caller for _ in range(count) for caller in add_tenant(node, notes, TEAM_NOTES, PEOPLE)]
        with serving(folder / "one", keyword="true") as one, serving(folder / "two", keyword="true") as two:
            rows = list(_throughput((one, two), callers, runs))
    about = (
        f"{count:,} tenants, each with a shared space of {TEAM_NOTES} notes and {PEOPLE} people who have "
        f"{OWN_NOTES} of their own. {CLIENTS} clients search, ask and read by keyword, each call as a random person "
        f"on a random one of two nodes, which keep {made.open_spaces} spaces open. The warm rows are one person's "
        f"calls, so they reach one shared space and one private one. The target is a ratio of {TARGET} with no "
        f"errors. The nodes, PostgreSQL and the clients share {os.cpu_count()} cores."
    )
    head = "| Calls | Requests a second: median (range) | Median | 95% within | Errors | Ratio | Met |"
    return "\n".join(["## Server\n", head, "| --- " * 7 + "|", *rows, "", about, "", *cold])


def _throughput(ports: Sequence[int], callers: list[Caller], runs: int) -> Iterator[str]:
    chance, spaces = random.Random(1), len({space for caller in callers for space in caller.spaces})
    everyone = list(itertools.product(ports, callers))
    alone = [step for step in everyone if step[1] is callers[0]]
    _drive(Load(), alone * CLIENTS, READING)  # the nodes load their modules
    print("Serving each space for the first time.", file=sys.stderr)
    _drive(first := Load(), chance.sample(everyone, len(everyone)), READING)
    yield first.row(f"Reading, {spaces:,} spaces, the nodes' disks empty")
    for name, mix in MIXES.items():
        print(f"Timing: {name}.", file=sys.stderr)
        warm, many = Load(), Load()
        for _ in range(runs):  # in turns, so that both feel the same noise
            _drive(Load(), alone, ["search"])
            _drive(warm, chance.choices(alone, k=len(everyone)), mix)
            _drive(many, chance.choices(everyone, k=len(everyone)), mix)
        yield warm.row(f"{name}, one warm space")
        yield many.row(f"{name}, {spaces:,} spaces", warm)


def _drive(load: Load, steps: list[Step], mix: Sequence[str]) -> None:
    left, errors = iter(enumerate(steps)), []

    def client(seed: int) -> None:
        chance, clients = random.Random(seed), {port: Client(port) for port, _ in steps}
        for number, (port, caller) in left:
            name, (path, query), start = mix[number % len(mix)], chance.choice(caller.asks), time.perf_counter()
            given = {"search": {"query": query}, "ask": {"question": query}, "read": {"path": path}}
            try:
                clients[port].call(caller, name, **given.get(name, {"text": f"{query} {time.time_ns()}"}))
            except BenchError as error:
                errors.append(str(error))
            load.times.append(time.perf_counter() - start)
        for one in clients.values():
            one.close()

    start = time.perf_counter()
    with ThreadPoolExecutor(CLIENTS) as pool:
        list(pool.map(client, range(CLIENTS)))
    load.rates.append((len(steps) - len(errors)) / (time.perf_counter() - start))
    load.errors.update(errors)


def _cold(made: Settings, node: Node, notes: Iterator[bytes], folder: Path, runs: int, largest: int) -> list[str]:
    """One search at a time, on a node that keeps only one person's two spaces open."""
    print("Timing cold spaces.", file=sys.stderr)
    other, small, big = (add_tenant(node, notes, size, 1)[0] for size in (TEAM_NOTES, TEAM_NOTES, largest))
    for space in (*other.spaces, *small.spaces):
        with node.working_in(space) as brain:
            if notice := brain.sync().notice:
                raise BenchError(notice)
    cases = {
        f"{TEAM_NOTES} notes, by keyword": (small, True),
        f"{largest:,} notes, by keyword": (big, True),
        f"{TEAM_NOTES} notes, by meaning too, with the vectors in the database": (small, False),
    }
    rows = ["| One search | Never on this node | On its disk, closed | Open |", "| --- " * 4 + "|"]
    for number, (name, (caller, keyword)) in enumerate(cases.items()):
        times = []
        for turn in range(runs):
            with serving(folder / f"cold-{number}-{turn}", open_spaces="2") as port, closing(Client(port)) as client:
                order = (other, caller, other, caller, caller)
                took = [_timed(client.call, one, "search", query=one.asks[0][1], keyword=keyword) for one in order]
            times.append((took[1], took[3], took[4]))
        rows.append(f"| {name} | {' | '.join(spread(list(each), 'seconds') for each in zip(*times, strict=True))} |")
    with closing(Database(made.logins.jobs)) as queue:
        nights = []
        for _ in range(1 + runs):  # the first loads the modules
            jobs.defer(queue, list(jobs.Kind), small.spaces[:1])
            queue.rows(_SETTLED)
            nights.append(_timed(Worker(made, node).run, until_idle=True))
    return [*rows, "", f"A night's jobs in a space of {TEAM_NOTES} notes take {spread(nights[1:], 'seconds')}."]


# Or the worker would first embed the large space.
_SETTLED = "INSERT INTO planned SELECT space, number, current_date FROM heads ON CONFLICT DO NOTHING"


def _timed(work: Callable[..., object], *arguments: object, **options: object) -> float:
    start = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - start
