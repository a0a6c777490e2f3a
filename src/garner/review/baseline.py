"""What was there when notes were adopted, beyond what their adoptions say. Lint tells old rot from new by it."""

from hashlib import blake2b

import msgspec

from garner.index import files, log
from garner.index.marks import Adoption
from garner.index.space import Space
from garner.markdown.links import note_name
from garner.store.change import Body, Change

_NOTES_A_RECORD = 500


class Baseline(Body, frozen=True):
    """Fingerprints only, so that it holds nothing to forget."""

    kind = "baseline"
    notes: dict[str, list[str]]  # by a note's `tag`, its blocks that no adoption lists
    names: list[str]  # the `name_tag` of every file


def tag(path: str) -> str:
    return blake2b(path.encode(errors="replace"), digest_size=6).hexdigest()


def name_tag(path: str) -> str:
    """The same for a file and for any link that names it."""
    return tag(note_name(path).casefold())


def record_baseline(space: Space, change: Change, arrived: set[str]) -> None:
    """Of the notes that are adopted for the first time. A vault's first adoption takes in all the others too."""
    if is_first := not any(log.of_kind(space.db, Baseline.kind)):
        paths = [*files.note_paths(space.db), *space.store.attachments()]
        change.add(Baseline({}, sorted(set(map(name_tag, paths)))))
    bodies = (record.body for record in change.records if record.kind == Adoption.kind)
    listed = {said.path: said for said in map(msgspec.json.Decoder(Adoption).decode, bodies)}
    left = [
        (tag(path), sorted(rest))
        for path, keys in files.every_note_keys(space.db)
        if (is_first or path in arrived) and (rest := set(keys) - (listed[path].keys if path in listed else set()))
    ]
    for start in range(0, len(left), _NOTES_A_RECORD):
        change.add(Baseline(dict(left[start : start + _NOTES_A_RECORD]), []))
