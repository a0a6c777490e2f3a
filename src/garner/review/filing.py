"""A new note that is vetted by the same decision that writes it."""

from datetime import date

from garner.errors import InputError
from garner.index import files
from garner.index.census import Census
from garner.index.gate import judge
from garner.index.marks import Adoption, NoteMarks
from garner.index.space import Space
from garner.markdown.parse import parse
from garner.rules.constitution import GARNER_FOLDER
from garner.rules.copies import is_named_conflict
from garner.store.change import Change
from garner.store.paths import is_note, vault_path


def file_vetted(space: Space, change: Change, given: str, text: str) -> None:
    path, note, policy = vault_path(given.strip()), parse(text), space.policy
    path = path if is_note(path) else f"{path}.md"
    if any(known.casefold() == path.casefold() for known in files.note_paths(space.db)):
        raise InputError(f"There is a note at {path} already. Edit the card to give it another path.")
    verdict = judge(path, note, policy, NoteMarks(), is_named_conflict(path))
    blocks = [*verdict.citable, *verdict.waiting]
    identity = Census(space.db).identity(blocks)
    rest = tuple(sorted({block.key for block in blocks}.difference(identity)))
    is_unread = any(part.startswith(".") or part in (GARNER_FOLDER, "node_modules") for part in path.split("/"))
    if is_unread or verdict.overrides or verdict.private or policy.ignores(path) or policy.protects(path):
        raise InputError(f"The team couldn't cite this at {path}. Edit the card to give it another path, or reject it.")
    if not (verdict.way or verdict.is_adoptable):
        raise InputError("The policy's `ways` leaves out adoption, and this note has no contract. Reject it.")
    change.write(path, None, text)
    change.add(Adoption(path, identity, rest, date.today().isoformat(), "modified when adopted", None))
