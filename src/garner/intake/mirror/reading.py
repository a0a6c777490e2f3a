"""A branch's files as evidence. Only what the gate would pass in a standing folder is kept, each line where it was."""

import re
from collections.abc import Callable, Iterable, Sequence
from pathlib import PurePosixPath

from msgspec import Struct, field

from garner.errors import InputError
from garner.index.evidence import Evidence, Form
from garner.index.gate import judge, keeps_out_of_mirror, keywords, property_values
from garner.index.marks import Mark, NoteMarks, Standing
from garner.index.mirrors import Mirror
from garner.index.prose import plain
from garner.intake.formats.common import MAX_ITEM_CHARACTERS, MB, Problem, fingerprint, one_line
from garner.intake.mirror.git import FetchError
from garner.intake.mirror.repository import Commit, Repository
from garner.markdown.lines import clean
from garner.markdown.model import Block, Kind
from garner.markdown.parse import parse
from garner.progress import StageProgress
from garner.rules.constitution import GARNER_FOLDER
from garner.rules.folders import within
from garner.rules.policy import Policy
from garner.rules.secrets import REDACTED, redact
from garner.store.change import content_hash
from garner.store.paths import NOTE_SUFFIXES

MAX_FILES = 20_000
MAX_MB = 100


_SUFFIXES = (*NOTE_SUFFIXES, ".mdx")
_NOT_ITS_OWN = ("node_modules", GARNER_FOLDER)
_STANDING = NoteMarks(standing=Mark("", None, None, Standing("")))
_KEY_START = re.compile(r"(?=-----BEGIN )")
_LFS_POINTER = b"version https://git-lfs."
_LONGEST_TITLE = 200


class Snapshot(Struct):
    commit: str
    depth: int
    rules: str
    items: list[Evidence] = field(default_factory=list)
    left_out: list[Problem] = field(default_factory=list)


def read_branch(
    repository: Repository, mirror: Mirror, policy: Policy, known: Sequence[Evidence], progress: StageProgress | None
) -> Snapshot:
    """All of it, or an error. A `known` file isn't fetched again while its last commit stays the same."""
    snapshot = Snapshot(*repository.copy(mirror.branch), fingerprint(policy))
    files = {path: blob for path, blob in repository.files(snapshot.commit).items() if _is_wanted(path, mirror)}

    def leave_out(cause_of: Callable[[str], str | None]) -> None:
        for path in list(files):
            if cause := cause_of(path):
                snapshot.left_out.append(Problem(path, cause))
                del files[path]

    leave_out(lambda path: keeps_out_of_mirror(path, policy))
    _within_limit(len(files), MAX_FILES, "files")
    commits = repository.last_commits(snapshot.commit, files)
    for item in known:
        if item.origin in files and commits[item.origin].id == item.details["commit"]:
            snapshot.items.append(item)
            del files[item.origin]
    sizes, largest = repository.sizes(snapshot.commit, list(files.values())), MAX_ITEM_CHARACTERS
    leave_out(lambda path: f"over the limit of {largest:,} bytes; split it" if sizes[files[path]] > largest else None)
    size = sum(sizes[blob] for blob in files.values()) + sum(len(item.text) for item in snapshot.items)
    _within_limit(size / MB, MAX_MB, "MB")
    contents = repository.contents(list(files.values()))
    for done, (path, blob) in enumerate(files.items(), 1):
        try:
            snapshot.items.append(_item(mirror, policy, path, contents[blob], commits[path], snapshot.depth))
        except InputError as error:
            snapshot.left_out.append(Problem(path, str(error)))
        if progress:
            progress(f"Reading {mirror.name}", done, len(files))
    return snapshot


def _is_wanted(path: str, mirror: Mirror) -> bool:
    folder = next((folder for folder in mirror.folders or ("",) if within(path, folder)), None)
    if folder is None or not path.lower().endswith(_SUFFIXES):
        return False
    return not any(part.startswith(".") or part in _NOT_ITS_OWN for part in path.removeprefix(folder).split("/"))


def _within_limit(amount: float, limit: int, unit: str) -> None:
    if amount > limit:
        raise FetchError(f"it has over {limit:,} {unit} of Markdown. Mirror a part of it: `mirror add --folder`.")


def _item(mirror: Mirror, policy: Policy, path: str, data: bytes, commit: Commit, depth: int) -> Evidence:
    written = _decoded(data)
    text = _redacted(written)
    note = parse(text)
    # By a name of no meaning, since the gate reads the path anew each time, under the policy of the day.
    verdict = judge("mirrored.md", note, policy, _STANDING, is_conflict_copy=False)
    if verdict.overrides:
        raise InputError(f"its properties keep it from being cited ({', '.join(verdict.overrides)})")
    body = [block for block in verdict.citable if block.kind is not Kind.PROPERTY]
    if not body:
        raise InputError("it has no text that may be cited")
    properties = property_values(verdict.citable)
    details: dict[str, str | list[str]] = {
        "commit": commit.id,
        # A hash of the file itself would let a redacted password be guessed.
        "hash": content_hash(data if text == written else text.encode()),
        "summary": " ".join(properties.get("summary") or properties.get("description", ())),
        "tags": sorted({tag for block in verdict.citable for tag in block.tags}),
        "type": keywords(properties.get("type", ())),
    }
    title, kept = _title(path, properties.get("title", ()), body), _in_place(body)
    return Evidence(
        ref=fingerprint(mirror.name, mirror.repository, path, title, kept, details, verdict.private),
        form=Form.MIRRORED,
        title=title,
        text=kept,
        date=commit.date,
        date_from="git",
        author=one_line(commit.author) or None,
        origin=path,
        private=verdict.private,
        mirror=mirror.key,
        series=f"git {fingerprint(mirror.repository, mirror.branch)} {path}",
        version=f"{depth:010}",
        details=details,
    )


def _decoded(data: bytes) -> str:
    if data.startswith(_LFS_POINTER):
        raise InputError("it is kept in Git LFS, which is not read")
    try:
        if b"\0" not in data:
            return clean(data.decode())
    except UnicodeDecodeError:
        pass
    raise InputError("it isn't UTF-8 text; save it as UTF-8")


def _redacted(text: str) -> str:
    """A private key takes many lines, and those after it must keep their numbers."""
    pieces = ((piece, redact(piece)) for piece in _KEY_START.split(text))
    return "".join(
        new.replace(REDACTED, REDACTED + "\n" * (old.count("\n") - new.count("\n")), 1) for old, new in pieces
    )


def _title(path: str, stated: Iterable[str], body: Sequence[Block]) -> str:
    heading = plain(body[0].text.partition("\n")[0]) if body[0].kind is Kind.HEADING and body[0].depth == 1 else ""
    return one_line(" ".join(stated) or heading or PurePosixPath(path).stem)[:_LONGEST_TITLE]


def _in_place(blocks: Sequence[Block]) -> str:
    lines: list[str] = []
    for block in blocks:
        lines += [""] * (block.first - 1 - len(lines)) + block.text.split("\n")
    return "\n".join(lines)
