"""The indexes that a node has open."""

import threading
from collections import Counter, OrderedDict
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from garner.index.space import Space

_CLOSED_KEPT = 10_000


class OpenSpaces:
    """Keeps the most recently used open. One that is in use is never closed, so a crowd may pass the limit."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._open: OrderedDict[str, Space] = OrderedDict()
        # A closed one holds no file and no text. It knows that its index fits the policy, which is slow to find out.
        self._closed: OrderedDict[str, Space] = OrderedDict()
        self._users = Counter[str]()
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._open)

    def ids(self) -> list[str]:
        with self._lock:
            return list(self._open)

    @contextmanager
    def using(self, key: str, make: Callable[[], Space]) -> Iterator[Space]:
        with self._lock:
            known = self._open if key in self._open else self._closed
            space = self._open[key] = known.pop(key) if key in known else make()
            self._users[key] += 1
        try:
            yield space
        finally:
            with self._lock:
                self._users -= Counter([key])
            self._close_beyond(self._limit)

    def _close_beyond(self, limit: int) -> None:
        while spent := self._take_surplus(limit):
            key, space = spent
            space.close()  # outside the lock, as it waits for the disk
            with self._lock:
                if key not in self._open:
                    self._closed[key] = space
                if len(self._closed) > _CLOSED_KEPT:
                    self._closed.popitem(last=False)

    def _take_surplus(self, limit: int) -> tuple[str, Space] | None:
        with self._lock:
            idle = (key for key in self._open if key not in self._users)
            if len(self._open) > limit and (key := next(idle, None)):
                return key, self._open.pop(key)
            return None

    def discard(self, key: str, then: Callable[[], None]) -> bool:
        """Close it, and do the rest before anyone can open it again. If it is in use, do nothing and say so."""
        with self._lock:
            if key in self._users:
                return False
            self._closed.pop(key, None)
            if space := self._open.pop(key, None):
                space.close()
            then()
        return True

    def close(self) -> None:
        self._close_beyond(0)
