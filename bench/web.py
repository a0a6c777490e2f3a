"""How long each page of the web app takes over HTTP, on a large vault with many cards waiting."""

import html
import json
import os
import random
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
AFTER_A_DECISION = ("/review", "/", "/gaps", "/pages", "/health")
EDITED, EDITS = "scale-*/**/*.md", 5
SWITCH_SECONDS = 2  # from saving in an editor to a click in the browser


def run(data: Path, work: Path, runs: int | None) -> str:
    vault, runs = prepare(data, work / "web"), runs or RUNS
    with Brain.open(vault) as brain:  # as a night would, should the index be of another version
        brain.sync(keyword=True)
        brain.check()
        brain.lint()
        brain.prepare_pages()
    start = time.perf_counter()
    with serving(vault) as client:
        starting = time.perf_counter() - start
        time.sleep(SWITCH_SECONDS)
        first = {address: get(client, address) for address in PAGES}
        later = {address: [get(client, address) for _ in range(runs)] for address in PAGES}
        edited: dict[str, list[float]] = {address: [] for address in PAGES}
        for address, note in zip(
            PAGES * EDITS, random.Random(0).sample(sorted(vault.glob(EDITED)), len(PAGES) * EDITS), strict=True
        ):
            print(f"Timing {address} after an edit", file=sys.stderr)
            edited[address].append(edit_then_get(client, note, address))
        decided = {address: [decide_then_get(client, address) for _ in range(runs)] for address in AFTER_A_DECISION}
    notes = sum(1 for _ in vault.rglob("*.md"))
    return "\n".join(
        [
            "## Web\n",
            "| Page | First visit | Later | After a note is edited | After a card is approved |",
            "| --- | --- | --- | --- | --- |",
            *(
                f"| `{address}` | {first[address] * 1000:,.0f} ms | {spread(later[address], 'seconds')} "
                f"| {spread(edited[address], 'seconds')} "
                f"| {spread([then for _, then in decided[address]], 'seconds') if address in decided else ''} |"
                for address in PAGES
            ),
            f"\nApproving takes {spread([took for pairs in decided.values() for took, _ in pairs], 'seconds')}.",
            f"The link is printed {starting:.1f} s after the start.",
            f"Over HTTP from `garner serve --keyword`, with {notes:,} notes, {CARDS:,} cards and {GAPS} gaps.",
        ]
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


def edit_then_get(client: httpx2.Client, note: Path, address: str) -> float:
    """A new paragraph in the middle of a note, which stays there."""
    get(client, address)  # so that it has this one edit to take in
    paragraphs = note.read_bytes().split(b"\n\n")
    paragraphs.insert(len(paragraphs) // 2 + 1, f"Person 0001x read this again at {time.time():.0f}.".encode())
    note.write_bytes(b"\n\n".join(paragraphs))
    time.sleep(SWITCH_SECONDS)
    return get(client, address)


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
