"""A question's nearness in meaning to the corpus. Never downloads, and loads nothing heavy until asked."""

from garner.errors import ModelError
from garner.index import embedding, model_files
from garner.recall.corpus import Corpus


class Meaning:
    """Raises ModelError, saying what to do, unless the model and nearly all vectors are there."""

    def __init__(self, corpus: Corpus, question: str) -> None:
        name = embedding.current_model()
        if (files := model_files.find(name)) is None:
            raise ModelError(f"The embedding model {name} is not on this machine. `garner sync` fetches it.")
        from garner.index import vector_table

        tables = {source: vector_table.table(source.space, source.tier, files) for source in corpus.sources}
        vector = embedding.load(files).query(question)
        self.of = {source: vector_table.Similarities(table, vector) for source, table in tables.items()}
