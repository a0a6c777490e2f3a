"""Setting a vault up: its first policy, and a survey of its folders."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import GarnerError
from garner.intake.rulebook import COMPANIONS
from garner.recall import language
from garner.rules.constitution import GARNER_FOLDER, POLICY_PATH, Action, Actor
from garner.rules.folders import loose_name, parent
from garner.rules.policy import Policy
from garner.rules.policy_file import render_policy
from garner.store import obsidian
from garner.store.change import Change
from garner.store.paths import TOP_LEVEL_NOTES
from garner.store.policy import read_policy
from garner.store.protocol import FileInfo, FileWrite, Store

Suggestion = Literal["adopt", "capture", "private", "review", "ignored"]

# Where Obsidian and its usual plugins name the folders of daily notes and templates.
_FOLDER_SETTINGS = (
    (obsidian.DAILY_NOTES, "folder"),
    (".obsidian/templates.json", "folder"),
    (".obsidian/plugins/templater-obsidian/data.json", "templates_folder"),
)
_NOTES_SAMPLED, _BYTES_SAMPLED = 24, 3000
_LIKELY_STALE_OR_FOREIGN = re.compile("archiv|readwise|import|highlight|trash|^old|backup|^tests?$|attachment")


class FolderSummary(Struct, frozen=True):
    path: str  # as `adopt` takes it
    notes: int
    suggestion: Suggestion


class Survey(Struct, frozen=True):
    folders: list[FolderSummary]
    capture_folders: list[str]  # those that exist, at any depth
    private_folders: list[str]
    ignore: Sequence[str]


def set_up(store: Store, actor: Actor) -> Sequence[FileInfo]:
    """Write what a vault lacks, and return the files that it had.

    An existing policy is never touched, nor given a journal that it has lost.
    """
    change = Change(actor, Action.INIT)
    state = store.changes(None)
    paths = [info.path for info in state.files]
    if lacking := [FileWrite(path, text.encode(), None) for path, text in COMPANIONS.items() if path not in paths]:
        store.commit(None, lacking, (), ())
    if POLICY_PATH in paths:
        return state.files
    # The event goes first: a policy without it would mean a lost journal, and close the vault.
    if not any(event.action is Action.INIT for segment in state.segments for event in segment.events):
        store.commit(None, (), (), [change.event()])
    policy = replace(_first_policy(store, paths), language=language.guess(_sample(store, state.files)))
    store.commit(None, [FileWrite(POLICY_PATH, render_policy(policy), None)], (), ())
    return state.files


def _first_policy(store: Store, paths: Sequence[str]) -> Policy:
    default = Policy()
    top = sorted({path.partition("/")[0] for path in paths if "/" in path})
    configured = [str(obsidian.setting(store, file, name) or "").strip("/") for file, name in _FOLDER_SETTINGS]
    more = [f"/{folder}" for folder in dict.fromkeys(configured) if folder and not default.capture_folder(folder)]
    excluded = obsidian.setting(store, obsidian.APP, "userIgnoreFilters")
    return Policy(
        inbox=next((folder for folder in top if loose_name(folder) == "inbox"), default.inbox),
        capture_folders=(*default.capture_folders, *more),
        ignore=tuple(_ignore_pattern(path) for path in excluded if _is_path(path))
        if isinstance(excluded, list)
        else (),
    )


def _sample(store: Store, files: Sequence[FileInfo]) -> str:
    """The openings of notes from all over the vault."""
    notes = sorted(info.path for info in files if not (info.skipped or info.path.startswith(GARNER_FOLDER + "/")))
    openings = []
    for path in notes[:: len(notes) // _NOTES_SAMPLED + 1]:
        with suppress(GarnerError):  # `sync` reports it
            openings.append(store.read(path)[:_BYTES_SAMPLED].decode(errors="ignore"))
    return "\n".join(openings)


def _is_path(exclusion: object) -> bool:
    """Obsidian's exclusions are paths, or regular expressions between slashes."""
    return isinstance(exclusion, str) and bool(exclusion) and not exclusion.startswith("/")


def _ignore_pattern(path: str) -> str:
    return "/" + re.sub(r"([*?\[\]\\])", r"\\\1", path)


def survey(store: Store, files: Sequence[FileInfo]) -> Survey:
    policy = read_policy(store)
    notes = [info.path for info in files if not info.skipped]
    notes = [path for path in notes if not path.startswith(GARNER_FOLDER + "/")]
    folders = set(map(parent, notes))
    counts = Counter(path.partition("/")[0] for path in notes if "/" in path)
    summaries = [FolderSummary(top, counts[top], _suggest(top, policy)) for top in sorted(counts, key=str.lower)]
    if at_root := sum("/" not in path for path in notes):
        summaries.insert(0, FolderSummary(TOP_LEVEL_NOTES, at_root, "adopt"))
    return Survey(
        summaries,
        sorted(set(filter(None, map(policy.capture_folder, folders)))),
        sorted(set(filter(None, map(policy.private_folder, folders)))),
        policy.ignore,
    )


def _suggest(folder: str, policy: Policy) -> Suggestion:
    if policy.ignores(folder + "/"):
        return "ignored"
    if policy.capture_folder(folder):
        return "capture"
    if policy.private_folder(folder):
        return "private"
    return "review" if _LIKELY_STALE_OR_FOREIGN.search(loose_name(folder)) else "adopt"
