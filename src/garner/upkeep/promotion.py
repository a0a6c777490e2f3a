"""Promoting a note: the owner states what it concludes and where that comes from, and it is filed."""

import re
from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, StaleError
from garner.index.files import NoteFile
from garner.index.gate import Override, judge, keywords, property_values
from garner.index.lookup import find_folder, find_note
from garner.index.marks import NoteMarks
from garner.index.space import Space
from garner.markdown.edits import portable_name, set_properties
from garner.markdown.links import note_name
from garner.markdown.model import Kind
from garner.markdown.parse import parse
from garner.recall.search import search
from garner.review.explain import obstacle
from garner.review.vetting import Vetting, adoptable
from garner.rules.constitution import CAPTURE_TYPES, CONTRACT_TYPES, GARNER_FOLDER, Action, Actor, Role, Way
from garner.rules.folders import parent
from garner.rules.policy import Policy
from garner.store.paths import vault_path
from garner.upkeep.relink import Move, current_text

DEFAULT_FOLDER = "Notes"

_SUGGESTED_LINKS = 3
_LEAD_LENGTH = 300
_TOPIC_ONLY = re.compile(r"((some|my) )?(notes?|thoughts|ideas|info|information) (on|about|for|from)\b|about\b", re.I)
_WORD = re.compile(r"[\u3040-\u9fff]{1,2}|\w+")


class Promotion(Struct, frozen=True, kw_only=True):
    """The owner's answers. What is left out is taken from the note."""

    type: str | None = None
    summary: str | None = None
    source: str | None = None
    links: Sequence[str] = ()
    folder: str | None = None
    name: str | None = None
    hash: str | None = None  # of the text that the owner saw; a note that has changed since is refused


class Suggestion(Struct, frozen=True):
    path: str
    text: str
    own_type: str | None  # a `type` that the note uses for something else, and keeps
    answers: Promotion


class Promoted(Struct, frozen=True):
    id: str | None
    path: str
    way: Way
    repaired: list[str]  # the notes whose links were mended


def suggest(space: Space, given: str) -> Suggestion:
    file = find_note(space, given)
    lead = " ".join(block.text for block in file.note.blocks if block.kind is not Kind.PROPERTY)[:_LEAD_LENGTH]
    # As an agent would see them: a link to a private note would show its name.
    hits = search(
        [space], Actor(role=Role.READ_ONLY), lead or note_name(file.path), keyword=True, today=date.today()
    ).hits
    related = [path for path in dict.fromkeys(hit.path for hit in hits) if path != file.path][:_SUGGESTED_LINKS]
    answers = _completed(file, Promotion(links=related, hash=file.hash), space.policy)
    if related and space.policy.capture_folder(parent(file.path)):
        answers = replace(answers, folder=parent(related[0]))
    return Suggestion(file.path, current_text(space, file), _own_type(file), answers)


def check_summary(summary: str, title: str) -> None:
    is_topic = _TOPIC_ONLY.match(summary.strip()) or summary.strip().endswith(("?", "？"))
    if is_topic or len(_WORD.findall(summary)) < 3:
        raise InputError(
            f'The summary should state what "{title}" concludes, in a sentence: '
            '"The boiler is serviced each October", not "Notes on the boiler".'
        )


def promote(space: Space, actor: Actor, given: str, answers: Promotion) -> Promoted:
    vetting = Vetting(space, actor, Action.PROMOTE)
    file = find_note(space, given)
    if answers.hash not in (None, file.hash):
        raise StaleError(f"{file.path} changed since you saw it. Look at it and promote it again.")
    marks = vetting.gatekeeper.marks.on(file.path, file.note)
    verdict = vetting.gatekeeper.verdict(file, marks)
    if {Override.UNCLEAR, Override.CONFLICT}.intersection(verdict.overrides):
        raise InputError(" ".join([f"{file.path} can't be promoted.", *obstacle(file, verdict, marks, space.policy)]))
    answers = _completed(file, answers, space.policy)
    path = _destination(space, file, answers)
    move = Move(space, {file.path: path})
    properties = _properties(space, file, answers, move)
    if (
        verdict.private
        and space.policy.private_folder(parent(file.path))
        and not space.policy.private_folder(parent(path))
    ):
        properties["visibility"] = "private"
    before = current_text(space, file)
    after = set_properties(move.repair(file.path, before), properties)
    way = _vet(vetting, space.policy, file, replace(file, path=path, note=parse(after)), marks)
    if path != file.path:
        vetting.change.write(path, None, after)
        vetting.change.write(file.path, before, None)
    elif after != before:
        vetting.change.write(path, before, after)
    repaired = [mend_links(space, vetting, move, other) for other in move.linking_notes()]
    return Promoted(vetting.commit(), path, way, repaired)


def _own_type(file: NoteFile) -> str | None:
    values = property_values(file.note.blocks).get("type", ())
    kinds = keywords(values)
    is_ours = any(kind in CAPTURE_TYPES for kind in kinds) or (len(kinds) == 1 and kinds[0] in CONTRACT_TYPES)
    return None if is_ours or not values else ", ".join(values)


def _completed(file: NoteFile, answers: Promotion, policy: Policy) -> Promotion:
    properties = property_values(file.note.blocks)
    stated = [kind for kind in keywords(properties.get("type", ())) if kind in policy.contract_types]
    usual_folder = DEFAULT_FOLDER if policy.capture_folder(parent(file.path)) else parent(file.path)
    return replace(
        answers,
        type=(answers.type or next(iter([*stated, *policy.contract_types]), "")).casefold(),
        summary=" ".join((answers.summary or " ".join(properties.get("summary", ()))).split()),
        source=" ".join((answers.source or ", ".join(properties.get("source", ()))).split()),
        folder=usual_folder if answers.folder is None else answers.folder,
    )


def _destination(space: Space, file: NoteFile, answers: Promotion) -> str:
    folder = find_folder(space, answers.folder or "") or vault_path(answers.folder or "")
    name = f"{portable_name(answers.name.removesuffix('.md'))}.md" if answers.name else file.path.rpartition("/")[2]
    path = vault_path(f"./{folder}/{name}")
    is_unread = any(part.startswith(".") or part in (GARNER_FOLDER, "node_modules") for part in folder.split("/"))
    if is_unread or space.policy.capture_folder(folder) or space.policy.ignores(path):
        raise InputError(f"Nothing in {folder} can be cited. Choose another folder with --to.")
    return path


def _properties(space: Space, file: NoteFile, answers: Promotion, move: Move) -> dict[str, str | Sequence[str] | None]:
    """Only those that change, so that the others keep their spelling."""
    present = property_values(file.note.blocks)
    stated = {"summary": answers.summary, "source": answers.source}
    if not _own_type(file):
        if answers.type not in space.policy.contract_types:
            raise InputError(f"The type must be one of {', '.join(space.policy.contract_types)}, not {answers.type}.")
        if lacking := [f"--{name}" for name, value in stated.items() if not value]:
            raise InputError(f"To promote {file.path}, give {' and '.join(lacking)}.")
        stated["type"] = answers.type
    changes: dict[str, str | Sequence[str] | None] = {
        name: value for name, value in stated.items() if value and value != ", ".join(present.get(name, ()))
    }
    if "summary" in changes:
        check_summary(answers.summary or "", note_name(file.path))
    if "draft" in present:
        changes["draft"] = None
    if links := [f"[[{move.wiki_target(find_note(space, link).path)}]]" for link in answers.links]:
        changes["related"] = list(dict.fromkeys([*present.get("related", ()), *links]))
    return changes


def _vet(vetting: Vetting, policy: Policy, old: NoteFile, new: NoteFile, marks: NoteMarks) -> Way:
    vetting.lift_demotions(old.path, marks)
    vetting.lift_demotions(new.path, vetting.gatekeeper.marks.on(new.path, new.note))
    verdict = judge(new.path, new.note, policy, NoteMarks(), vetting.gatekeeper.is_conflict_copy(new, but_for=old.path))
    if verdict.overrides or not (verdict.way or verdict.is_adoptable):
        raise InputError(f"{new.path} would still not be citable. {obstacle(new, verdict, NoteMarks(), policy)[0]}")
    if not verdict.way:
        vetting.adopt(vetting.adoption_of(new, adoptable(new, verdict), marks.adoptions), old.path, marks)
    return Way(verdict.way or Way.ADOPTION)


def mend_links(space: Space, vetting: Vetting, move: Move, file: NoteFile) -> str:
    """A mended link changes no meaning, so its block stays as vetted as it was."""
    before = current_text(space, file)
    after = move.repair(file.path, before)
    vetting.change.write(file.path, before, after)
    marks = vetting.gatekeeper.marks.on(file.path, file.note)
    adopted = marks.adopted_keys()
    pairs = zip(file.note.blocks, parse(after).blocks, strict=True)
    if kept := [new for old, new in pairs if old.key in adopted]:
        mended = vetting.adoption_of(file, kept, ())
        # Added beside the old ones, which may cover text that is away for now.
        vetting.change.add(
            replace(marks.adoptions[-1].said, path=file.path, identity=mended.identity, rest=mended.rest)
        )
    return file.path
