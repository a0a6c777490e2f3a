"""The side of a hook that runs detached, where nobody sees its output."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from garner.hosts import mailbox
from garner.store.lock import Lock

_TROUBLE = "Garner: the last update failed. Next: {}"


@contextmanager
def on_errand(local: str, advice: str = "garner doctor") -> Iterator[None]:
    """One at a time. A failure takes the place of the stored status, so that the next session shows it."""
    with Lock(Path(local, "hook.lock")):
        try:
            yield
        except Exception:
            stored = mailbox.stored_status(local)
            mailbox.store_status(local, _TROUBLE.format(advice), stored.proactive if stored else True, {})
            raise
        finally:
            Path(mailbox.busy_marker(local)).unlink(missing_ok=True)


@contextmanager
def queued_transcripts(local: str) -> Iterator[list[str]]:
    """They leave the queue only if the block succeeds."""
    events = [Path(event) for event in mailbox.queued(local)]
    yield sorted({path for event in events if (path := _transcript(event.read_bytes()))})
    for event in events:
        event.unlink(missing_ok=True)


def _transcript(event: bytes) -> str | None:
    """A session in which nothing was said has no file."""
    try:
        path = os.path.expanduser(json.loads(event)["transcript_path"])
    except ValueError, LookupError, TypeError, RecursionError:
        return None
    return str(path) if os.path.isfile(path) else None
