"""Cards for conflict copies: approving takes the copy, rejecting keeps the note, and muting leaves both."""

from difflib import SequenceMatcher

from msgspec.structs import replace

from garner.errors import InputError, StaleError
from garner.index import database, files
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.markdown.appends import bare_lines, join_appended, shared_start
from garner.review import cards
from garner.review.cards import Card, Outcome
from garner.review.deciding import Effect
from garner.review.undo import SetAside
from garner.store.change import Change
from garner.upkeep.conflicts import CONFLICT, Conflict, conflicts, examine, is_suspected, remember_merge

_CAUSE = "/conflicts"
_COPY, _BOTH = "copy", "both"
_SHOWN_LINES = 200
_MATCHED_LINES = 2000  # matching takes the square of this


def raise_cards(library: Library) -> None:
    space = library.space
    state = None
    if files.possible_copies(space.db):
        history = database.column(space.db, "SELECT count(*) FROM events UNION ALL SELECT count(*) FROM records")
        state = digest(space.generation, history, space.policy)
    if database.get(space.db, _CAUSE) != state:
        with space.writing():
            cards.replace(space.db, _CAUSE, [_card(library, conflict) for conflict in conflicts(space)])
            database.put(space.db, _CAUSE, state)


def effects(library: Library) -> dict[str, Effect]:
    def settle(change: Change, card: Card, outcome: Outcome, edit: str | None) -> None:
        conflict = examine(library.space, card.change["copy"])
        if not conflict or _identity(conflict) != card.id:
            raise StaleError(f"{card.change['copy']} or its note has changed since you saw it. Review it again.")
        if edit not in (None, _COPY, _BOTH):
            raise InputError(f"Give `{_BOTH}` to keep the lines of both, or `{_COPY}` to take the copy.")
        if outcome in (Outcome.APPROVED, Outcome.EDITED):
            _take(change, replace(conflict, merged=_both(conflict)) if edit == _BOTH else conflict)
        elif outcome is Outcome.REJECTED and not is_suspected(conflict.copy):
            change.write(conflict.copy, conflict.copy_text, None)

    return {CONFLICT: settle}


def _take(change: Change, conflict: Conflict) -> None:
    if _offered(conflict) != conflict.text:
        change.write(conflict.path, conflict.text, _offered(conflict))
    change.write(conflict.copy, conflict.copy_text, None)
    if conflict.merged is not None:
        remember_merge(change, conflict, conflict.merged)
    elif conflict.text is not None:
        change.add(SetAside(conflict.copy, conflict.text))


def _offered(conflict: Conflict) -> str:
    return conflict.copy_text if conflict.merged is None else conflict.merged


def _both(conflict: Conflict) -> str | None:
    """For endings so alike that only a person can tell two additions from one line reworded."""
    is_open = conflict.merged is None and conflict.text is not None
    return join_appended(conflict.text or "", conflict.copy_text, even_alike=True) if is_open else None


def _identity(conflict: Conflict) -> str:
    """It covers both texts, so a card that was shown before either changed is no longer there to decide."""
    return digest(CONFLICT, conflict.copy, conflict.text, conflict.copy_text, _offered(conflict))


def _card(library: Library, conflict: Conflict) -> Card:
    path, copy, stored = conflict.path, conflict.copy, files.stored(library.space.db, conflict.copy)
    doubt = conflict.doubt or "Both sides only added, and `garner sync` will merge them."
    taking = "puts the copy in the note's place" if conflict.merged is None else "keeps the lines of both"
    keeping = "leaves both files" if is_suspected(conflict.copy) else "removes the copy"
    can_join = _both(conflict) is not None
    joining = f" Editing it to `{_BOTH}` keeps the lines of both." * can_join
    return Card(
        id=_identity(conflict),
        kind=CONFLICT,
        producer="sync conflicts",
        title=f"{path}: {'take' if conflict.merged is None else 'merge'} {copy.rpartition('/')[2]}?",
        text=_diff(conflict.text or "", _offered(conflict)),
        why=f"{doubt} Approving {taking}; rejecting {keeping}.{joining} It can be undone.",
        certainty=0.5 if conflict.merged is None else 0.9,
        evidence=[],
        target=_identity(conflict),
        topic=digest(CONFLICT, copy),
        raised=stored.modified if stored else "",
        editable=_COPY if can_join else None,
        change={"path": path, "copy": copy, "sets": path},
    )


def _diff(before: str, after: str) -> str:
    old, new = bare_lines(before), bare_lines(after)
    start = shared_start(old, new)
    end = shared_start(old[start:][::-1], new[start:][::-1])
    old, new = old[start : len(old) - end], new[start : len(new) - end]
    lines: list[str] = []
    matcher = SequenceMatcher(None, old, new if len(old) + len(new) <= _MATCHED_LINES else [None] * len(new))
    for tag, first, last, new_first, new_last in matcher.get_opcodes():
        if tag != "equal":
            lines.append(f"@ line {start + first + 1}")
            lines += [f"- {line}" for line in old[first:last]] + [f"+ {line}" for line in new[new_first:new_last]]
    if len(lines) > _SHOWN_LINES:
        lines[_SHOWN_LINES:] = [f"… and {len(lines) - _SHOWN_LINES:,} more lines. Compare the files before you decide."]
    return "\n".join(lines) or "The note's text would stay as it is."
