"""Pages and their evidence as a vault of plain notes, which needs no Garner to read."""

import contextlib
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, count
from pathlib import Path

from msgspec import Struct

from garner.errors import InputError, NotFoundError
from garner.forks import Child
from garner.index import documents
from garner.index.database import as_json, column
from garner.index.space import Space
from garner.progress import counted
from garner.recall.read import Part, Reading, read
from garner.rules.constitution import APPROVED, EVIDENCE_FOLDER, Actor, Tier
from garner.rules.receipt import Hit
from garner.upkeep import export_pages
from garner.upkeep.export_text import Places, SourceKey, evidence_note, index_note, page_note, stem

_PRIVATE_TIERS = (Tier.PRIVATE, Tier.PRIVATE_WAITING)


class Exported(Struct, frozen=True):
    folder: str
    pages: int
    evidence: int
    private: int  # of those, the notes marked `visibility: private`


class Plan(Struct, frozen=True):
    notes: dict[str, str]  # by path, without `.md`
    cited: list[Hit]
    result: Exported


class _Source(Struct, frozen=True):
    receipt: Reading | Hit
    parts: list[Part]
    cited: list[int]
    private: bool


def destination(given: Path, vault: Path | None) -> Path:
    try:
        folder = given.expanduser().resolve()
        if vault and any(place.exists() and place.samefile(vault) for place in (folder, *folder.parents)):
            raise InputError(f"{given} is inside the vault, where an export would be read as notes. Choose another.")
        if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
            raise InputError(f"{given} is not an empty folder. Give a new or empty one.")
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(f"{given} can't be used: {error}. Choose another folder.") from error
    return folder


def plan(spaces: Sequence[Space], actor: Actor, folder: Path, helping: Sequence[Child] = ()) -> Plan:
    """Call once the pages are compiled."""
    made = (export_pages.pages(space, actor, helping if space is spaces[0] else ()) for space in reversed(spaces))
    pages = {page.name: (page, private) for page, private in chain.from_iterable(made)}
    cited = [hit for page, _ in pages.values() for hit in page.citations]
    sources = {key: source for space in spaces for key, source in _sources(space, actor, cited)}
    places = Places(
        _filed("Pages", {name: name for name in sorted(pages)}),
        _filed("Evidence", {key: _title(sources[key].receipt) for key in sorted(sources)}),
    )
    wording = counted("Wording pages", pages.values())
    notes = {places.pages[page.name]: page_note(page, places, private) for page, private in wording}
    for key, source in sources.items():
        notes[places.sources[key]] = evidence_note(source.receipt, source.parts, source.cited, source.private)
    # Two indexes, since even the name of a private note is private.
    for title, private in (("Index", False), ("Private index", True)):
        listed = [page for page, is_private in pages.values() if is_private == private]
        evidence = [key for key, source in sources.items() if source.private == private]
        if listed or evidence or not private:
            notes[title] = index_note(title, listed, evidence, places, private)
    hidden = sum(private for _, private in pages.values()) + sum(source.private for source in sources.values())
    return Plan(notes, cited, Exported(str(folder), len(pages), len(sources), hidden))


def write(planned: Plan, folder: Path) -> Exported:
    """Leaves nothing behind if it fails, so that it can be run again."""
    written: list[Path] = []
    try:
        for place, text in counted("Writing files", planned.notes.items()):
            file = folder / f"{place}.md"
            if not written or file.parent != written[-1].parent:
                file.parent.mkdir(parents=True, exist_ok=True)
            with file.open("xb") as opened:
                written.append(file)
                opened.write(text.encode(errors="replace"))
    except OSError as error:
        _remove(written, folder)
        raise InputError(f"The export to {folder} failed: {error.strerror}. Choose another folder.") from error
    return planned.result


def _remove(files: Sequence[Path], folder: Path) -> None:
    with contextlib.suppress(OSError):
        for file in files:
            file.unlink()
        for parent in {file.parent for file in files} - {folder}:
            parent.rmdir()


def _sources(space: Space, actor: Actor, cited: Iterable[Hit]) -> Iterator[tuple[SourceKey, _Source]]:
    query = "SELECT path FROM documents WHERE path GLOB ? AND tier IN (SELECT value FROM json_each(?))"
    imports = column(space.db, query, f"{EVIDENCE_FOLDER}/*", as_json(actor.citable_tiers))
    by_path: defaultdict[str, list[Hit]] = defaultdict(list, {path: [] for path in imports})
    for hit in cited:
        if hit.space == space.name:
            by_path[hit.path].append(hit)
    for path, hits in counted("Reading sources", by_path.items()):
        reading = _reading(space, actor, path)
        parts = _with_approved(reading.parts if reading else [], hits)
        private = bool(documents.by_path(space.db, path, _PRIVATE_TIERS))
        if reading or hits:
            yield (space.name, path), _Source(reading or hits[0], parts, [hit.lines[0] for hit in hits], private)


def _reading(space: Space, actor: Actor, path: str) -> Reading | None:
    try:
        reading = read([space], actor, path)
    except NotFoundError, InputError:
        return None
    return reading if reading.path == path else None


def _with_approved(parts: Sequence[Part], hits: Iterable[Hit]) -> list[Part]:
    """An approval vets a quote from text that is otherwise unvetted. The quote alone is exported."""
    quotes: defaultdict[tuple[int, int], dict[str, None]] = defaultdict(dict)
    for hit in hits:
        if hit.way == APPROVED and not any(part.lines[0] <= hit.lines[0] <= part.lines[1] for part in parts):
            quotes[hit.lines][hit.text] = None
    approved = [Part(lines, " … ".join(texts)) for lines, texts in quotes.items()]
    return sorted([*parts, *approved], key=lambda part: part.lines)


def _title(source: Reading | Hit) -> str:
    return f"{source.date} {source.title}" if source.path.startswith(EVIDENCE_FOLDER) else source.title


def _filed[Key](folder: str, titles: Mapping[Key, str]) -> dict[Key, str]:
    """Names that differ even where case doesn't count."""
    places: dict[Key, str] = {}
    taken: set[str] = set()
    numbers: defaultdict[str, Iterator[int]] = defaultdict(lambda: count(2))
    for key, title in titles.items():
        name = base = stem(title)
        while name.casefold() in taken:
            name = f"{base} ({next(numbers[base.casefold()])})"
        taken.add(name.casefold())
        places[key] = f"{folder}/{name}"
    return places
