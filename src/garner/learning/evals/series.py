"""Bars and the runs that were held to them. A run names its bar, so no later bar can change its verdict."""

import sqlite3
from typing import Literal

import msgspec
from msgspec import Struct

from garner.errors import InputError
from garner.index import log
from garner.index.space import Space
from garner.rules.constitution import Action, Actor
from garner.store.change import Body, Change

Verdict = Literal["met", "missed", "not measured"]


class Bar(Body, frozen=True, omit_defaults=False):
    """Any bar also wants all six negatives to hold, and compiled-first to do no worse than passages alone."""

    kind = "eval-bar"
    number: int = 1
    percent: int = 80  # of the cases, compiled-first
    cases: int = 5  # the fewest that can meet it


class Run(Body, frozen=True, omit_defaults=False):
    """Ids and outcomes alone, so that forgetting a case leaves its series whole."""

    kind = "eval-run"
    bar: str
    number: int
    compiled: dict[str, bool]  # by case
    passages: dict[str, bool]
    negatives: dict[str, bool | None]  # None: it couldn't be run
    judged: dict[str, bool]  # by a digest of case, answer and model; no part of any verdict


class Result(Struct, frozen=True):
    at: str
    run: Run
    shortfalls: list[str]  # empty if it met its bar; never any content


class Series(Struct, frozen=True):
    id: str
    at: str
    bar: Bar
    results: list[Result]  # oldest first


def every(db: sqlite3.Connection) -> list[Series]:
    """Oldest first. The last is the one that new runs join."""
    runs = [(run, r.at or "", r.id) for r, run in log.decoded(db, Run)]
    runs.sort(key=lambda entry: (entry[0].number, *entry[1:]))
    found = []
    for record in log.of_kind(db, Bar.kind):
        bar = msgspec.json.decode(record.body, type=Bar)
        results = [Result(at, run, shortfalls(bar, run)) for run, at, _ in runs if run.bar == record.id]
        found.append(Series(record.id, record.at or "", bar, results))
    return sorted(found, key=lambda series: (series.bar.number, series.id))


def register(space: Space, actor: Actor, percent: int | None = None, cases: int | None = None) -> Series:
    """What isn't given stays as it was. The same bar again is the same series."""
    last = next(reversed(every(space.db)), None)
    old = last.bar if last else Bar(number=0)
    bar = Bar(old.number + 1, old.percent if percent is None else percent, old.cases if cases is None else cases)
    if not (1 <= bar.percent <= 100 and 1 <= bar.cases <= 10_000):
        raise InputError("A bar takes a percentage from 1 to 100, and from 1 to 10,000 cases.")
    if last and (bar.percent, bar.cases) == (old.percent, old.cases):
        return last
    change = Change(actor, Action.EVAL_BAR)
    change.add(bar)
    space.commit(change)
    space.catch_up()
    return every(space.db)[-1]


def record(space: Space, actor: Actor, run: Run) -> bool:
    """Unless it says what the last one of its series said."""
    earlier = [result.run for series in every(space.db) if series.id == run.bar for result in series.results]
    number = earlier[-1].number if earlier else 0
    if msgspec.structs.replace(run, number=number) in earlier[-1:]:
        return False
    change = Change(actor, Action.EVAL)
    change.add(msgspec.structs.replace(run, number=number + 1))
    space.commit(change)
    return True


def verdict(bar: Bar, cases: int, found: list[str]) -> Verdict:
    """A run whose only shortfall is its size has shown nothing either way."""
    return "met" if not found else "not measured" if found == [_too_few(bar, cases)] else "missed"


def _too_few(bar: Bar, cases: int) -> str:
    return f"the bar wants {bar.cases} or more cases, and the run had {cases}"


def shortfalls(bar: Bar, run: Run) -> list[str]:
    cases, compiled, passages = len(run.compiled), sum(run.compiled.values()), sum(run.passages.values())
    found = [
        f"the negative {name} {'could not be run' if held is None else 'FAILED'}"
        for name, held in run.negatives.items()
        if not held
    ]
    if cases < bar.cases:
        found.append(_too_few(bar, cases))
    if compiled * 100 < bar.percent * cases:
        found.append(f"{compiled} of {cases} right is under {bar.percent}%")
    if compiled < passages:
        found.append(f"compiled-first got {compiled} right, and passages alone {passages}")
    return found
