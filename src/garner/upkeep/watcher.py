"""For long-running processes: notices changed files and makes their vectors, off the path of any call."""

import contextlib
import logging
import threading
from collections.abc import Callable

from garner.errors import ModelError
from garner.index import vectors, words
from garner.index.space import WATCHED_RESCAN_SECONDS, Space
from garner.rules.constitution import Tier
from garner.store.protocol import Moved

_log = logging.getLogger(__name__)
_PATIENCE_SECONDS = 3
_IDLE_SCAN_SECONDS = 0.9 * WATCHED_RESCAN_SECONDS  # so that it is over before a call would need one


class Watcher:
    def __init__(self, space: Space, keyword: bool) -> None:
        self._space = space
        self._own = Space(space.name, space.store)  # the indexing thread's
        self._wants_vectors = not keyword
        self._stopped = threading.Event()
        self._changed = threading.Event()
        self._changed.set()
        self._threads = [self._start(self._watch), self._start(self._index)]

    def stop(self) -> None:
        self._stopped.set()
        self._changed.set()
        for thread in self._threads:
            thread.join(_PATIENCE_SECONDS)  # a download can't be interrupted, and mustn't keep the process alive

    @staticmethod
    def _start(work: Callable[[], None]) -> threading.Thread:
        thread = threading.Thread(target=work, name=f"garner{work.__name__}", daemon=True)
        thread.start()
        return thread

    def _watch(self) -> None:
        try:
            for moved in self._space.store.watch(self._stopped.is_set):
                if moved is Moved.ANYTHING or not self._space.watched:
                    self._expire(watched=True)
                    self._changed.set()
                elif moved is Moved.LOG:  # a call finds this out for itself
                    self._own.expect_log()
                    self._changed.set()
        except (OSError, RuntimeError) as error:
            _log.info("Can't watch the vault, so it is scanned instead: %s", error)
        finally:
            self._expire(watched=False)

    def _expire(self, *, watched: bool) -> None:
        for space in (self._space, self._own):
            space.watched = watched
            space.expire()

    def _index(self) -> None:
        indexed = None  # the generation whose words and vectors are made
        with contextlib.closing(self._own) as own:
            while not self._stopped.is_set():
                # A scan falls due even with no change reported. It is made here, before a call has to.
                is_due = not self._changed.wait(_IDLE_SCAN_SECONDS)
                if self._stopped.is_set() or (is_due and not own.watched):
                    continue
                self._changed.clear()
                try:
                    own.refresh_for(self._space, scan=is_due)
                    generation = own.generation
                    if is_due and generation == indexed:
                        continue  # looking for missing vectors reads every passage
                    words.catch_up(own, tuple(Tier))
                    if self._wants_vectors:
                        vectors.fill(own, stop=self._stopped.is_set)
                    indexed = generation
                except ModelError as error:
                    self._wants_vectors = False
                    _log.info("Search stays keyword-only: %s", error)
                except Exception as error:  # the next call meets the same fault, and reports or mends it
                    _log.info("Indexing in the background failed: %s", error)
                    own.close()
