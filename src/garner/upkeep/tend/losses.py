"""What a rewrite may not lose: a link, a mark, a task, a decision or a commitment."""

import re
from collections.abc import Iterator

from garner.markdown.fingerprint import ITEM_START
from garner.upkeep.tend import terms
from garner.upkeep.tend.remarks import TASK_FIELD

_KEPT_SHARE = 0.75
_MARK = re.compile(r"\((?:an impression, )?as of [^()]+\)|\(was [^()]+ until [^()]+\)", re.IGNORECASE)
_BINDING = re.compile(
    r"\b(?:decid\w+|decisions?|agree[ds]?|cho(?:se|sen)|settled|approved|rejected|resolved|going with|promis\w+"
    r"|commit(?:s|ted|ment)?|will|won['’]t|shall|must|owes?|due|deadline|(?:needs?|has|have|going|plans?) to"
    r"|never|always)\b|['’]ll\b",
    re.IGNORECASE,
)
_HEDGE = re.compile(r"\b(?:may|might|maybe|perhaps|possibly|probably|could|if|unless|until|except|only)\b", re.I)


def losses(old: str, new: str, whole: str, binding: bool) -> Iterator[str]:
    """`old` gave way to `new`, and `whole` is the result. If `binding`, every sentence of `old` is a decision."""
    for link in sorted(terms.links(old) - terms.links(whole)):
        yield f"It loses the link {link}."
    for mark in _MARK.findall(old):
        if mark not in new:
            yield f"It loses the mark {mark}."
    yield from _tasks(old, new, whole)
    left = terms.sentences(whole)
    for sentence in terms.sentences(old):
        is_binding = _BINDING.search(sentence) or (binding and not sentence.startswith("#"))
        if is_binding and not any(_restates(other, sentence) for other in left):
            yield f"It drops or changes a decision or commitment: {sentence}"
    for sentence in terms.sentences(new):
        alike = [other for other in terms.sentences(old) if terms.stems(other) == terms.stems(sentence)]
        if alike and all(terms.is_negated(other) != terms.is_negated(sentence) for other in alike):
            yield f"It drops or adds a negation: {sentence}"


def _tasks(old: str, new: str, whole: str) -> Iterator[str]:
    left = [(line, _task(line)) for line in whole.split("\n")]
    for line in old.split("\n"):
        if (task := _task(line)) and not any(its == task and _restates(other, line) for other, its in left):
            yield f"It drops a task, or changes its status or fields: {line.strip()}"
    if sum(map(bool, map(_task, new.split("\n")))) > sum(map(bool, map(_task, old.split("\n")))):
        yield "It adds a task."


def _task(line: str) -> tuple[str, str] | None:
    """Its status, and its fields to the end of the line."""
    start, field = ITEM_START.match(line), TASK_FIELD.search(line)
    if not (start and start.lastgroup):
        return None
    return start[start.lastgroup], line[field.start() :].strip() if field else ""


def _restates(new: str, old: str) -> bool:
    wanted = terms.stems(_BINDING.sub("", old))
    return (
        len(wanted & terms.stems(new)) >= _KEPT_SHARE * len(wanted)
        and terms.numbers(old) <= terms.numbers(new)
        and terms.stems(" ".join(terms.names(old))) - terms.stems(" ".join(_BINDING.findall(old))) <= terms.stems(new)
        and terms.is_negated(old) == terms.is_negated(new)
        and bool(_BINDING.search(old)) <= bool(_BINDING.search(new))
        and {word.lower() for word in _HEDGE.findall(old)} == {word.lower() for word in _HEDGE.findall(new)}
    )
