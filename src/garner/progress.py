"""Telling whoever waits at a terminal how far a long stage has come. Without a listener it costs nothing."""

import os
import threading
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import partial

StageProgress = Callable[[str, int, int], None]  # what is being done, how much is done, and of how much

_thread = threading.local()
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=lambda: setattr(_thread, "listener", None))  # the terminal is the parent's


@contextmanager
def reporting_to(listener: StageProgress) -> Iterator[None]:
    """For the work of this thread."""
    before, _thread.listener = getattr(_thread, "listener", None), listener
    try:
        yield
    finally:
        _thread.listener = before


def stage(doing: str) -> Callable[[int, int], None] | None:
    listener = getattr(_thread, "listener", None)
    return partial(listener, doing) if listener else None


def counted[Item](doing: str, items: Collection[Item]) -> Iterable[Item]:
    report = stage(doing)
    return _reported(items, report) if report else items


def _reported[Item](items: Collection[Item], report: Callable[[int, int], None]) -> Iterator[Item]:
    for done, item in enumerate(items, 1):
        yield item
        report(done, len(items))
