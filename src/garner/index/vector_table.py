"""One tier's vectors in memory, and their similarity to a question."""

from collections.abc import Collection
from typing import TYPE_CHECKING

import numpy as np

from garner.index import vectors
from garner.index.documents import PASSAGE_BITS

if TYPE_CHECKING:
    from garner.index.encoder import Encoder, Vector

_BLANDNESS = 0.3


class VectorTable:
    """Has a vector for every passage of the tier: with some missing, the rest would rank too high."""

    def __init__(self, rows: list[tuple[int, bytes]], encoder: Encoder) -> None:
        self.encoder = encoder
        self.passages = np.array([passage for passage, _ in rows], dtype=np.int64)
        self.documents, self.starts = np.unique(self.passages >> PASSAGE_BITS, return_index=True)
        self.ends = np.append(self.starts[1:], len(rows))
        packed = np.frombuffer(b"".join([vector for _, vector in rows]), dtype=vectors.STORED_AS)
        self.matrix = packed.astype(np.float32).reshape(len(rows), encoder.dimensions)
        # A bland passage is near every question, as it is near the average of all passages.
        typicality = encoder.similarity(self.matrix, self.matrix.mean(axis=0)) if rows else np.zeros(1)
        self.handicap = (_BLANDNESS * (typicality - typicality.mean())).astype(np.float32)

    def similarities(self, question: Vector) -> Similarities:
        return Similarities(self, question)


class Similarities:
    """How near each passage of a table is to one question: 0 if unrelated, 1 if the same."""

    def __init__(self, table: VectorTable, question: Vector) -> None:
        self._table = table
        self._values = table.encoder.similarity(table.matrix, question) - table.handicap

    def best(self, passages: int, documents: int, within: Collection[int] | None) -> list[int]:
        """The nearest passages, and the nearest passage of each of the nearest documents."""
        table, values = self._table, self._values
        if within is not None:
            allowed = np.isin(table.documents, list(within))
            values = np.where(np.repeat(allowed, table.ends - table.starts), values, -np.inf)
        rows = _highest(values, passages)
        for document in _highest(np.maximum.reduceat(values, table.starts), documents):
            start, end = table.starts[document], table.ends[document]
            rows.append(int(start + values[start:end].argmax()))
        return [int(passage) for passage in table.passages[rows]]

    def of_document(self, document: int) -> list[float]:
        """By the passages' positions. Empty if the document is newer than the table."""
        table = self._table
        row = table.documents.searchsorted(document)
        if row == len(table.documents) or table.documents[row] != document:
            return []
        values: list[float] = self._values[table.starts[row] : table.ends[row]].tolist()
        return values


def _highest(values: Vector, count: int) -> list[int]:
    rows = np.argpartition(-values, count)[:count] if count < len(values) else np.arange(len(values))
    return list(rows[np.isfinite(values[rows])])
