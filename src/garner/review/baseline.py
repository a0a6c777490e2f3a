"""What was there when notes were adopted, beyond what their adoptions say. Lint tells old rot from new by it."""

from collections.abc import Mapping, Sequence
from hashlib import blake2b
from itertools import batched

from garner.index import files, log
from garner.index.space import Space
from garner.markdown.links import note_name
from garner.store.change import Body, Change

_NOTES_A_RECORD = 500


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


def record_baseline(space: Space, change: Change, arrived: Mapping[str, Sequence[str]], listed: set[str]) -> None:
    """Of the notes that are adopted for the first time. A vault's first adoption takes in all the others too.

    `arrived` has the blocks of each such note that its adoption leaves out. The change adopts those `listed`.
    """
    rest = dict(arrived)
    if not any(log.of_kind(space.db, Baseline.kind)):
        paths = files.note_paths(space.db)
        unlisted = [*(path for path in paths if path not in listed), *space.store.attachments()]
        change.add(Baseline({}, sorted(set(map(name_tag, unlisted)))))
        others = (files.stored(space.db, path) for path in paths if path not in arrived)
        rest.update((note.path, note.keys.split()) for note in others if note)
    left = [(tag(path), sorted(keys)) for path, keys in rest.items() if keys]
    for batch in batched(left, _NOTES_A_RECORD, strict=False):
        change.add(Baseline(dict(batch), []))
