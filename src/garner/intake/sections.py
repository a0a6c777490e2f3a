"""Adding a signed section to a note. Nothing that is there already changes, whoever wrote it."""

import re
import time
from collections.abc import Iterator
from itertools import product
from typing import Literal

from msgspec import Struct

from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.index import files
from garner.index.forgotten import Forgotten
from garner.index.lookup import find_note, named, resolver_within
from garner.index.marks import Status
from garner.index.projection import Gatekeeper
from garner.index.sections import Signed, card_id, signed_in, unfenced
from garner.index.space import Space
from garner.intake.capture import body_of
from garner.markdown import appending
from garner.markdown.model import Note
from garner.markdown.parse import parse
from garner.rules.constitution import Action, Actor
from garner.rules.copies import is_named_conflict
from garner.rules.folders import parent
from garner.rules.policy import SIGNATURE, Policy
from garner.rules.secrets import redact
from garner.store.change import Change, content_hash
from garner.store.paths import is_note, vault_path

MAX_SECTION_CHARACTERS = 50_000  # a person has to read it on a card

OWNER = "Owner"  # signs what is captured under no agent's name

_NAMELESS = "Agent"
_LONGEST_NAME = 60
_CONTROL = r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]"
_NEXT_SECTION = "# Next\n\nText.\n"


class Appended(Struct, frozen=True):
    id: str | None  # of the change; None if nothing was written, since the note has had this text already
    path: str
    status: Literal["waiting", "approved", "rejected", "kept-out"]  # kept-out: nothing in that note can be cited
    card: str | None


def capture_to(space: Space, actor: Actor, text: str, given: str, author: str | None) -> Appended:
    """The owner's section waits too: anyone with a shell can leave `--as` out, and capturing never vets."""
    policy = space.policy
    policy.require(actor, Action.APPEND)
    file = find_note(space, given) if actor.decides else _visible_note(space, actor, given)
    if not actor.decides:
        policy.require_writable(file.path)
        policy.require_within_limits(text[:MAX_SECTION_CHARACTERS])
    if space.shared and Forgotten(space.db).named_in(text[:MAX_SECTION_CHARACTERS]):
        raise RefusedError("That names something that the team has forgotten, so it can't be added.")
    change = Change(actor, Action.APPEND)
    signer = _name(actor.name or "") if actor.is_agent or actor.roles else _name(author) if author else OWNER
    before = _text(space, change, file.path)
    if before is None or content_hash(before.encode()) != file.hash:
        raise StaleError(f"{file.path} is being changed. Try again.")
    section = _add(change, space, file.path, before, text, signer, Status.OFFERED)
    is_kept_out = bool(Gatekeeper(space.db, policy).verdict(file).overrides)
    if change:
        space.commit(change)
    written = change.id if change else None
    if is_kept_out:
        return Appended(written, file.path, "kept-out", None)
    if section.is_waiting:
        return Appended(written, file.path, "waiting", card_id(file.path, [section]))
    return Appended(written, file.path, "approved" if section.status is Status.APPROVED else "rejected", None)


def append(change: Change, space: Space, path: str, text: str, agent: str, approved: bool) -> None:
    """Adds the section to the change, creating the note if need be. Unless `approved`, it gets a card of its own."""
    if approved:
        change.actor.require_owner("approve a section")
    path = vault_path(path)
    space.policy.require_writable(path)
    space.policy.require_within_limits(text)
    if not can_receive(space, path):
        raise RefusedError(f"A section in {path} could never be cited. `garner why` explains; or choose another note.")
    status = Status.APPROVED if approved else Status.OFFERED
    _add(change, space, path, _text(space, change, path), text, _name(agent), status)


def can_receive(space: Space, path: str) -> bool:
    """Whether a section may be added to this note, or to a new one there, and be cited once it is approved."""
    policy = space.policy
    try:
        path = vault_path(path)
    except InputError:
        return False
    is_unread = any(part.startswith(".") or part == "node_modules" for part in path.split("/"))
    if is_unread or not is_note(path) or policy.protects(path) or policy.ignores(path):
        return False
    if file := files.load(space.db, path):
        return not Gatekeeper(space.db, policy).verdict(file).overrides
    is_taken = any(info.path.casefold() == path.casefold() for info in files.known(space.db))
    return not (is_taken or policy.capture_folder(parent(path)) or is_named_conflict(path))


def _visible_note(space: Space, actor: Actor, given: str) -> files.NoteFile:
    space.refresh(scan=False)
    path = named(resolver_within(space, actor.citable_tiers), given)
    if file := files.load(space.db, path) if path else None:
        return file
    # One message for absent, unvetted and private notes, so that none can be told from another.
    raise NotFoundError(f"There is no vetted note at {given}. Use search to find one, or capture to the inbox.")


def _text(space: Space, change: Change, path: str) -> str | None:
    try:
        return change.pending(path) or space.store.read(path).decode()
    except NotFoundError:
        return None


def _name(agent: str) -> str:
    """Only what can't be markup, and never the owner's signature."""
    name = " ".join(re.sub(r"[^\w .'@-]", " ", agent).split())[:_LONGEST_NAME].strip("_ -")
    return _NAMELESS if name.casefold() in ("", OWNER.casefold()) else name


def _add(change: Change, space: Space, path: str, before: str | None, text: str, signer: str, status: Status) -> Signed:
    """Returns the section, with what had been said of it. Text that is there, or was rejected, isn't added again."""
    if len(text) > MAX_SECTION_CHARACTERS:
        raise InputError(f"A section holds at most {MAX_SECTION_CHARACTERS:,} characters. Capture it as a note.")
    policy, day = space.policy, time.strftime("%Y-%m-%d")
    body = re.sub(_CONTROL, "\ufffd", redact(body_of(text)).replace("\r", "\n"))
    after, note = _extended(policy, path, before or "", body, signer, day)
    if len(after.encode()) > policy.max_note_bytes:
        raise InputError(f"{path} would be over the limit of {policy.max_note_mb} MB. Choose another note.")
    marks = Gatekeeper(space.db, policy).marks.on(path, note).sections
    *earlier, section = signed_in(path, note, policy, marks)
    is_there = any(other.digest == section.digest for other in earlier)
    if status is Status.OFFERED and section.mark and (is_there or section.status is Status.REJECTED):
        return section
    if not is_there:
        change.write(path, before, after)
    if status is Status.APPROVED:
        rejected = (mark for mark in marks if mark.said.status is Status.REJECTED)
        change.supersede(mark.id for mark in rejected if mark.said.body == section.body)
    elif section.mark and section.mark.said.path == path:
        return section
    new = Signed(section.blocks, signer, day, section.digest, section.body)
    change.add(new.marked(path, status))
    return new


def _extended(policy: Policy, path: str, before: str, body: str, signer: str, day: str) -> tuple[str, Note]:
    """Escaping is only a guess at what the parser will do, so each guess is parsed until one is seen to hold."""
    old = parse(before)
    for closer, addition in product(appending.closers(old), _additions(policy, body, signer, day)):
        after = appending.extended(before, closer, addition)
        new = parse(after)
        if _adds_one_section(policy, path, old, new, addition) and _leaves_nothing_open(after, new):
            return after, new
    raise InputError(
        f"{path} ends inside something that is never closed, such as an HTML block, so a section can't be added. "
        "Close it, or capture to the inbox."
    )


def _additions(policy: Policy, body: str, signer: str, day: str) -> Iterator[str]:
    """The usual signature is the last resort: under a person's dated heading, no other keeps the stamp to itself."""
    for signature, text in product(dict.fromkeys((policy.signature, SIGNATURE)), appending.harmless_forms(body)):
        yield f"{signature.format(date=day, agent=signer)}\n<!-- policy:v{policy.version} -->\n\n{text}"


def _adds_one_section(policy: Policy, path: str, old: Note, new: Note, addition: str) -> bool:
    kept, added = new.blocks[: len(old.blocks)], new.blocks[len(old.blocks) :]
    sections = signed_in(path, new, policy)
    return (
        [(unfenced(block), block.hold) for block in kept] == [(unfenced(block), block.hold) for block in old.blocks]
        and new.unclear == old.unclear
        and bool(added and sections)
        and added[0].text == addition.partition("\n")[0]
        and tuple(sections[-1].blocks) == added
        and [one.digest for one in sections[:-1]] == [one.digest for one in signed_in(path, old, policy)]
    )


def _leaves_nothing_open(text: str, note: Note) -> bool:
    blocks = parse(appending.extended(text, "", _NEXT_SECTION)).blocks
    return blocks[:-2] == note.blocks and [block.text for block in blocks[-2:]] == ["# Next", "Text."]
