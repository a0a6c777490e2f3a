"""Which adapters there are, whose a file is, and where each host keeps its logs."""

from contextlib import suppress
from functools import cache
from importlib import import_module
from importlib.metadata import entry_points
from pathlib import Path
from typing import cast

from garner.intake.transcripts import files
from garner.intake.transcripts.events import Adapter

ENTRY_POINTS = "garner.transcripts"
_BUILT_IN = ("claude_code", "codex", "openclaw", "hermes", "claude_export", "chatgpt")


@cache
def installed() -> tuple[list[Adapter], dict[str, Exception]]:
    """The adapters, those of third parties first, and what kept any from loading."""
    adapters, broken = [], {}
    for point in entry_points(group=ENTRY_POINTS):
        try:
            adapter = point.load()
            adapter.HOST, adapter.logs, adapter.claims, adapter.read  # noqa: B018 (raises if one is missing)
            adapters.append(adapter)
        except Exception as error:
            broken[point.name] = error
    adapters += [cast("Adapter", import_module(f"{__package__}.adapters.{name}")) for name in _BUILT_IN]
    return adapters, broken


def third_party_hosts() -> list[str]:
    """`connect` doesn't know them, so installing the adapter is what connects one."""
    return [adapter.HOST for adapter in installed()[0][: -len(_BUILT_IN)]]


def adapter_of(host: str) -> Adapter | None:
    return next((adapter for adapter in installed()[0] if host == adapter.HOST), None)


def adapter_for(path: Path) -> Adapter | None:
    sample = files.sample(path)
    return next((adapter for adapter in installed()[0] if adapter.claims(sample)), None)


def is_transcript(path: Path) -> bool:
    """A damaged or empty file is judged by its name, so that reading it can say what is wrong."""
    with suppress(Exception):
        if path.stat().st_size:
            return adapter_for(path) is not None
    return path.suffix.lower() in (".jsonl", ".json", ".zst", ".zip")


def find(host: str) -> list[Path]:
    """A host's logs on this machine. Some hosts keep none that Garner can read."""
    adapter = adapter_of(host)
    return sorted(adapter.logs()) if adapter else []
