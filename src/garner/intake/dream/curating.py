"""A dream pass by the person's own agent: it is handed one portion at a time, and hands back its findings."""

from collections.abc import Sequence

import msgspec
from msgspec import Struct

from garner.errors import InputError, StaleError
from garner.intake.dream import keeping
from garner.intake.dream.backlog import Backlog, Portion
from garner.intake.dream.finding import Fault, finding_in
from garner.intake.dream.keeping import Keeper, Kept
from garner.knowledge.library import Library

_BYTES_PER_TOKEN = 2  # of text, which leaves a third of the reply's budget for escapes and labels
_MOST_FINDINGS = 20
_MENDABLE = (Fault.UNREADABLE, Fault.NO_QUOTE, Fault.INVENTED)


class Handout(Struct, frozen=True):
    source: str  # its path and which portion of it, for `take_back`
    waiting: int  # sources, with this one
    evidence: dict[str, object]
    vetted: bool = False


class HandedBack(Struct, frozen=True):
    results: list[Kept | Fault]  # one for each finding
    done: bool


def hand_out(library: Library) -> Handout | None:
    """Sources with nothing that may be shown are marked as read on the way."""
    backlog, keeper = Backlog(library), Keeper(library)
    waiting, handout = backlog.waiting(), None
    for passed, source in enumerate(waiting):
        while (portion := _portion(library, backlog, source.path)) and not portion.parts:
            backlog.dreamt.update(keeper.finish(portion))
        if portion:
            handout = Handout(f"{source.path}#{portion.id}", len(waiting) - passed, keeping.shown(library, portion))
            break
    keeper.commit()
    return handout


def take_back(library: Library, source: str, findings: Sequence[object]) -> HandedBack:
    """The portion stays staged while a finding that could be mended was dropped and none was kept."""
    if len(findings) > _MOST_FINDINGS:
        raise InputError(f"That is {len(findings):,} findings. Send only the best few.")
    path, _, which = source.rpartition("#")
    portion = _portion(library, Backlog(library), path)
    if not portion or portion.id != which:
        raise StaleError("That source isn't staged: it is done, or has changed. Call `staged` for the next.")
    keeper = Keeper(library)
    results = keeper.take(portion, map(finding_in, findings), library.actor.name or "Agent")
    is_done = bool(keeper.kept) or not any(result in _MENDABLE for result in results)
    if is_done:
        keeper.finish(portion)
    keeper.commit()
    return HandedBack(results, is_done)


def _portion(library: Library, backlog: Backlog, path: str) -> Portion | None:
    budget = size = library.space.policy.reply_tokens * _BYTES_PER_TOKEN
    while (portion := backlog.portion(path, size)) and size > budget // 8:
        if len(msgspec.json.encode(keeping.shown(library, portion))) + len(path.encode()) <= budget * 1.4:
            break
        size //= 2
    return portion
