"""How long each page of the web app takes over HTTP, on a large vault with many cards waiting."""

import html
import json
import os
import re
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path

import httpx2

from bench.quality_sets import members
from bench.speed.inputs import Corpus
from bench.speed.measure import BenchError
from bench.speed.report import spread
from garner import Brain

CARDS = 1_000
GAPS = 50
SKILL = "---\nname: weekly-plan\ndescription: Plan the week on Sunday.\n---\n\n1. Read the calendar.\n"
RUNS = 5
TIMEOUT_SECONDS = 900  # the first page may have to rebuild the index
PAGES = (
    "/", "/ask?q=How do I stop a process", "/search?q=stop process", "/source?path=People/Person 0001x.md",
    "/review", "/review/all", "/harvest", "/pages", "/page?name=Person 0001x", "/page/history?name=Person 0001x",
    "/upkeep", "/upkeep?old=1", "/upkeep/checks", "/upkeep/confirm", "/upkeep/week", "/upkeep/muted",
    "/gaps", "/gaps/feedback", "/skills", "/skills/one?name=weekly-plan", "/skills/notices",
    "/health", "/health/evals", "/health/release", "/spend", "/reports", "/log", "/log/asked",
)  # fmt: skip
AFTER_A_DECISION = ("/review", "/", "/gaps", "/pages")


def run(data: Path, work: Path, runs: int | None) -> str:
    vault, times = prepare(data, work / "web"), {}
    with serving(vault) as client:
        for address in PAGES:
            print(f"Timing {address}", file=sys.stderr)
            first = get(client, address)
            times[f"`{address}`"] = [first], [get(client, address) for _ in range(runs or RUNS)]
        for address in AFTER_A_DECISION:
            deciding, following = zip(
                *(decide_then_get(client, address) for _ in range(1 + (runs or RUNS))), strict=True
            )
            times["Approving a card"] = [deciding[0]], list(deciding[1:])
            times[f"`{address}` after that"] = [following[0]], list(following[1:])
    rows = (
        f"| {name} | {first[0] * 1000:,.0f} ms | {spread(later, 'seconds')} |" for name, (first, later) in times.items()
    )
    notes = sum(1 for _ in vault.rglob("*.md"))
    about = f"Over HTTP from `garner serve --keyword`, with {notes:,} notes, {CARDS:,} cards and {GAPS} gaps."
    return "\n".join(
        ["## Web\n", "| Page | First visit | Later: median (range) |", "| --- | --- | --- |", *rows, "", about]
    )


@contextmanager
def serving(vault: Path, *, as_program: bool = False) -> Iterator[httpx2.Client]:
    """A client that has signed in, as a browser or with the API's token."""
    command = [sys.executable, "-m", "garner", "serve", "--port=0", "--keyword", "--no-nightly", "--json"]
    with subprocess.Popen(command, cwd=vault, stdout=subprocess.PIPE, text=True) as server:
        try:
            if not (lines := list(takewhile(lambda line: line != "}\n", server.stdout or ()))):
                raise BenchError("`garner serve` didn't start.")
            printed = json.loads("".join(lines) + "}")
            with httpx2.Client(base_url=printed["url"], trust_env=False, timeout=TIMEOUT_SECONDS) as client:
                if as_program:
                    client.headers["Authorization"] = f"Bearer {printed['owner_token']}"
                else:
                    client.get(printed["link"])
                yield client
        finally:
            server.terminate()


def get(client: httpx2.Client, address: str) -> float:
    return checked(client, "GET", address, 200)[0]


def checked(
    client: httpx2.Client, method: str, address: str, status: int, form: dict[str, str] | None = None
) -> tuple[float, str]:
    start = time.perf_counter()
    response = client.request(method, address, data=form)
    if response.status_code != status:
        raise BenchError(f"{method} {address} gave {response.status_code}:\n{response.text[-1000:]}")
    return time.perf_counter() - start, response.text


def decide_then_get(client: httpx2.Client, address: str) -> tuple[float, float]:
    """The decision is then undone, so that the next run finds as many cards."""
    _, page = checked(client, "GET", "/review", 200)
    form = {name: html.unescape(value) for name, value in re.findall(r'name="(csrf|card)" value="([^"]*)"', page)}
    deciding, _ = checked(client, "POST", "/review/decide", 303, {**form, "do": "approve"})
    following = get(client, address)
    checked(client, "POST", "/undo", 303, {"csrf": form["csrf"], "id": form["card"].split()[0]})
    return deciding, following


def prepare(data: Path, folder: Path) -> Path:
    """The vault and its index are kept, so only the first run pays for them."""
    vault, done = folder / "vault", folder / "ready"
    os.environ["GARNER_HOME"] = str(folder / "home")
    if not done.exists():
        print("Making the vault for the web app. This takes a few minutes, once.", file=sys.stderr)
        shutil.rmtree(folder, ignore_errors=True)
        notes = dict(members(data / "large-vaults.tar.xz", "", ".md"))
        Corpus("web", notes | people(), [], hybrid=False).write(vault)
        with Brain.init(vault) as brain:
            fill(brain, write_contacts(folder / "contacts.vcf"))
        done.touch()
    return vault


def people() -> dict[str, bytes]:
    return {f"People/Person {n:04}x.md": f"employer:: Mill {n}\n".encode() for n in range(CARDS)}


def write_contacts(file: Path) -> Path:
    """Each gives another employer than its person's note does, which raises a card."""
    cards = (f"BEGIN:VCARD\nVERSION:3.0\nFN:Person {n:04}x\nORG:Forge {n}\nEND:VCARD\n" for n in range(CARDS))
    file.write_text("".join(cards))
    return file


def fill(brain: Brain, contacts: Path) -> None:
    brain.adopt(".")
    brain.ingest(contacts, trust=True)
    brain.sync(keyword=True)
    brain.approve(brain.propose_skill(SKILL).card or ())
    for number in range(GAPS):
        brain.record_gap(f"Who keeps the key to locker {number}?")
    brain.report("spend")
    brain.lint()
    queue = brain.review()
    if (waiting := len(queue.cards) + sum(held.cards for held in queue.held)) < CARDS:
        raise BenchError(f"{waiting} cards wait where {CARDS} were due.")
