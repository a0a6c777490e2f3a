"""Approved skills that want another look, and files that can't be offered for approval."""

from collections.abc import Callable, Iterator
from datetime import date, timedelta
from functools import cache

from garner.index import files, log, lookup
from garner.index.space import Space
from garner.learning.skills import cases, folder, records, usage
from garner.markdown.links import Resolver
from garner.markdown.parse import parse as parse_note
from garner.rules.constitution import Tier
from garner.store.paths import is_note
from garner.upkeep.findings import Finding, finding_id

OLD_DAYS = 180
UNUSED_DAYS = 60


def stale(space: Space, day: date) -> list[Finding]:
    """Call once the space is refreshed."""
    texts, found = records.approved_texts(space.db), list(_of_files(space))
    if not texts:
        return found
    looks = [(one.name, record.at) for record, one in log.decoded(space.db, records.Revision)]
    looks += [(one.name, record.at) for record, one in log.decoded(space.db, records.Confirmation)]
    notes = cache(lambda: lookup.resolver(files.note_paths(space.db)))  # dear, and most skills have no dead link
    for name, text in texts.items():
        reviewed = max((at or "")[:10] for skill, at in looks if skill == name)
        found += _of_age(space, name, reviewed, day)
        found += _of_links(space, name, text, notes)
        for check in cases.failing(name, texts, space.policy.language):
            found.append(_finding("failing-case", name, f"An eval case fails: {check}.", check))
        if space.policy.off_limits_in(text):
            found.append(_finding("off-limits", name, "It is on a topic that the policy rules out, so isn't served."))
    return found


def _of_age(space: Space, name: str, reviewed: str, day: date) -> Iterator[Finding]:
    advice = f"Edit or delete it, or run `garner skills keep {name}`."
    if reviewed < str(day - timedelta(OLD_DAYS)):
        yield _finding("old", name, f"Nobody has reviewed it since {reviewed}. {advice}")
    used = max(reviewed, usage.last_loaded(space, name) or "")
    if usage.is_measured(space) and used < str(day - timedelta(UNUSED_DAYS)):
        yield _finding("unused", name, f"No agent has loaded it on this machine since {used}. {advice}")


def _of_links(space: Space, name: str, text: str, notes: Callable[[], Resolver]) -> Iterator[Finding]:
    for link in (link for block in parse_note(text).blocks for link in block.links):
        to_a_note = link.target and ((link.wiki and not link.embed) or is_note(link.target))
        if to_a_note and not lookup.resolver_within(space, (Tier.SHARED,)).resolve(link, ""):
            fault = "agents can't read" if notes().resolve(link, "") else "is no note in the vault"
            yield _finding("dead-link", name, f"It points at {link.target}, which {fault}.", link.target, link.line)


def _of_files(space: Space) -> Iterator[Finding]:
    for name in folder.names(space):
        if problem := folder.read(space, name).problem:
            yield _finding("unreadable", name, problem)
        elif is_note(name):
            yield _finding("unreadable", name, f"A skill is a folder that holds {folder.FILE}. Move {name} into one.")
        elif others := [one for one in folder.listed(space, f"{folder.FOLDER}/{name}") if one != folder.FILE]:
            yield _finding("other-files", name, f"Only {folder.FILE} is served or installed, not {', '.join(others)}.")


def _finding(fault: str, name: str, message: str, value: str = "", line: int = 1) -> Finding:
    rule, path = f"skill-{fault}", folder.path_of(name)
    return Finding(finding_id(rule, path, value), rule, path, line, message, value)
