"""Turning findings into the records behind cards, in one change with the mark that their source was read."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, NotFoundError, RefusedError
from garner.index.forgotten import spaced
from garner.intake.dream import checking, destinations, records, wording
from garner.intake.dream.backlog import Portion
from garner.intake.dream.checking import Checked
from garner.intake.dream.finding import DroppedError, Fault, Finding, Outline
from garner.intake.dream.records import Draft
from garner.intake.dream.repeats import Repeats
from garner.intake.dream.screening import is_sensitive, is_unwanted
from garner.intake.dream.sources import NOTE, Source
from garner.intake.transcripts.conversation import Mode
from garner.knowledge import proposing, statements
from garner.knowledge.assertion import Assertion
from garner.knowledge.library import Library
from garner.knowledge.names import digest
from garner.recall.compiled.words import is_stop_word
from garner.rules.constitution import Action
from garner.rules.secrets import redact
from garner.store.change import Change

BY_RULE, BY_MODEL = "rule", "model"

_CERTAINTY = {"person": 0.8, "author": 0.6, "agent": 0.4}


class Kept(Struct, frozen=True):
    card: str
    kind: str
    title: str
    source: str
    project: str
    destination: str  # a note's path, or for a fact its page


def most_cards(source: Source) -> int:
    return 3 if source.mode in (Mode.DISCUSSION, Mode.MIXED) else 1


def shown(library: Library, portion: Portion) -> dict[str, object]:
    """A portion as a model or a curator is given it."""
    source = portion.source
    # A title that was cut from the first turn may end before the words that show it to be sensitive.
    is_opening = source.mode and any(" ".join(part.text.split()).startswith(source.title) for part in source.parts)
    about = {
        "form": source.form,
        "title": "" if is_opening or is_sensitive(library, source.title) else redact(source.title),
        "agent" if source.mode else "author": source.author,
        "project": source.project,
        "mode": source.mode,
        "most": most_cards(source),
        "keep": library.space.policy.worth_keeping,
        "parts": [{"by": part.voice, "day": part.day, "text": part.text} for part in portion.parts],
    }
    return {name: value for name, value in about.items() if value}


class Keeper:
    def __init__(self, library: Library) -> None:
        self._library = library
        self._change = Change(library.actor, Action.DREAM)
        self._repeats = Repeats(library)
        self._read: set[str] = set()
        self.kept: list[Kept] = []
        self.dropped = Counter[Fault]()

    def take(self, portion: Portion, findings: Iterable[Finding | None], way: str) -> list[Kept | Fault]:
        """`way` is BY_RULE, BY_MODEL or a curator's name. Returns what became of each finding."""
        outcomes: list[Kept | Fault] = []
        for finding in findings:
            made = sum(isinstance(outcome, Kept) for outcome in outcomes)
            try:
                self.kept.append(self._keep(portion, finding, way, has_room=made < most_cards(portion.source)))
                outcomes.append(self.kept[-1])
            except DroppedError as dropped:
                outcomes.append(dropped.fault)
                if way != BY_RULE:  # which tries several readings of one sentence
                    self.dropped[dropped.fault] += 1
        return outcomes

    def finish(self, portion: Portion) -> tuple[str, ...]:
        """Marks it as read. Only a conversation is read on after it has given a card."""
        is_spent = not portion.source.mode and any(kept.source == portion.source.path for kept in self.kept)
        keys = portion.keys + portion.rest * is_spent
        self._read.update(filter(None, keys))
        return keys

    def commit(self) -> None:
        records.mark(self._change, self._read)
        if self._change:
            self._library.space.commit(self._change)

    def _keep(self, portion: Portion, finding: Finding | None, way: str, has_room: bool) -> Kept:
        if finding is None:
            raise DroppedError(Fault.UNREADABLE)
        checked, source = checking.check(portion, finding), portion.source
        self._require_wanted(source, checked.finding)
        if self._repeats.is_repeat(source, checked):
            raise DroppedError(Fault.KNOWN)
        if not has_room:
            raise DroppedError(Fault.SURPLUS)
        return self._fact(portion, checked, way) if finding.kind == "fact" else self._draft(source, checked, way)

    def _require_wanted(self, source: Source, finding: Finding) -> None:
        library = self._library
        is_beside_the_point = source.mode is Mode.EXECUTION and finding.kind != "decision"
        if finding.kind not in library.space.policy.worth_keeping or (
            is_beside_the_point and not isinstance(finding, Outline)
        ):
            raise DroppedError(Fault.UNWANTED)
        said = f"{finding.text} {finding.subject} {finding.predicate} {finding.value}"
        if is_unwanted(library, said) or is_sensitive(library, said) or redact(said) != said:
            raise DroppedError(Fault.BARRED)

    def _fact(self, portion: Portion, checked: Checked, way: str) -> Kept:
        library, source, finding, part = self._library, portion.source, checked.finding, checked.part
        subject = self._subject(portion, finding, way)
        said = Assertion(subject, finding.predicate, finding.value, finding.since or None, finding.until or None)
        speaker = source.speaker(part) if source.mode else ""
        why = f"from the {source.form} of {part.day}" + f" in project {source.project}" * bool(source.project)
        why += ", in the agent's words." if part.voice == "agent" else "."
        try:
            sensitive = statements.check(library, said).sensitive
            if sensitive and sensitive not in library.space.policy.agents_may_write:
                raise DroppedError(Fault.BARRED)
            proposal, outcome = proposing.examine(
                library, said, source.path, finding.quote, why, _CERTAINTY[part.voice], handed=True
            )
        except RefusedError:
            raise DroppedError(Fault.BARRED) from None
        except NotFoundError:
            raise DroppedError(Fault.NO_QUOTE) from None
        except InputError:
            raise DroppedError(Fault.UNREADABLE) from None
        self._repeats.note_quote(finding.quote)
        if not proposal or not outcome.card or any(kept.card == outcome.card for kept in self.kept):
            raise DroppedError(Fault.KNOWN)
        self._change.add(replace(proposal, proposer=_finder(way), producer=producer(way), speaker=speaker))
        title = f"{subject}: {proposal.predicate} {proposal.value}"
        return Kept(outcome.card, "fact", title, source.path, source.project, subject)

    def _subject(self, portion: Portion, finding: Finding, way: str) -> str:
        name = finding.subject.strip()
        entity = destinations.entity_called(self._library, name) if name else None
        if not name or is_stop_word(name) or (way == BY_RULE and not (entity or name.istitle())):
            raise DroppedError(Fault.UNREADABLE)
        # The evidence may call a known person by their first name.
        short = name.split()[0]
        is_short = entity and destinations.entity_called(self._library, short) == entity
        if not checking.is_mentioned(portion, short if is_short else name):
            raise DroppedError(Fault.INVENTED)
        if entity and entity.note and self._library.space.policy.protects(entity.note):
            raise DroppedError(Fault.NO_NOTE)
        return entity.name if entity else name

    def _draft(self, source: Source, checked: Checked, way: str) -> Kept:
        finding, part = checked.finding, checked.part
        if not (note := destinations.note_for(self._library, source, finding)):
            raise DroppedError(Fault.NO_NOTE)
        request = (finding.request,) if isinstance(finding, Outline) else ()
        speakers = (*(f"the person, to {source.author}" for _ in request), source.speaker(part))
        draft = Draft(
            card=digest(Draft.kind, spaced(finding.quote)),
            title=wording.title(checked),
            keepsake="decision" if finding.kind == "decision" else "section",
            source=source.path,
            quotes=(*request, finding.quote),
            quotes_were_vetted=source.form == NOTE,
            note=note,
            text=wording.section(source, checked, _finder(way)),
            signer="Garner" if way in (BY_RULE, BY_MODEL) else way,
            project=source.project,
            speakers=speakers if source.mode else (),
            producer=producer(way),
            certainty=_CERTAINTY[part.voice],
        )
        if draft.card in self._repeats.decided:  # its first draft went with its conversation, at the end of retention
            raise DroppedError(Fault.KNOWN)
        self._change.add(draft)
        self._repeats.note_draft(source, finding)
        return Kept(draft.card, draft.keepsake, draft.title, source.path, source.project, note)


def producer(way: str) -> str:
    return f"dream by {way}"


def _finder(way: str) -> str:
    return f"the dream's {way}" if way in (BY_RULE, BY_MODEL) else way
