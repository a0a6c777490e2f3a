"""Answers that the owner gave to gaps. Each is trusted evidence, found by the gist of its question."""

from collections.abc import Sequence

from garner.index import documents, evidence
from garner.index.space import Space
from garner.rules.constitution import Actor
from garner.rules.receipt import Hit

_SERIES = "answer "


def series_of(question: str, language: str) -> str:
    from garner.recall.gist import gist_id

    return _SERIES + gist_id(question, language)


def given_answer(spaces: Sequence[Space], actor: Actor, question: str) -> Hit | None:
    """Only what has a document in the actor's tiers is cited, so the gate decides here too."""
    for space in spaces:
        query = "SELECT series, ref FROM evidence WHERE series BETWEEN ?1 AND ?1 || 'g' ORDER BY version DESC"
        answers = space.db.execute(query, (_SERIES,)).fetchall()
        wanted = answers and series_of(question, space.policy.language)
        for ref in (ref for series, ref in answers if series == wanted):
            for document in documents.by_path(space.db, evidence.path_of(ref), actor.citable_in(space.name)).values():
                if kept := evidence.load(space.db, ref):
                    return document.cite(space.name, kept.item.text, (1, 1))
    return None
