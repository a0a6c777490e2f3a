"""What a person does to knowledge: remembering and merging."""

from collections.abc import Sequence
from datetime import date

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import InputError, StaleError
from garner.knowledge import predicates, questions, statements
from garner.knowledge.assertion import Assertion, as_evidence
from garner.knowledge.claims import Valued
from garner.knowledge.fact import Merge, Origin
from garner.knowledge.history import end_pins
from garner.knowledge.library import Library
from garner.rules.constitution import Action, Sensitive
from garner.store.change import Change


class Remembered(Struct, frozen=True):
    id: str  # for `undo` and `forget`
    subject: str
    text: str
    known: bool  # it had been said already, and nothing was written
    replaced: list[str]  # the values that are history now
    private: bool
    sensitive: Sensitive | None
    space: str = ""  # where it is kept
    card: str | None = None  # if it waits for a team's reviewer. Then `undo` takes the id, and withdraws it


class Merged(Struct, frozen=True):
    id: str
    name: str
    into: str


def remember(library: Library, said: Assertion, private: bool, instead_of: Sequence[Valued] = ()) -> Remembered:
    change = Change(library.actor, Action.REMEMBER)
    remembered = assert_into(library, change, said, private, instead_of)
    if change:
        library.space.commit(change)
    return remembered


def restate(library: Library, name: str, claim_id: str, value: str | None) -> Remembered:
    """Say that a served claim holds, or that `value` does instead. A private one stays private."""
    dossier = library.dossier(library.named(name))
    claim = next((claim for claim in dossier.claims if dossier.claim_id(claim) == claim_id), None)
    if not claim or not (cited := library.cited(dossier, claim)):
        raise StaleError(f"{dossier.entity.name} no longer makes that claim. Look at its page again.")
    if claim.detail:
        raise InputError("That is a count of dated facts. Change those at their source, or state a fact of your own.")
    said = Assertion(cited.subject, claim.predicate, claim.value if value is None else value)
    if is_same := library.value_key(said.value) == claim.support[0].key:
        said = replace(said, since=claim.since, until=claim.until, share=bool(cited.sensitive and not cited.private))
    return remember(library, said, cited.private, () if is_same else claim.support)


def assert_into(
    library: Library,
    change: Change,
    said: Assertion,
    private: bool,
    instead_of: Sequence[Valued] = (),
    author: str | None = None,
) -> Remembered:
    checked = statements.check(library, said)
    said, dossier = checked.said, library.dossier(checked.entity)
    private = private or bool(checked.sensitive and not said.share)
    ended = [*questions.displaced(library, dossier, said, said.one), *instead_of]
    served = [valued for claim in dossier.claims if not claim.detail for valued in claim.support]
    key = (predicates.canonical(said.predicate), library.value_key(said.value))
    replaced = list(dict.fromkeys(valued.value for valued in served if valued in ended and valued.key != key[1]))
    end_pins(change, dossier)
    dated = [valued for claim in (*dossier.past, *dossier.upcoming) for valued in claim.support] if said.since else []
    for old in (valued.fact for valued in (*served, *dated) if (valued.predicate, valued.key) == key):
        as_before = (old.origin, old.stated.since, old.stated.until, old.private, old.published)
        same = as_before == (Origin.ASSERTION, said.since, said.until, private, said.share) and old.one >= said.one
        if same and not (replaced or dossier.pins or any(claim.contested for claim in dossier.claims)):
            return Remembered(
                old.id, said.subject, said.sentence, True, [], private, checked.sensitive, library.space.name
            )
    said = replace(said, replaces=tuple(sorted({valued.fact.id for valued in ended})))
    item = as_evidence(said, date.today().isoformat(), author or library.actor.name or library.actor.id, private)
    change.add(item)
    return Remembered(
        item.ref, said.subject, said.sentence, False, replaced, private, checked.sensitive, library.space.name
    )


def merge(library: Library, name: str, into: str) -> Merged:
    lesser, greater = library.named(name), library.named(into)
    if lesser == greater:
        raise InputError(f"{name} and {into} are one page already.")
    change = Change(library.actor, Action.MERGE)
    change.add(Merge(lesser.name, greater.name))
    for entity in (lesser, greater):
        end_pins(change, library.dossier(entity))
    library.space.commit(change)
    return Merged(change.id, lesser.name, greater.name)
