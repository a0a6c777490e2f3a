"""Mining a day's conversations for gaps that nobody reported."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date

from msgspec import Struct, field

from garner.errors import GarnerError, InputError, RefusedError
from garner.index import evidence
from garner.index.database import column
from garner.index.evidence import Evidence, Form
from garner.index.gate import is_suppressed
from garner.index.space import Space
from garner.intake.transcripts import conversation
from garner.intake.transcripts.conversation import Turn
from garner.knowledge.names import digest
from garner.learning.gaps import detecting
from garner.learning.gaps.detecting import Found
from garner.learning.gaps.listing import cases
from garner.learning.gaps.records import Miss, in_force, keepable
from garner.llm.errors import ReplyError
from garner.llm.seam import Seam
from garner.llm.settings import Purpose
from garner.recall.gist import gist, gist_id
from garner.rules.constitution import Action, Actor
from garner.rules.days import day_at
from garner.store.change import Body, Change

_REPORTED_SHARE = 2 / 3


class ModelRead(Body, frozen=True):
    """These turns were paid for, and what came of it stands until they change."""

    kind = "gap-reading"
    key: str


class Mined(Struct):
    day: str
    conversations: int = 0  # with turns on that day
    reported: int = 0  # of those, passed over since they reported a gap themselves
    gaps: list[str] = field(default_factory=list)  # the ids of those that were found
    notice: str | None = None  # why the model's reading is missing, although one is named


class _Talk(Struct, frozen=True):
    """A conversation's turns of one day."""

    series: str
    item: Evidence
    turns: list[Turn]

    @property
    def key(self) -> str:
        return digest(self.series, *(turn.key for turn in self.turns))


def mine(space: Space, actor: Actor, day: date | str, *, use_model: bool = True) -> Mined:
    """Replaces what was mined for that day, and nothing else. Never call it within `space.writing()`."""
    space.catch_up()
    mined, change, seam = Mined(str(day)), Change(actor, Action.TALLY), Seam(space, actor)
    old = [(r.id, miss) for r, miss in in_force(space.db, Miss) if miss.origin == "mined" and miss.at == mined.day]
    paid = {read.key for _, read in in_force(space.db, ModelRead)}
    live = _live_gists(space, mined.day)
    talks = list(_talks(space, mined.day))
    new: list[Miss] = []
    for talk in talks:
        mined.conversations += 1
        if _has_reported(talk, live, space.policy.language):
            mined.reported += 1
        elif talk.key in paid:
            new += [miss for _, miss in old if miss.source == talk.item.path]
        else:
            found = _read(seam, talk, change, mined) if use_model and seam.has_model(Purpose.GAPS) else None
            new += _misses(space, talk, detecting.by_rule(talk.turns) if found is None else found, mined.day)
    change.supersede(record for record, miss in old if miss not in new)
    for miss in new:
        if all(miss != kept for _, kept in old):
            change.add(miss)
    if change:
        space.catch_up()
        space.commit(change)
        space.catch_up()
    mined.gaps = list(dict.fromkeys(gist_id(miss.question, space.policy.language) for miss in new))
    return mined


def _read(seam: Seam, talk: _Talk, change: Change, mined: Mined) -> list[Found] | None:
    """None if the rules must do."""
    found = None
    try:
        found = detecting.by_model(seam, talk.turns, talk.series, talk.item.private)
    except GarnerError as error:
        mined.notice = f"Some conversations were read by rule only. {error}"
        if not isinstance(error, ReplyError):  # a useless reply isn't paid for twice
            return None
    change.add(ModelRead(talk.key))
    return found


def _talks(space: Space, day: str) -> Iterator[_Talk]:
    query = """SELECT DISTINCT ref FROM evidence JOIN records USING (id)
        WHERE form = ? AND instr(CAST(body AS TEXT), ?) ORDER BY ref"""
    parts = defaultdict(list)
    for ref in column(space.db, query, Form.CONVERSATION, f" {day} "):
        if (kept := evidence.load(space.db, ref)) and not is_suppressed(kept.item, space.policy):
            part = conversation.read(kept.item)
            parts[part.series or ref].append((part, kept.item))
    for series, its in parts.items():
        its.sort(key=lambda entry: entry[0].start)
        if turns := [turn for part, _ in its for turn in part.turns if turn.day == day]:
            yield _Talk(series, its[0][1], turns)


def _live_gists(space: Space, day: str) -> set[frozenset[str]]:
    misses = (miss for case in cases(space) for miss in case.misses if miss.origin != "mined")
    that_day = (miss for miss in misses if str(day_at(miss.at, space.policy.time_zone)) == day)
    return {gist(miss.question, space.policy.language) for miss in that_day}


def _has_reported(talk: _Talk, live: set[frozenset[str]], language: str) -> bool:
    """No host tells a tool which conversation calls it, so a report is matched by its day and its words."""
    said = [gist(turn.text[:2000], language) for turn in talk.turns if turn.role == "person"] if live else []
    return any(len(words & turn) > _REPORTED_SHARE * len(words) for words in live for turn in said)


def _misses(space: Space, talk: _Talk, found: Sequence[Found], day: str) -> list[Miss]:
    misses: dict[str, Miss] = {}
    for one in found:
        try:
            question, quote = keepable(space, "question", one.question), keepable(space, "quote", one.quote)
        except InputError, RefusedError:
            continue
        key = digest(talk.series, day, gist_id(question, space.policy.language))
        miss = Miss(
            key=key,
            question=question,
            at=day,
            origin="mined",
            need=one.need,
            detail=quote,
            asker=str(talk.item.details.get("host", "")),
            source=talk.item.path,
        )
        misses.setdefault(key, miss)
    return list(misses.values())
