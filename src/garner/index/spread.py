"""Mapping over many notes on every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from itertools import islice
from typing import TypeVar

import msgspec

from garner import forks

Item = TypeVar("Item")
Result = TypeVar("Result")

_FIRST_BATCH = 40  # done here, so that children start with their imports and caches ready
_BATCH = 600  # enough to repay a fork
_FEWEST = 100
_MOST_CHILDREN = 6  # the parent can't store the results of more


def spread(work: Callable[[Item], Result], items: Iterable[Item], results: type[list[Result]]) -> Iterator[Result]:
    """`map`, for work that uses no database and changes nothing. Items are drawn some way ahead of the results."""
    items = iter(items)
    yield from map(work, islice(items, _FIRST_BATCH))
    running: deque[tuple[list[Item], forks.Child]] = deque()

    def start(batch: list[Item]) -> None:
        running.append((batch, forks.Child(lambda: msgspec.msgpack.encode([work(item) for item in batch]))))

    def finish() -> Iterable[Result]:
        batch, child = running[0]
        message = child.wait()
        child.close()
        running.popleft()
        return map(work, batch) if message is None else msgspec.msgpack.decode(message, type=results)

    try:
        while batch := list(islice(items, _BATCH)):
            if len(batch) < _FEWEST or not forks.available():
                while running:
                    yield from finish()
                yield from map(work, batch)
                continue
            done = finish() if len(running) > min(forks.cores(), _MOST_CHILDREN) else ()
            start(batch)
            yield from done
        while running:
            yield from finish()
    finally:
        for _, child in running:
            child.close()
