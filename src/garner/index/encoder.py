"""Running an ONNX embedding model. Importing this module is slow, so only `embedding` does, late."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer, Truncation

from garner.index.model_files import POOLING, PROMPTS, ModelFiles

os.environ["ORT_DISABLE_TELEMETRY"] = "1"  # read at import
import onnxruntime

Vector = NDArray[np.float32]

_MAX_TOKENS = 256
_FATAL_ONLY = 4


class Encoder:
    """Turns one text into a unit vector. Threads may share it."""

    def __init__(self, files: ModelFiles) -> None:
        tokenizer = Tokenizer.from_file(files.tokenizer)
        tokenizer.padding = None
        tokenizer.truncation = Truncation(max_length=_MAX_TOKENS)
        self._tokenizer = tokenizer.compile()
        self._session = _session(files.weights)
        self._second_core = ThreadPoolExecutor(1, "garner_query")
        self._inputs = [entry.name for entry in self._session.get_inputs()]
        outputs = [entry.name for entry in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._pooling = _settings(files.folder / POOLING)
        self._prompts = _settings(files.folder / PROMPTS).get("prompts") or {}
        question, unrelated = self.query("Who won the match?"), self.passage("Rinse the lentils twice.")
        self.dimensions = len(question)
        # Some models put all texts close together, so thresholds need a common zero.
        self._unrelated = min(max(float(question @ unrelated), 0), 0.9)

    def similarity(self, passages: Vector, question: Vector) -> Vector:
        """For each row, about 0 if it is unrelated to the question and 1 if it is the same."""
        # einsum, because BLAS would wake threads that cost more than they save.
        cosines: Vector = np.einsum("ij,j->i", passages, question)
        return (cosines - self._unrelated) / (1 - self._unrelated)

    def query(self, text: str) -> Vector:
        return self._encode(self._prompts.get("query", "") + text)

    def two_queries(self, one: str, other: str) -> tuple[Vector, Vector]:
        """Side by side, as each run keeps to one core."""
        later = self._second_core.submit(self.query, other)
        return self.query(one), later.result()

    def passage(self, text: str) -> Vector:
        return self._encode((self._prompts.get("document") or self._prompts.get("passage", "")) + text)

    def _encode(self, text: str) -> Vector:
        # One text a call: padding costs time, and int8 results vary with the rest of their batch.
        ids = np.array([self._tokenizer.encode(text).ids], dtype=np.int64)
        known = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
            "position_ids": np.arange(ids.size, dtype=np.int64)[None],
        }
        output = self._session.run([self._output], {name: known[name] for name in self._inputs})[0][0]
        vector = output if output.ndim == 1 else self._pool(output)
        return np.asarray(vector / (np.linalg.norm(vector) or 1), dtype=np.float32)

    def _pool(self, tokens: Vector) -> Any:
        mode = self._pooling.get("pooling_mode")
        if mode == "cls" or self._pooling.get("pooling_mode_cls_token"):
            return tokens[0]
        if mode == "lasttoken" or self._pooling.get("pooling_mode_lasttoken"):
            return tokens[-1]
        return tokens.mean(axis=0)


def _session(weights: Path) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # one text for each core is faster than all cores on one text
    options.log_severity_level = _FATAL_ONLY  # errors are raised as well
    return onnxruntime.InferenceSession(str(weights), options, providers=["CPUExecutionProvider"])


def _settings(path: Path) -> dict[str, Any]:
    return msgspec.json.decode(path.read_bytes(), type=dict[str, Any]) if path.is_file() else {}
