"""Where things are, in this app and in Obsidian."""

from pathlib import Path
from urllib.parse import quote, urlencode

from garner.recall.results import Hit
from garner.rules.constitution import EVIDENCE_FOLDER, VAULT


def url(address: str, /, **query: object) -> str:
    """Names go in the query, where slashes and dots mean nothing. Empty values are left out."""
    given = urlencode({name: value for name, value in query.items() if value}, doseq=True, quote_via=quote)
    return f"{address}?{given}" if given else address


def source_url(hit: Hit) -> str:
    first, last = hit.lines
    within = hit.space if hit.space != VAULT else ""
    return url("/source", path=hit.path, first=first, last=last, hash=hit.hash[:8], within=within) + "#quoted"


def obsidian_url(root: Path | None, path: str) -> str | None:
    """By the whole path, so that it works whatever Obsidian calls the vault, and in a folder inside one."""
    return url("obsidian://open", path=root / path) if root and not is_import(path) else None


def is_import(path: str) -> bool:
    return path.startswith(EVIDENCE_FOLDER)
