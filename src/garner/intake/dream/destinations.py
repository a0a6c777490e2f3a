"""Which note a section goes to, and which page a fact is about."""

import contextlib
import re
from collections.abc import Iterator

from garner.errors import GarnerError
from garner.index import documents
from garner.index.evidence import Form
from garner.index.lookup import named, resolver_within
from garner.index.prose import plain
from garner.intake import sections
from garner.intake.dream.finding import Finding, Outline
from garner.intake.dream.screening import is_unwanted
from garner.intake.dream.sources import NOTE, Source
from garner.knowledge.entities import Entity
from garner.knowledge.library import Library
from garner.knowledge.names import name_key
from garner.recall.compiled.words import is_stop_word
from garner.rules.constitution import Tier

_FOLDER = "Learned"  # of the notes that are made when none fits
_NO_PROJECT = ("tmp", "temp", "home", "desktop", "documents", "downloads", "workspace")
_LONGEST_NAME = 4  # words
_UNPORTABLE = re.compile(r"[^\w .+-]+")
_RESERVED = re.compile(r"(?i)(?:con|prn|aux|nul|com\d|lpt\d)(?:\.|$)")


def note_for(library: Library, source: Source, finding: Finding) -> str | None:
    """The finder's choice, else the project's note, else one that the quote names, else a new one."""
    fitting = (path for path in _candidates(library, source, finding) if path and path != source.path)
    for path in fitting:
        if documents.by_path(library.space.db, path, (Tier.SHARED,)) and may_take(library, path):
            return path
    if source.form == NOTE:
        return None  # it is citable where it stands
    name = _UNPORTABLE.sub(" ", _project(source))[:60].strip(" .") or _topic(source, finding)
    made = f"{_FOLDER}/{'Project ' * bool(_RESERVED.match(name))}{name}.md"
    return made if may_take(library, made) else None


def may_take(library: Library, path: str) -> bool:
    space = library.space
    is_private = documents.by_path(space.db, path, (Tier.PRIVATE, Tier.PRIVATE_WAITING))
    if is_private or space.policy.protects(path) or is_unwanted(library, path):
        return False
    return sections.can_receive(space, path)


def _project(source: Source) -> str:
    return "" if source.project.casefold() in _NO_PROJECT else source.project


def _topic(source: Source, finding: Finding) -> str:
    return (
        "Decisions" if finding.kind == "decision" else "Conversations" if source.form == Form.CONVERSATION else "News"
    )


def _candidates(library: Library, source: Source, finding: Finding) -> Iterator[str | None]:
    for name in filter(None, (finding.note, _project(source))):
        with contextlib.suppress(GarnerError):
            yield named(resolver_within(library.space, (Tier.SHARED,)), name)
            yield entity.note if (entity := library.entities.exactly(name)) else None
    # Work in a project, and an agent's summary, name many things in passing.
    if not (_project(source) or isinstance(finding, Outline)):
        yield from (entity.note for entity in _named_in(library, plain(finding.quote)))


def _named_in(library: Library, text: str) -> Iterator[Entity]:
    """The longest names first. In a long text, only the opening says what it is about."""
    words = re.findall(r"\w[\w+-]*", text)[:40]
    for length in range(_LONGEST_NAME, 0, -1):
        for start in range(len(words) - length + 1):
            run = words[start : start + length]
            if not (is_stop_word(run[0]) or is_stop_word(run[-1])) and (found := entity_called(library, " ".join(run))):
                yield found


def entity_called(library: Library, name: str) -> Entity | None:
    """Also by the first word of its name, as `swim` for Swim lessons, if no other begins so."""
    entities = library.entities
    with contextlib.suppress(GarnerError):
        if found := entities.find(name):
            return found
        begun = {entities.handle(key) for key, _ in entities.starting(name_key(name) + " ")}
        return entities.get(begun.pop()) if len(begun) == 1 and not is_stop_word(name) else None
    return None
