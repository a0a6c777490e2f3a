"""Points as sentences."""

from collections.abc import Sequence

from garner.knowledge.findings import MEMBER_OF
from garner.knowledge.patterns import weekday
from garner.recall.compiled.points import Line, Point, Sentence, Tense

_PREPOSITIONS = (" at", " by", " for", " from", " in", " of", " on", " to", " with")


def line(text: str, points: Sequence[Point]) -> Line:
    warning = " This is contested: a card about it is waiting." if any(point.contested for point in points) else ""
    evidence = [hit for point in points for hit in point.evidence]
    return Line(_closed(text) + warning, evidence, [point.origin for point in points])


def stated(point: Point) -> Line:
    if point.tense is Tense.USUAL:
        lane = f" on {point.weekday}s" if point.weekday else ""
        return line(f"{point.subject}{lane}, {point.spelled}: usually {point.value}, {point.count}", [point])
    return line(clause(point) + _validity(point), [point])


def clause(point: Point) -> str:
    """Predicates are anyone's words, so only those that end in a preposition are made into prose."""
    if not point.spelled.endswith(_PREPOSITIONS):
        return f"{point.subject}, {point.spelled}: {point.value}"
    verb = "" if point.spelled.split()[0].endswith("s") else "was " if point.tense is Tense.ENDED else "is "
    verb += "a " * (point.spelled == MEMBER_OF)
    return f"{point.subject} {verb}{point.spelled} {point.value}"


def quoted(sentence: Sentence, topic: str) -> Line:
    """Says whose note it is from, since the sentence may call its subject "she"."""
    source = sentence.page or sentence.evidence.title
    labels = [sentence.day, source if source not in (topic, sentence.day) and source not in sentence.text else None]
    label = ", ".join(filter(None, labels))
    return Line(_closed(f"{label}: {sentence.text}" if label else sentence.text), [sentence.evidence])


def labelled(label: str, said: Line) -> Line:
    return Line(f"{label}: {said.text}", said.evidence, said.origins)


def day_name(day: str) -> str:
    return f"{weekday(day)} {day}"


def _validity(point: Point) -> str:
    start = "since" if point.tense is Tense.HOLDS and not point.until else "from"
    parts = [point.since and f"{start} {point.since}", point.until and f"until {point.until}"]
    told = " ".join(filter(None, parts)) or ("no longer" if point.tense is Tense.ENDED else "")
    return f" ({told})" if told else ""


def _closed(text: str) -> str:
    return text if text.rstrip("\"'”’").endswith((".", "!", "?", "。")) else text + "."
