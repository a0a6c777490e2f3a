"""What was there when notes were adopted, beyond what their adoptions say. Lint tells old rot from new by it."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from functools import partial
from hashlib import blake2b
from itertools import batched

from garner.index import files, log
from garner.index.space import Space
from garner.index.spread import meanwhile
from garner.markdown.links import note_name
from garner.store.change import Body, Change

_NOTES_A_RECORD = 500

Recorder = Callable[[Change, Mapping[str, Sequence[str]], set[str]], None]


class Baseline(Body, frozen=True):
    """Fingerprints only, so that it holds nothing to forget."""

    kind = "baseline"
    notes: dict[str, list[str]]  # by a note's `tag`, its blocks that no adoption lists
    names: list[str]  # the `name_tag` of every file that no adoption names


def tag(path: str) -> str:
    return blake2b(path.encode(errors="replace"), digest_size=6).hexdigest()


def name_tag(path: str) -> str:
    """The same for a file and for any link that names it."""
    return tag(note_name(path).casefold())


@contextmanager
def baselining(space: Space) -> Iterator[Recorder]:
    """Gives the way to record one. A vault's first names its attachments, which are listed in the meantime."""
    is_first = not any(log.of_kind(space.db, Baseline.kind))
    with meanwhile(space.store.attachments, list[str]) if is_first else nullcontext() as attachments:
        yield partial(_record, space, attachments)


def _record(
    space: Space,
    attachments: Callable[[], list[str]] | None,
    change: Change,
    arrived: Mapping[str, Sequence[str]],
    listed: set[str],
) -> None:
    """Of the notes that are adopted for the first time. A vault's first adoption takes in all the others too.

    `arrived` has the blocks of each such note that its adoption leaves out. The change adopts those `listed`.
    """
    rest = dict(arrived)
    if attachments:
        paths = files.note_paths(space.db)
        unlisted = [*(path for path in paths if path not in listed), *attachments()]
        change.add(Baseline({}, sorted(set(map(name_tag, unlisted)))))
        others = (files.stored(space.db, path) for path in paths if path not in arrived)
        rest.update((note.path, note.keys.split()) for note in others if note)
    left = [(tag(path), sorted(keys)) for path, keys in rest.items() if keys]
    for batch in batched(left, _NOTES_A_RECORD, strict=False):
        change.add(Baseline(dict(batch), []))
