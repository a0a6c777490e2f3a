"""What every way across the gate shares: the records that a crossing adds and replaces."""

from collections.abc import Sequence

from msgspec.structs import replace

from garner.index.census import Census
from garner.index.files import NoteFile
from garner.index.gate import Verdict
from garner.index.marks import Adoption, Demotion, Mark, NoteMarks
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.markdown.model import Block
from garner.rules.constitution import Action, Actor
from garner.store.change import Change


class Vetting:
    """Collects the records by which notes cross the gate."""

    def __init__(self, space: Space, actor: Actor, action: Action) -> None:
        self._space = space
        self.gatekeeper = Gatekeeper(space.db, space.policy)
        self.change = Change(actor, action)
        self.census = Census(space.db)
        self._notes: set[str] = set()
        self._replaced: dict[str, Mark[Adoption]] = {}
        self._lifted: dict[str, Mark[Demotion]] = {}

    def adopt(self, adoption: Adoption, path: str, marks: NoteMarks) -> None:
        """Put a new adoption in the place of those on the note now at `path`."""
        self.change.add(adoption)
        self._notes.add(path)
        for mark in marks.adoptions:
            self._replaced[mark.id] = mark

    def lift_demotions(self, path: str, marks: NoteMarks) -> None:
        self._notes.add(path)
        for mark in marks.demotions:
            self._lifted[mark.id] = mark

    def commit(self) -> str | None:
        """A mark can apply to several notes, after a swap of names. The others must stay as they are."""
        others = self.gatekeeper.marks.shared_with_others
        self.change.supersede(mark.id for mark in self._replaced.values() if not others(mark, self._notes))
        self.change.supersede(self._lifted)
        kept_out = Change(self.change.actor, Action.DEMOTE)
        for mark in self._lifted.values():
            for file in others(mark, self._notes):
                kept_out.add(self.census.demotion(file, mark.said.scope))
        if not self.change:
            return None
        self._space.commit(*filter(None, (kept_out, self.change)))
        return self.change.id

    def adoption_of(self, file: NoteFile, blocks: Sequence[Block], earlier: Sequence[Mark[Adoption]]) -> Adoption:
        """Its date is that of the text, so a rename or a deletion keeps the one it had."""
        identity, keys = self.census.identity(blocks), {block.key for block in blocks}
        rest = tuple(sorted(keys.difference(identity)))
        if same := [mark.said for mark in earlier if keys <= mark.said.keys]:
            return replace(same[0], path=file.path, identity=identity, rest=rest)
        date, date_from = file.last_change
        when = "git" if date_from == "git" else "modified when adopted"
        return Adoption(file.path, identity, rest, date, when, file.git_author)


def adoptable(file: NoteFile, verdict: Verdict) -> list[Block]:
    if not (verdict.held or verdict.signed):
        return list(file.note.blocks)
    held = {held.block.first for held in verdict.held}
    held.update(block.first for section in verdict.signed for block in section.blocks)
    return [block for block in file.note.blocks if block.first not in held]
