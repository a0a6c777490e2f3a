"""A conversation, a mail, a document or a note, as the turns or paragraphs that a dream pass reads."""

import re
from typing import Literal

from msgspec import Struct

from garner.index import documents, evidence, files
from garner.index.evidence import Evidence, Form
from garner.index.files import NoteFile
from garner.index.gate import Override, Verdict, keywords, property_values
from garner.index.projection import Gatekeeper
from garner.index.space import Space
from garner.intake.dream.records import whole_key
from garner.intake.transcripts import conversation
from garner.intake.transcripts.conversation import Mode
from garner.knowledge.names import digest
from garner.markdown.dates import date_in_name
from garner.markdown.model import Block, Kind
from garner.rules.constitution import KNOWN_AGENTS, Tier

FORMS = (Form.CONVERSATION, Form.MAIL, Form.DOCUMENT)
DAILY_LOG, NOTE = "daily log", "note"

_NOT_LOGS = re.compile(r"templates?/|clippings/|drafts?/|scratch", re.IGNORECASE)


class Part(Struct, frozen=True):
    key: str  # names its content
    voice: Literal["person", "agent", "author"]
    text: str
    day: str
    echoes: bool = False


class Source(Struct, frozen=True, kw_only=True):
    path: str
    whole: str  # names all its content
    form: str
    title: str
    day: str
    parts: tuple[Part, ...]
    author: str = ""  # of a conversation, the agent that it was held with
    project: str = ""
    mode: Mode | None = None
    series: str = ""
    start: int = 0  # how many turns of its conversation came before it

    def speaker(self, part: Part) -> str:
        if part.voice == "author":
            return self.author
        return f"the person, to {self.author}" if part.voice == "person" else f"{self.author}, an agent"


def load(space: Space, gatekeeper: Gatekeeper, path: str) -> Source | None:
    """None if it is gone. One that may not be dreamt of has no parts."""
    if ref := evidence.ref_in(path):
        kept = evidence.load(space.db, ref)
        return _of_item(space, kept.item, is_current=bool(gatekeeper.evidence(ref))) if kept else None
    file = files.load(space.db, path)
    return _of_note(space, file, gatekeeper.verdict(file)) if file else None


def sitting_of(space: Space, path: str) -> tuple[str, str] | None:
    """Which conversation a staged part is of, and its day."""
    kept = evidence.load(space.db, evidence.ref_in(path) or "")
    return (str(kept.item.details.get("series", "")), kept.item.date) if kept else None


def keys_of(file: NoteFile) -> list[str]:
    """Of all its prose, vetted or not, so that adopting an old note doesn't make it new."""
    return [whole_key(file.hash), *(_key(file, block) for block in file.note.blocks if _is_prose(block))]


def _of_item(space: Space, item: Evidence, is_current: bool) -> Source:
    talk = conversation.read(item) if item.form is Form.CONVERSATION else None
    if talk:
        parts = [Part(turn.key, turn.role, turn.text, turn.day, turn.echoes) for turn in talk.turns]
    else:
        # A newsletter's footer is read once, and so is what a new version of a document kept.
        scope = item.date if item.form is Form.MAIL else ""
        texts = (block.text for block in evidence.paragraphs(item.text))
        parts = [Part(digest(scope, *text.split()), "author", text, item.date) for text in texts]
    names = (talk.host, talk.project) if talk else (item.sender, item.author)
    is_barred = item.private or not is_current or evidence.word_on(space.db, item).distrusted
    is_barred = is_barred or space.policy.suppresses(*names)
    return Source(
        path=item.path,
        whole=whole_key(item.ref),
        form=item.form.value,
        title=item.title,
        day=item.date,
        parts=() if is_barred else tuple(parts),
        author=_agent_name(talk.host) if talk else item.author or item.sender or "",
        project=talk.project if talk else "",
        mode=talk.mode if talk else None,
        series=talk.series if talk else "",
        start=talk.start if talk else 0,
    )


def _agent_name(host: str) -> str:
    spoken = host.replace("-", " ")
    return next((name for name in KNOWN_AGENTS if name.casefold() == spoken.casefold()), spoken.title() or "Agent")


def _of_note(space: Space, file: NoteFile, verdict: Verdict) -> Source | None:
    found = documents.by_path(space.db, file.path, (Tier.SHARED,) if verdict.way else (Tier.WAITING,))
    document = next(iter(found.values()), None)
    is_export = "page" in keywords(property_values(file.note.blocks).get("garner", ()))
    is_log = _is_daily_log(space, file, verdict)
    if not document or is_export or not (verdict.way or is_log):
        return None
    # A note's own date says when it was begun, and its new lines are later than that.
    day = document.date if is_log else file.last_change[0]
    # Else each approved card would be dreamt of in turn.
    signed = {block.first for section in verdict.signed for block in section.blocks}
    readable = verdict.citable if verdict.way else verdict.waiting
    blocks = (block for block in readable if _is_prose(block) and block.first not in signed)
    return Source(
        path=file.path,
        whole=whole_key(file.hash) if not (verdict.way and verdict.waiting) else "",
        form=DAILY_LOG if is_log else NOTE,
        title=document.title,
        day=day,
        parts=tuple(Part(_key(file, block), "author", block.text, day) for block in blocks),
        author=document.author or "",
    )


def _is_daily_log(space: Space, file: NoteFile, verdict: Verdict) -> bool:
    is_capture = file.path.startswith(space.policy.inbox + "/") or _NOT_LOGS.search(file.path)
    return bool(date_in_name(file.path)) and not is_capture and set(verdict.overrides) <= {Override.CAPTURE_FOLDER}


def _is_prose(block: Block) -> bool:
    return block.kind in (Kind.PARAGRAPH, Kind.ITEM) and not block.task


def _key(file: NoteFile, block: Block) -> str:
    """A line is the same after a rename, but news again on another day's page."""
    return digest(date_in_name(file.path), block.key)
