"""The worlds that `compiled.py` asks about, each as notes and files to import. No label reaches either."""

import json
import shutil
import tomllib
from pathlib import Path

from bench.quality_sets import members

EXAMPLES = Path(__file__).resolve().parent.parent / "examples"


def household(data: Path, vault: Path, imports: Path) -> None:
    shutil.copytree(EXAMPLES / "household", vault)
    shutil.copytree(EXAMPLES / "imports", imports)


def dossiers(data: Path, vault: Path, imports: Path) -> None:
    """gbrain-evals' 240 dossiers as gbrain writes pages, and its one calendar. `_facts` is the gold, and stays out."""
    archive = data / "entities.tar.xz"
    for _, content in members(archive, "gbrain-evals/world-v1/", ".json"):
        if "slug" in (dossier := json.loads(content)):
            _write(vault / f"{dossier['slug']}.md", _page(dossier).encode())
    for name, content in members(archive, "gbrain-evals/amara-life-v1/", ".ics"):
        _write(imports / Path(name).name, content)


def team(data: Path, vault: Path, imports: Path) -> None:
    _unpack("compiled_team.toml", vault, imports)


def choir(data: Path, vault: Path, imports: Path) -> None:
    _unpack("compiled_choir.toml", vault, imports)


def _unpack(world: str, vault: Path, imports: Path) -> None:
    for name, text in tomllib.loads(Path(__file__).with_name(world).read_text("utf-8")).items():
        _write((vault if name.endswith(".md") else imports) / name, text.encode())


def _page(dossier: dict) -> str:
    timeline = dossier["timeline"] if isinstance(dossier["timeline"], str) else "\n".join(dossier["timeline"])
    properties = f"type: {dossier['type']}\ntitle: {json.dumps(dossier['title'], ensure_ascii=False)}"
    return f"---\n{properties}\n---\n{dossier['compiled_truth']}\n\n<!-- timeline -->\n\n## Timeline\n\n{timeline}\n"


def _write(path: Path, content: bytes) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content)


WORLDS = {"household": household, "dossiers": dossiers, "team": team, "choir": choir}
