"""A model's prose over an answer or a page. No lock is held while it writes, so what it wrote from is read again."""

from collections.abc import Callable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from garner.facade.base import Base
from garner.llm import settings
from garner.llm.errors import SeamError
from garner.llm.settings import Model, Purpose
from garner.rules.constitution import Actor, Role

if TYPE_CHECKING:
    from garner.knowledge.page import Page
    from garner.llm.wording import Worded
    from garner.recall.results import Answer

_ANYONE = Actor(role=Role.READ_ONLY)  # what this actor can see is not private

_ANSWERS_KEPT = 100
_CHANGED = "The vault changed while the model was writing."


def answered(brain: Base, question: str, ask_as: Callable[[Actor], Answer]) -> Answer:
    answer = ask_as(brain.actor)
    if answer.status != "answered" or not (model := _model(brain, Purpose.ANSWER)):
        return answer
    from garner.llm.outgoing import cleared
    from garner.llm.wording import MAX_SOURCE_CHARACTERS, unworded

    source = _statements(answer)
    if isinstance(model, str):
        worded = unworded(model)
    elif len(source) > MAX_SOURCE_CHARACTERS or len(question) > MAX_SOURCE_CHARACTERS:
        worded = unworded("The answer is too long to reword.")
    elif any(cleared(text, model, brain._mine._spaces[0].policy) != text for text in (source, question)):
        worded = unworded("This has sensitive or off-limits text, which isn't sent to the model.")
    else:
        sees_private = brain.actor.sees_private or brain._mine.actor.sees_private
        private = sees_private and not _is_within(source, ask_as(_ANYONE))
        worded = _word_once(brain, model, source, question, private)
        answer = ask_as(brain.actor)
        if _statements(answer) != source:
            worded = unworded(_CHANGED)
    notice = " ".join(filter(None, [answer.notice, worded.notice])) or None
    return replace(answer, prose=worded.text, prose_by=worded.by, notice=notice)


def summarised(brain: Base, read_as: Callable[[Actor], Page]) -> Page:
    page = read_as(brain.actor)
    if not page.claims or not (model := _model(brain, Purpose.SUMMARY)):
        return page
    from garner.knowledge import summaries
    from garner.llm.wording import unworded

    if isinstance(model, str):
        return _with(page, unworded(model))
    space, private = brain._spaces[0], brain.actor.sees_private and model.allow_private
    if not (source := _claims(brain, page, model, read_as)):
        return page
    if worded := brain._mending(lambda: summaries.kept(space, page.name, private, model, source)):
        return _with(page, worded)
    written, paid = _word(brain, Purpose.SUMMARY, source, "", private)
    with brain._turn:
        page = read_as(brain.actor)
        if _claims(brain, page, model, read_as) != source:
            return _with(page, unworded(_CHANGED))
        if paid:
            brain._mending(lambda: summaries.keep(space, page.name, private, model, source, written))
    return _with(page, written)


def _model(brain: Base, purpose: Purpose) -> Model | str | None:
    """Or why the settings can't be read. This runs on every `ask`, so it doesn't load the seam."""
    try:
        return None if brain.actor.role is Role.READ_ONLY else settings.of(brain._spaces[0]).models.get(purpose)
    except SeamError as error:
        return _told(brain.actor, error)


def _word_once(brain: Base, model: Model, source: str, question: str, private: bool) -> Worded:
    """Going back to an answer, or reloading it, asks again. Kept in memory only, so there is nothing to erase."""
    key = model, source, question, private
    with brain._turn:
        kept: dict[object, Worded] = brain._mine._spaces[0].cache.setdefault("worded answers", {})
        if worded := kept.get(key):
            return worded
    worded, paid = _word(brain, Purpose.ANSWER, source, question, private)
    with brain._turn:
        if paid:
            kept[key] = worded
        if len(kept) > _ANSWERS_KEPT:
            del kept[next(iter(kept))]
    return worded


def _word(brain: Base, purpose: Purpose, source: str, question: str, private: bool) -> tuple[Worded, bool]:
    """And whether the model replied."""
    from garner.llm.seam import Seam
    from garner.llm.wording import unworded, word

    try:
        return word(Seam(brain._spaces[0], brain.actor), purpose, source, question, private=private), True
    except SeamError as error:
        return unworded(_told(brain.actor, error)), False


def _told(actor: Actor, error: SeamError) -> str:
    """Addresses, spend and the way to raise a budget are the owner's business."""
    return str(error) if actor.role is Role.OWNER else "The owner's model is not available."


def _statements(answer: Answer) -> str:
    from garner.index.prose import plain
    from garner.recall.citation import unnumbered

    if answer.status != "answered":
        return ""
    if answer.compiled_from:
        return unnumbered(answer)
    return "\n".join(plain(hit.text) for hit in answer.citations)


def _is_within(source: str, shared: Answer) -> bool:
    return set(source.splitlines()) <= set(_statements(shared).splitlines())


def _claims(brain: Base, page: Page, model: Model, read_as: Callable[[Actor], Page]) -> str:
    from garner.errors import InputError, NotFoundError
    from garner.knowledge.summaries import statements

    lines = statements(page, model, brain._spaces[0])
    if brain.actor.sees_private and not model.allow_private:
        # A shared claim may still show a private name, so it must read the same to anyone.
        try:
            shared = statements(read_as(_ANYONE), model, brain._spaces[0])
        except NotFoundError, InputError:
            return ""
        lines = [line for line in lines if line in shared]
    return "\n".join(lines)


def _with(page: Page, worded: Worded) -> Page:
    return replace(page, summary=worded.text, summary_by=worded.by, notice=worded.notice)
