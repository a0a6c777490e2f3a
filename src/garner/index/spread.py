"""Working through many notes on every core."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, contextmanager
from itertools import chain, islice

import msgspec

from garner import forks

_FIRST_BATCH = 20  # done here, so that children start with their imports and caches ready
_BATCH = 100
_RUN_BYTES = 100_000  # what a run makes of these should fit a core's cache
_MOST_CHILDREN = 7  # the parent can't store the results of more


def in_batches[Item](items: Iterable[Item]) -> Iterator[list[Item]]:
    rest = iter(items)
    return iter(lambda: list(islice(rest, _BATCH)), [])


def _in_runs[Item](items: Iterable[Item], size: Callable[[Item], int]) -> Iterator[list[Item]]:
    run: list[Item] = []
    total = 0
    for item in items:
        run.append(item)
        total += size(item)
        if total >= _RUN_BYTES or len(run) == _BATCH:
            yield run
            run, total = [], 0
    if run:
        yield run


def spread[Item, Result](
    work: Callable[[list[Item]], list[Result]],
    items: Iterable[Item],
    size: Callable[[Item], int],
    sent: type[list[Item]],
    returned: type[list[Result]],
) -> Iterator[Result]:
    """`map`, for work that uses no database and changes nothing. Items are drawn some way ahead of the results.

    The work gets a short run of items, by their `size` in bytes. Taking them all through one step before the next
    keeps that step's code in the processor's caches, and saves about a fifth.

    Children are forked before the first result, so whoever takes the results may start threads.
    """

    def results(some: Iterable[Item]) -> Iterator[Result]:
        return chain.from_iterable(map(work, _in_runs(some, size)))

    items = iter(items)
    first = list(results(islice(items, _FIRST_BATCH)))
    batches = in_batches(items)
    opening = next(batches, [])
    if len(opening) < _BATCH or not forks.available():
        yield from chain(first, results(chain(opening, items)))
        return

    def serve(requests: Iterator[bytes]) -> Iterator[bytes]:
        for request in requests:
            yield msgspec.msgpack.encode(list(results(msgspec.msgpack.decode(request, type=sent))))

    running: deque[tuple[forks.Child, list[Item]]] = deque()

    def start(child: forks.Child, batch: list[Item]) -> None:
        child.ask(msgspec.msgpack.encode(batch))
        running.append((child, batch))

    with ExitStack() as children:
        # One more than the cores, so that none idles while a child waits for its next batch.
        for batch in islice(chain([opening], batches), min(forks.cores() + 1, _MOST_CHILDREN)):
            start(children.enter_context(closing(forks.Child(serve))), batch)
        yield from first
        while running:
            child, batch = running.popleft()
            following = next(batches, None)
            reply = child.wait()
            if following:
                start(child, following)
            yield from results(batch) if reply is None else msgspec.msgpack.decode(reply, type=returned)


@contextmanager
def meanwhile[Result](work: Callable[[], Result], returned: type[Result]) -> Iterator[Callable[[], Result]]:
    """Start such work on another core, if one may be used. Gives the way to get its result, once."""
    if not forks.available():
        yield work
        return
    with closing(forks.Child(lambda _: [msgspec.msgpack.encode(work())])) as child:
        yield lambda: work() if (reply := child.wait()) is None else msgspec.msgpack.decode(reply, type=returned)
