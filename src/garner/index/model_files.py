"""Finding an embedding model's files: in a folder, in the Hugging Face cache, or on the hub."""

import os
from pathlib import Path

from msgspec import Struct

from garner.errors import ModelError

TOKENIZER = "tokenizer.json"
POOLING = "1_Pooling/config.json"
PROMPTS = "config_sentence_transformers.json"

# The usual names of the weights, the fastest on any processor first.
_WEIGHTS = (
    "onnx/model_quantized.onnx", "model_quantized.onnx", "onnx/model_int8.onnx", "model_int8.onnx",
    "onnx/model.onnx", "model.onnx", "model_optimized.onnx",
)  # fmt: skip
_HUB_TIMEOUT_SECONDS = 10


class ModelFiles(Struct, frozen=True):
    folder: Path
    weights: Path
    tokenizer: Path


def find(name: str) -> ModelFiles | None:
    """The model's files, if they are on this machine. Never uses the network."""
    folder = Path(name) if Path(name).is_absolute() else _snapshot(name)
    if folder is None:
        return None
    weights = _first_file(folder, _WEIGHTS)
    tokenizer = _first_file(folder, (TOKENIZER, f"onnx/{TOKENIZER}"))
    return ModelFiles(folder, weights, tokenizer) if weights and tokenizer else None


def fetch(name: str) -> ModelFiles:
    """The model's files, downloaded if they aren't on this machine."""
    if (files := find(name)) is None and not Path(name).is_absolute():
        _download(name)
        files = find(name)
    if files is None:
        raise ModelError(f"{name} is not an ONNX embedding model: it needs model.onnx and {TOKENIZER}.")
    return files


def _first_file(folder: Path, names: tuple[str, ...]) -> Path | None:
    return next((folder / name for name in names if (folder / name).is_file()), None)


def _snapshot(name: str) -> Path | None:
    # The cache's layout is documented, and importing huggingface_hub takes longer than a search.
    repository = _hub_cache() / f"models--{name.replace('/', '--')}"
    try:
        return repository / "snapshots" / (repository / "refs" / "main").read_text("ascii").strip()
    except OSError, ValueError:
        return None


def _hub_cache() -> Path:
    setting = os.environ.get
    hub_home = setting("HF_HOME") or os.path.join(setting("XDG_CACHE_HOME") or "~/.cache", "huggingface")
    cache = setting("HF_HUB_CACHE") or setting("HUGGINGFACE_HUB_CACHE") or os.path.join(hub_home, "hub")
    return Path(os.path.expandvars(cache)).expanduser()


def _download(name: str) -> None:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import huggingface_hub

    try:
        # Unlike a download, this doesn't retry, so a machine that is offline hears so at once.
        listing = huggingface_hub.model_info(name, timeout=_HUB_TIMEOUT_SECONDS).siblings or []
        for file in _wanted({entry.rfilename for entry in listing}):
            huggingface_hub.hf_hub_download(name, file, cache_dir=_hub_cache())
    except Exception as error:  # the hub's client lets through those of its HTTP library too
        reason = str(error).strip().partition("\n")[0] or type(error).__name__
        raise ModelError(
            f"The embedding model {name} can't be downloaded ({reason}). Check the name and the "
            "connection, or choose a model in a local folder. Search by words works without it."
        ) from error


def _wanted(offered: set[str]) -> list[str]:
    """The files to download. The weights come last, as their presence marks the model as complete."""
    weights = next((name for name in _WEIGHTS if name in offered), None)
    if weights is None:
        return []
    names = (POOLING, PROMPTS, TOKENIZER, f"onnx/{TOKENIZER}", f"{weights}_data", weights)
    return [name for name in names if name in offered]
