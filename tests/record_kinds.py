"""Every kind of record that this release knows."""

import json
import pkgutil
from importlib import import_module

import msgspec

from garner.store.change import Body


def _bodies(base):
    return [kind for child in base.__subclasses__() for kind in (child, *_bodies(child))]


def record_kinds():
    for package in ("index", "review", "llm", "knowledge", "intake", "upkeep", "learning"):
        for module in pkgutil.walk_packages(import_module(f"garner.{package}").__path__, f"garner.{package}."):
            import_module(module.name)
    ours = (kind for kind in _bodies(Body) if kind.__module__.startswith("garner."))
    return {kind.kind: kind for kind in ours if "kind" in vars(kind)}


def require_read_whole(records):
    kinds = record_kinds()
    for kind, body in records:
        read = msgspec.json.decode(json.dumps(body), type=kinds[kind])
        assert body.items() <= msgspec.json.decode(msgspec.json.encode(read)).items()
