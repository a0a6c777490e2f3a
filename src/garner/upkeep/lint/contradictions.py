"""`contradiction`: lines on one subject whose number, date, status or list differs."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from garner.index.space import Space
from garner.markdown.links import note_name
from garner.markdown.model import Block
from garner.upkeep.ages import date_on
from garner.upkeep.findings import Finding, Place, finding_id
from garner.upkeep.lint import ties
from garner.upkeep.lint.claims import CELL, CHANGE, FIELD, Claim, claims, words_of
from garner.upkeep.lint.counts import miscounts
from garner.upkeep.lint.examined import Examined, Raised, Surroundings, are_editions, short
from garner.upkeep.lint.values import DATE, LIST, NUMBER, Value, differ

CONTRADICTION = "contradiction"
_SAID, _LOGGED = ties.MUTUAL + ":", "log:"
_OWN = "claims"  # under which a note keeps all of its own, to spare reading them twice
_MOST_LOGS = 500
_MOST_ALIKE = 3  # more lines of one shape are a series
_SPARE_WORDS = 2  # that a sentence may have beyond those of the cell or claim that it is matched with
_decode = msgspec.msgpack.Decoder(list[Claim]).decode


class _Clash(Struct, frozen=True):
    claim: Claim
    path: str
    other: Claim
    values: tuple[Value, Value]


def offers(note: Examined) -> dict[str, bytes]:
    keyed = defaultdict(list)
    for claim in claims(note) if note.is_knowledge or note.is_log else ():
        keyed[_OWN].append(claim)
        if claim.dated:
            for word in claim.words:
                keyed[_LOGGED + word].append(claim)
        else:
            keyed[_key(note, claim)].append(claim)
    return {key: msgspec.msgpack.encode(said) for key, said in keyed.items()}


def check(note: Examined) -> Iterator[Raised]:
    if not note.is_knowledge:
        return
    said = [claim for claim in _decode(ties.own(note.vault.space.db, note.path, _OWN) or b"\x90") if not claim.dated]
    # So that, when one of them is contradicted, it is known which came first.
    note.vault.ages.sight(note.path, {block.key for claim in said if (block := note.block_at(claim.line))})
    yield from map(Raised, miscounts(note, CONTRADICTION))
    yield from map(Raised, _findings(note, _within(note, said)))
    for found in _findings(note, _across(note, said)):
        # A pair is told of once, on the older line.
        if found.other and (found.since, found.other.path) < (found.other.since, note.path):
            yield Raised(found)


def between(space: Space, path: str, *, logs: bool = False) -> list[Finding]:
    """Where any note differs from vetted ones, and with `logs` from the latest dated record on a subject.

    Each finding is on `path`, and has the other line's value as its `fix` if that line is the newer.
    """
    from garner.upkeep.lint.ledger import catch_up

    catch_up(space)
    if not (note := Surroundings(space).note(path)):
        return []
    said = claims(note)
    clashes = [clash for clash in _across(note, said) if _is_citable(note.vault, clash.path, clash.other.line)]
    found = list(_findings(note, clashes))
    if logs:
        found += [one for claim in said if not claim.dated for one in _outdated(note, claim)]
    return sorted(found, key=lambda one: (one.line, one.id))


def _key(note: Examined, claim: Claim) -> str:
    """A field is said of its note, unless its label names something."""
    is_local = claim.form == FIELD and len(claim.words) < 2
    words = {*claim.words, *words_of(note.source.title, note.policy.language)} if is_local else claim.words
    return _SAID + " ".join(sorted(words))


def _differing(claim: Claim, other: Claim) -> tuple[Value, Value] | None:
    """Lines that differ in several values are of different things, as `2 people pay 10` and `3 people pay 14` are."""
    if [value.kind for value in claim.values] != [value.kind for value in other.values]:
        return None
    pairs = [pair for pair in zip(claim.values, other.values, strict=True) if differ(*pair)]
    return pairs[0] if len(pairs) == 1 else None


def _within(note: Examined, said: Sequence[Claim]) -> Iterator[_Clash]:
    alike, rows = defaultdict(list), defaultdict(list)
    for claim in said:
        alike[claim.words, claim.form == CELL].append(claim)
        if claim.form == CELL:
            rows[claim.row[0]].append(claim)
    for group in (group for (_, in_table), group in alike.items() if not in_table and len(group) <= _MOST_ALIKE):
        for other in group[1:]:
            if _are_of_one_thing(group[0], other) and (values := _differing(group[0], other)):
                yield _Clash(group[0], note.path, other, values)
                break
    for claim in said:
        if claim.form != CELL:
            cells = [cell for word in claim.words for cell in rows.get(word, ()) if set(cell.row) <= set(claim.words)]
            yield from _against_row(note, claim, cells)


def _are_of_one_thing(claim: Claim, other: Claim) -> bool:
    """Under two headings, `The limit is 5` and `The limit is 9` are each said of their own."""
    if claim.line == other.line or (claim.form == FIELD and claim.values[0].kind == LIST and len(claim.words) < 2):
        return False
    if claim.place == other.place:
        return claim.form != FIELD or len(claim.words) > 1 or abs(claim.line - other.line) == 1
    is_nested = claim.place.startswith(other.place) or other.place.startswith(claim.place)
    return FIELD not in (claim.form, other.form) and (is_nested or (claim.named and other.named))


def _against_row(note: Examined, claim: Claim, cells: Sequence[Claim]) -> Iterator[_Clash]:
    longest = max((len(cell.row) for cell in cells), default=0)
    cells = [cell for cell in cells if len(cell.row) == longest]
    if len({cell.line for cell in cells}) == 1:
        for value in claim.values:
            if found := _only_rival(claim, value, cells):
                yield _Clash(claim, note.path, found[0], (value, found[1]))


def _only_rival(claim: Claim, value: Value, cells: Sequence[Claim]) -> tuple[Claim, Value] | None:
    """The one value of a row that this stands for. A bare number or a list must have its column named."""
    rivals = [(cell, theirs) for cell in cells for theirs in cell.values if theirs.kind == value.kind]
    if any(not differ(ours, theirs) for ours in claim.values if ours.kind == value.kind for _, theirs in rivals):
        return None
    headed = [rival for rival in rivals if set(claim.words).intersection(rival[0].words).difference(rival[0].row)]
    if not headed and (value.kind in (NUMBER, LIST) or (rivals and len(claim.words) > len(rivals[0][0].row) + 1)):
        return None
    rivals = headed or rivals
    is_close = len(rivals) == 1 and len(set(claim.words) - set(rivals[0][0].words)) <= _SPARE_WORDS + 1
    return rivals[0] if is_close else None


def _across(note: Examined, said: Sequence[Claim]) -> Iterator[_Clash]:
    keyed = defaultdict(list)
    for claim in said:
        keyed[_key(note, claim)].append(claim)
    for key, ours in keyed.items():
        others = {path: _decode(data) for path, data in ties.offered(note.vault.space.db, key).items()}
        others = {path: theirs for path, theirs in others.items() if not are_editions(path, note.path)}
        if len({claim.values for group in (ours, *others.values()) for claim in group}) > _MOST_ALIKE:
            continue
        for path, theirs in others.items():
            if len(ours) == len(theirs) == 1 and (values := _differing(ours[0], theirs[0])):
                clash = _Clash(ours[0], path, theirs[0], values)
                yield from [clash] if _reads_alike_in_both(note, clash) else []


def _reads_alike_in_both(note: Examined, clash: _Clash) -> bool:
    """`The budget is 500` in each of two projects' notes is said of that project."""
    ours, theirs = clash.claim, clash.other
    titles = [set(words_of(title, note.policy.language)) for title in (note.source.title, note_name(clash.path))]
    if ours.form == theirs.form == CELL or (ours.form == theirs.form == FIELD):
        return any(title and title <= set(ours.words) for title in titles) or titles[0] == titles[1]
    if any(title.intersection(ours.words) for title in titles) and not titles[0] & titles[1]:
        return True
    are_siblings = bool(titles[0] & titles[1]) and bool(titles[0] - titles[1]) and bool(titles[1] - titles[0])
    is_form = bool(ours.place) and ours.place.split("\n")[-1] == theirs.place.split("\n")[-1]
    if ours.named and theirs.named:
        return len(ours.words) > 1 or not (are_siblings or is_form)
    return len(ours.words) > 1 and not (are_siblings or is_form)


def _outdated(note: Examined, claim: Claim) -> list[Finding]:
    """By the latest record on its subject, if that differs."""
    db, records = note.vault.space.db, set[tuple[str, Claim]]()
    for word in claim.words:
        for path, data in ties.offered(db, _LOGGED + word, _MOST_LOGS).items():
            records.update((path, other) for other in _decode(data) if _bears_on(other, claim))
    dated = []
    for path, other in records:
        if (log := note.vault.note(path)) and (block := log.block_at(other.line)):
            dated.append((log.source.date_at(other.line) or log.since(block), path, other.line, other))
    if not dated:
        return []
    day, path, _, latest = max(dated, key=lambda record: record[:3])
    pairs = [(ours, theirs) for theirs in latest.values for ours in claim.values if ours.kind == theirs.kind]
    if len(pairs) != 1 or not differ(*pairs[0]):
        return []
    found = _findings(note, [_Clash(claim, path, latest, pairs[0])])
    # A line's age may be only that of its file, so a record of a change counts unless the line itself is dated later.
    stated = date_on(block.text) if (block := note.block_at(claim.line)) and pairs[0][0].kind != DATE else None
    return [one for one in found if one.fix or (latest.form == CHANGE and (stated or "") <= day)]


def _bears_on(record: Claim, claim: Claim) -> bool:
    ours, theirs = set(claim.words), set(record.words)
    if not (kinds := {value.kind for value in claim.values} & {value.kind for value in record.values}):
        return False
    if ours == theirs:
        return True
    if claim.form == CELL and set(claim.row) <= theirs and len(theirs - ours) <= _SPARE_WORDS:
        return bool(ours & theirs - set(claim.row)) or (record.form == CHANGE and kinds.isdisjoint((NUMBER, LIST)))
    is_within = (ours <= theirs or theirs <= ours) and len(ours ^ theirs) <= _SPARE_WORDS
    return is_within and (len(ours & theirs) > 1 or (record.form == CHANGE and NUMBER not in kinds))


def _is_citable(vault: Surroundings, path: str, line: int) -> bool:
    note = vault.note(path)
    return note is not None and any(block.first <= line <= block.last for block in note.verdict.citable)


def _findings(note: Examined, clashes: Iterable[_Clash]) -> Iterator[Finding]:
    for clash in clashes:
        other = note if clash.path == note.path else note.vault.note(clash.path)
        block, rival = note.block_at(clash.claim.line), other and other.block_at(clash.other.line)
        if not (other and block and rival):
            continue
        ours, theirs = (value.text for value in clash.values)
        where = f"line {clash.other.line}" if other is note else f"{other.path}:{clash.other.line}"
        message = f"This says {short(ours)}, but {where} says {short(theirs)}."
        found, since = (
            note.finding(CONTRADICTION, block, clash.claim.line, message, ours),
            _written(note, block, clash.claim),
        )
        place = Place(other.path, clash.other.line, theirs, _written(other, rival, clash.other))
        yield replace(
            found,
            id=finding_id(CONTRADICTION, note.path, block.key, rival.key, ours),
            fix=theirs if (place.since or "") > since else None,
            other=place,
            since=since,
            baseline=found.baseline and other.was_adopted_with(rival),
        )


def _written(note: Examined, block: Block, claim: Claim) -> str:
    """A date that is the line's value, as in `The lease ends on 2031-03-31`, is not the day it was written."""
    text = block.text
    for value in claim.values:
        text = text.replace(value.text, "", 1) if value.kind == DATE else text
    return note.since(replace(block, text=text))
