"""`dead-link` and `ambiguous-link`."""

import posixpath
import re
from collections.abc import Iterator
from urllib.parse import unquote

from msgspec.structs import replace

from garner.errors import GarnerError
from garner.index import files
from garner.knowledge.conventions.source import heading_text, without_org_code
from garner.markdown.dates import read_date
from garner.markdown.fingerprint import block_key
from garner.markdown.links import note_name
from garner.markdown.model import Block, Kind, Link
from garner.review.baseline import name_tag
from garner.rules.folders import parent
from garner.upkeep.findings import Finding
from garner.upkeep.lint.examined import Examined, Raised, Surroundings, short

DEAD, AMBIGUOUS = "dead-link", "ambiguous-link"
_INSIDE = "#"
# A link in any other property is a label, as in `genre: [[Jazz]]`, and commonly has no note.
_POINTING_PROPERTIES = ("source", "sources", "related", "up", "parent", "supersedes", "see also", "links")
_PLACEHOLDER = re.compile(r"\{\{|<%|\$\{|^~|^\.\.\.$|^[\d\s,.-]*,[\d\s,.-]*$")
_PERIOD = re.compile(r"\d{4}(?:-(?:W\d\d?|Q\d|\d\d))?")
_EXTENSION = re.compile(r"\.(?:[a-z][a-z\d]{1,5}|[A-Z]{3,4})$")
_NOT_IN_ANCHOR = re.compile(r"[\W_]+")


def name_key(path: str) -> str:
    return "[" + note_name(path).casefold()


def names(note: Examined) -> set[str]:
    return {name_key(name) for name in (note.path, note.source.title, *note.properties.get("aliases", ()))}


def offers(note: Examined) -> dict[str, bytes]:
    keys = names(note)
    return dict.fromkeys(keys, b"") | {_INSIDE + key: note.file.hash.encode() for key in keys}


def wants(note: Examined) -> Iterator[str]:
    for block in note.blocks:
        for link in block.links:
            yield name_key(link.target)
            if link.anchor and link.target:
                yield _INSIDE + name_key(link.target)


def check(note: Examined) -> Iterator[Raised]:
    for block in note.blocks:
        for link in _meant(block):
            if found := _fault(note, block, link):
                yield Raised(found)


def _meant(block: Block) -> Iterator[Link]:
    """Its links, less those that only illustrate one."""
    lines = without_org_code(block.text).split("\n") if block.links and "#+" in block.text else None
    for link in block.links:
        if (not lines or lines[link.line - block.first].strip()) and not _PLACEHOLDER.search(link.target):
            yield link


def _fault(note: Examined, block: Block, link: Link) -> Finding | None:
    vault = note.vault
    if vault.is_logseq and link.wiki:
        return None
    if not (targets := vault.resolver.candidates(link, note.path)):
        return _dead(note, block, link)
    if len(targets) > 1 and link.wiki and not _is_spelled_out(link, targets, note.path):
        message = f"[[{short(link.target)}]] could be {' or '.join(targets[:3])}. It opens the first."
        return replace(note.finding(AMBIGUOUS, block, link.line, message, link.target), fix=targets[0])
    return _dead_anchor(note, block, link, targets[0]) if link.anchor else None


def _is_spelled_out(link: Link, targets: list[str], source: str) -> bool:
    """A whole path leaves no doubt, and nor does the only such file beside the note."""
    is_whole = "/" in link.target and targets[0].casefold().startswith(link.target.casefold())
    return is_whole or parent(targets[0]) == parent(source) != ""


def _dead(note: Examined, block: Block, link: Link) -> Finding | None:
    # An old link whose target has gone since is new rot. One with a wrong path to a file still there always was dead.
    was_there = name_tag(link.target) in note.vault.adopted_names
    has_gone = was_there and not note.vault.resolver.resolve(Link(note_name(link.target), 0), "")
    if not has_gone and _needs_no_file(note, block, link):
        return None
    found = note.finding(DEAD, block, link.line, f"The link to {short(link.target)} leads nowhere.", link.target)
    return replace(found, baseline=False) if has_gone else found


def _needs_no_file(note: Examined, block: Block, link: Link) -> bool:
    if link.wiki:
        name = note_name(link.target)
        is_label = (
            block.kind is Kind.PROPERTY and block.name not in _POINTING_PROPERTIES and not _EXTENSION.search(name)
        )
        return is_label or bool(_PERIOD.fullmatch(name)) or (len(name) <= 20 and read_date(name) is not None)
    # These lead out of the vault, to a web site's page, or to a folder.
    path = posixpath.normpath(posixpath.join(parent(note.path), link.target))
    if path.startswith(("../", *note.vault.unentered)) or (path[0] == "/" and not _EXTENSION.search(path)):
        return True
    try:
        return path in (".", "..") or "?" in path or note.vault.space.store.has_folder(path.lstrip("/"))
    except GarnerError, OSError, ValueError:
        return False


def _dead_anchor(note: Examined, block: Block, link: Link, target: str) -> Finding | None:
    vault = note.vault
    file = note.file if target == note.path else files.load(vault.space.db, target)
    if not file or (target != note.path and vault.is_logseq):
        return None
    anchor = link.anchor.rpartition("#")[2]
    if anchor.startswith("^"):
        what, mark = "block", rf"(?<!\S){re.escape(anchor)}\s*$"
    else:
        what, mark = "heading", rf"""(?:\b(?:id|name)=["']?|\{{#){re.escape(anchor)}["'\s>}}]"""
        headings = {_folded(heading_text(one)) for one in file.note.blocks if one.kind is Kind.HEADING}
        if {_folded(anchor), _folded(re.sub(r"-\d+$", "", anchor))} & {*headings, "", "top"}:
            return None
    if _holds(vault, target, mark):
        return None
    found = note.finding(
        DEAD, block, link.line, f"{target} has no {what} {short(anchor)}.", f"{link.target}#{link.anchor}"
    )
    has_gone = found.baseline and block_key(Kind.HEADING, anchor, False) in vault.ages.baseline(target)
    return replace(found, baseline=False) if has_gone else found


def _holds(vault: Surroundings, path: str, mark: str) -> bool:
    """Block ids aren't in the index."""
    try:
        text = vault.space.store.read(path).decode(errors="replace")
    except GarnerError:
        return True
    return re.search(mark, text, re.MULTILINE | re.IGNORECASE) is not None


def _folded(heading: str) -> str:
    """Alike for Obsidian's anchors and GitHub's."""
    return _NOT_IN_ANCHOR.sub("", unquote(heading)).casefold()
