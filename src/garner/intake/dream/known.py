"""Whether the vetted notes already say something."""

import re
from collections.abc import Iterator

from garner.index import analysis, documents, words
from garner.index.database import as_json, column
from garner.index.prose import plain
from garner.index.statements import statements
from garner.knowledge.library import Library

_NOMINEES = 8
_RETOLD = 0.8  # of an agent's words: it rewords what it was told, where a person's one new word may be the news
_NEGATIONS = frozenset({"not", "no", "never", "t"})
_CITATION = re.compile(r"\.md:\d|_garner/evidence/|\b(?:Garner|your (?:vetted )?notes) (?:says?|shows?)\b")


def is_known(library: Library, text: str, source: str, by_agent: bool) -> bool:
    """Said by a source other than its own."""
    if by_agent and _CITATION.search(text):
        return True
    language = library.space.policy.language
    terms = _terms(text, language)
    decisive = {term for term in terms if term in _NEGATIONS or any(map(str.isdigit, term))}
    if by_agent:
        decisive.update(*(_terms(name, language) for name in re.findall(r"(?<=[\w,] )[A-Z]\w+", text)))
    for passage in _nominees(library, terms, source) if terms else ():
        for statement in statements(passage):
            said = _terms(" ".join(statement.sentences), language)
            if decisive <= said and len(terms & said) >= len(terms) * (_RETOLD if by_agent else 1):
                return True
    return False


def _terms(text: str, language: str) -> set[str]:
    found = re.findall(r"\w+", plain(text).casefold())
    kept = (word for word in found if word in _NEGATIONS or not analysis.is_stop_word(word, language))
    return set(analysis.terms(" ".join(kept), language))


def _nominees(library: Library, terms: set[str], source: str) -> Iterator[str]:
    space = library.space
    own = column(space.db, "SELECT id FROM documents WHERE path = ?", source)
    query = f"""SELECT text FROM json_each(?) j CROSS JOIN passages p ON p.id = j.value
        CROSS JOIN documents d ON d.id = p.id >> {documents.PASSAGE_BITS} WHERE tier = ?"""
    for tier in library.tiers:
        if reader := words.reader(space, tier):
            ids = reader.best({(term,): 1 for term in terms}, _NOMINEES, None, own)
            yield from column(space.db, query, as_json(ids), tier)
