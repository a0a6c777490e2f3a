"""Which embedding model this machine uses, and loading it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from hashlib import blake2b
from pathlib import Path
from typing import TYPE_CHECKING

from garner.errors import ModelError
from garner.home import home
from garner.index import model_files
from garner.index.model_files import ModelFiles

if TYPE_CHECKING:
    from garner.index.encoder import Encoder

DEFAULT_MODEL = "Xenova/all-MiniLM-L6-v2"

_RECIPE = 1  # raise it when the same passage would get another vector
_SAMPLE_BYTES = 1 << 16
_is_forbidden = False


def current_model() -> str:
    """A name on the Hugging Face hub, or the absolute path of a folder."""
    try:
        return os.fsdecode(_setting().read_bytes()).strip() or DEFAULT_MODEL
    except FileNotFoundError:
        return DEFAULT_MODEL


def choose_model(name_or_folder: str) -> None:
    """Use another model on this machine. Unless it loads, nothing changes."""
    folder = Path(name_or_folder).expanduser()
    name = str(folder.resolve()) if folder.is_dir() else name_or_folder
    load(model_files.fetch(name))
    home().mkdir(parents=True, exist_ok=True)
    draft = _setting().with_suffix(f".{os.getpid()}")
    draft.write_bytes(os.fsencode(name) + b"\n")
    draft.replace(_setting())


@contextmanager
def forbidden(keyword: bool) -> Iterator[None]:
    """With `keyword`, no thread loads a model meanwhile, so even what gaps and feedback ask again goes by words."""
    global _is_forbidden
    before, _is_forbidden = _is_forbidden, _is_forbidden or keyword
    try:
        yield
    finally:
        _is_forbidden = before


def load(files: ModelFiles) -> Encoder:
    if _is_forbidden:
        raise ModelError("Garner was started with --keyword.")
    return _load(files, fingerprint(files))


def fingerprint(files: ModelFiles) -> str:
    """Tells models apart by their weights and settings, wherever they are kept."""
    try:
        status = files.weights.stat()
        return _fingerprint(files, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise _unusable(files, error) from error


@lru_cache(maxsize=4)
def _fingerprint(files: ModelFiles, size: int, _modified: int) -> str:
    digest = blake2b(f"{_RECIPE} {size}".encode(), digest_size=8)
    for name in model_files.POOLING, model_files.PROMPTS:
        if (files.folder / name).is_file():
            digest.update((files.folder / name).read_bytes())
    with files.weights.open("rb") as file:
        for quarter in range(4):
            file.seek(size * quarter // 4)
            digest.update(file.read(_SAMPLE_BYTES))
    return digest.hexdigest()


@lru_cache(maxsize=1)
def _load(files: ModelFiles, _version: str) -> Encoder:
    try:
        from garner.index.encoder import Encoder

        return Encoder(files)
    except Exception as error:  # onnxruntime's errors share no other base
        raise _unusable(files, error) from error


def _unusable(files: ModelFiles, error: Exception) -> ModelError:
    return ModelError(
        f"The embedding model in {files.folder} can't be loaded ({error}). Download it again, or choose another model."
    )


def _setting() -> Path:
    return home() / "embedding-model"
