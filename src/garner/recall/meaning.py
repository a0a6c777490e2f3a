"""A question's nearness in meaning to the corpus. Never downloads, and loads nothing heavy until asked."""

from garner.errors import ModelError
from garner.index import embedding, model_files, vectors
from garner.recall.corpus import Corpus
from garner.recall.question import Question

_FOCUS = 0.4  # the part that the telling words play in the question's vector
_COMMON = 0.25  # a word in this share of the passages tells nothing
_FEW = 10


class Meaning:
    """Raises ModelError, saying what to do, unless the model and nearly all vectors are there."""

    def __init__(self, corpus: Corpus, question: Question) -> None:
        name = embedding.current_model()
        if (files := model_files.find(name)) is None:
            raise ModelError(f"The embedding model {name} is not on this machine. `garner sync` fetches it.")
        tables = {source: vectors.table(source.space, source.tier, files) for source in corpus.sources}
        encoder = embedding.load(files)
        text = _mended(question.text, question)
        if (focus := _mended(_telling_words(question, corpus), question)) in ("", text):
            vector = encoder.query(text)
        else:
            vector, focused = encoder.two_queries(text, focus)
            vector += _FOCUS * (focused - vector)
        self.of = {source: table.similarities(vector) for source, table in tables.items()}


def _mended(text: str, question: Question) -> str:
    """A model breaks a misspelt word into pieces that mean something else."""
    for term in question.terms:
        if term.guessed:
            text = text.replace(term.word, term.guessed)
    return text


def _telling_words(question: Question, corpus: Corpus) -> str:
    """A model dwells on a question's phrasing, and on names that may be all over the vault."""
    most = max(_COMMON * corpus.size, _FEW)
    telling = (term for term in question.terms if term.word and term.is_content)
    return " ".join(term.word for term in telling if corpus.count(term.phrase) < most)
