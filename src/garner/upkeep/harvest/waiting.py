"""Which unvetted things are worth the owner's time, and which would only flood the walk."""

from collections import Counter
from collections.abc import Iterable

from garner.index import evidence, files
from garner.index.database import as_json, column
from garner.index.evidence import Form
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.knowledge.conventions.source import Source
from garner.rules.constitution import APPROVED, CAPTURE_TYPES, Tier
from garner.rules.folders import LOG_FOLDERS, is_template, listed_folder, parent
from garner.upkeep.harvest.model import Harvest, Item, ItemKind
from garner.upkeep.harvest.records import shelved

ARCHIVES = ("Archive", "Archives", "Archived", "Archiv")

_ARCHIVED = "archived or demoted"
# A vetted note has a waiting document for its marked lines and signed sections too, and those aren't for harvest.
_WAITING = """SELECT d.path, d.title, d.date, d.hash, d.tier, d.type, v.way, v.title FROM documents d
    LEFT JOIN documents v ON v.path = d.path AND v.way NOT NULL
    WHERE d.way IS NULL AND (v.way IS NULL OR v.waiting)"""


def survey(space: Space, paths: Iterable[str] | None = None) -> Harvest:
    """Everything that waits, or only what does among `paths`. Call once the space is refreshed."""
    only = () if paths is None else (as_json(paths),)
    query = _WAITING + " AND d.path IN (SELECT value FROM json_each(?))" * len(only) + " GROUP BY d.path"
    sorter, items, left_out = _Sorter(space), [], Counter[str]()
    for path, title, date, digest, tier, types, way, vetted_title in space.db.execute(query, only).fetchall():
        if ref := evidence.ref_in(path):
            kind, (folder, reason) = ItemKind.IMPORT, sorter.of_import(ref)
        else:
            kind, folder = sorter.kind_of(path, types, way), parent(path)
            reason = sorter.why_not_edit(path) if kind is ItemKind.EDIT else sorter.why_not_note(path, kind)
        if reason:
            left_out[reason] += 1
        else:
            items.append(Item(path, kind, vetted_title or title, folder, date, digest, tier == Tier.PRIVATE_WAITING))
    return Harvest(items, dict(left_out.most_common()))


class _Sorter:
    def __init__(self, space: Space) -> None:
        self._db, self._policy = space.db, space.policy
        self._gatekeeper = Gatekeeper(space.db, space.policy)
        self._shelved = shelved(space.db)
        self._copies = set(files.possible_copies(space.db))
        demotions = "SELECT path FROM marks WHERE kind = 'demotion'"
        self._demoted = set(column(space.db, demotions))
        self._demotions_have_moved = bool(column(space.db, demotions + " AND displaced LIMIT 1"))

    def kind_of(self, path: str, types: str, way: str | None) -> ItemKind:
        if way and way != APPROVED:
            return ItemKind.EDIT
        is_capture = self._policy.capture_folder(parent(path)) or not set(CAPTURE_TYPES).isdisjoint(types.split(", "))
        return ItemKind.INBOX if is_capture else ItemKind.NEW

    def why_not_note(self, path: str, kind: ItemKind) -> str | None:
        if listed_folder(parent(path), ARCHIVES) or self._is_demoted(path):
            return _ARCHIVED
        if is_template(path):
            return "templates"
        if listed_folder(parent(path), LOG_FOLDERS) or (kind is ItemKind.NEW and Source(path, "", ()).is_day):
            return "daily logs"
        if path in self._copies and (file := files.load(self._db, path)) and self._gatekeeper.is_conflict_copy(file):
            return "conflict copies"
        return None

    def _is_demoted(self, path: str) -> bool:
        note = files.stored(self._db, path) if self._demotions_have_moved else None
        return bool(self._gatekeeper.marks.on(path, note).demotions) if note else path in self._demoted

    def why_not_edit(self, path: str) -> str | None:
        file = files.load(self._db, path) if path in self._shelved else None
        if file and all(block.key in self._shelved[path] for block in self._gatekeeper.verdict(file).waiting):
            return _ARCHIVED
        return None

    def of_import(self, ref: str) -> tuple[str, str | None]:
        """Where it came from, and why it is left out, if it is."""
        forms = column(self._db, "SELECT form FROM evidence WHERE ref = ?", ref)
        if Form.CONVERSATION in forms:  # known without decoding its long text
            return "", "staged conversations"
        kept = evidence.load(self._db, ref)
        if not kept or kept.item.path in self._shelved or evidence.word_on(self._db, kept.item).distrusted:
            return "", _ARCHIVED
        return kept.item.calendar or kept.item.sender or kept.item.origin, None
