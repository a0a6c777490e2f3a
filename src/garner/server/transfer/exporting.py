"""A space as a vault that opens on any machine, with its history."""

import io
import os
import shutil
import tempfile
import zipfile
from collections.abc import Iterator, Sequence
from datetime import date, datetime, time
from pathlib import Path

import msgspec
from msgspec import Struct

from garner.brain import Brain
from garner.errors import InputError
from garner.index.space import Space
from garner.rules.constitution import FORMAT_VERSION, GARNER_FOLDER, POLICY_PATH
from garner.server.transfer.contents import (
    MANIFEST_PATH,
    Contents,
    File,
    Manifest,
    as_owner,
    begun_anew,
    history,
    policy_text,
)
from garner.store.change import new_id
from garner.store.log_files import JOURNAL, RECORDS, encode_line
from garner.store.paths import is_note, vault_path
from garner.store.postgres.store import PostgresStore
from garner.store.protocol import Event, Record
from garner.store.writer import batches
from garner.upkeep.export import destination

_ZIP_YEARS = (date(1980, 1, 1), date(2107, 12, 31))


class Exported(Struct, frozen=True):
    folder: str
    notes: int
    records: int
    events: int


def export_archive(brain: Brain) -> bytes:
    """The space that the brain works in, and no other, as a zip of a vault."""
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as zipped:
        for path, file in as_owner(brain, "export it", _vault, indexed=False)[1].items():
            day = min(max(date.fromisoformat(file.modified), _ZIP_YEARS[0]), _ZIP_YEARS[1])
            zipped.writestr(
                zipfile.ZipInfo(path, (day.year, day.month, day.day, 12, 0, 0)), file.data, zipfile.ZIP_DEFLATED
            )
    return archive.getvalue()


def export_folder(brain: Brain, folder: str | os.PathLike[str]) -> Exported:
    """Into a new or empty folder, which only this user may enter. It appears whole or not at all."""
    target = destination(Path(folder), None)
    contents, files = as_owner(brain, "export it", _vault, indexed=False)
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        is_there = target.exists()  # and so perhaps a mount point, which can't be replaced
        draft = Path(tempfile.mkdtemp(prefix=".garner-export-", dir=target if is_there else target.parent))
        try:
            for path, file in files.items():
                _write(draft / path, file)
            if is_there:
                target.chmod(0o700)
                for entry in sorted(draft.iterdir(), key=lambda entry: entry.name == GARNER_FOLDER):
                    entry.rename(target / entry.name)
            else:
                draft.rename(target)
        finally:
            shutil.rmtree(draft, ignore_errors=True)
    except OSError as error:
        raise InputError(f"{folder} can't be written: {error.strerror}. Choose another folder.") from error
    notes = sum(is_note(path) and not path.startswith(f"{GARNER_FOLDER}/") for path in contents.files)
    return Exported(str(target), notes, len(contents.records), len(contents.events))


def _write(place: Path, file: File) -> None:
    place.parent.mkdir(parents=True, exist_ok=True)
    with place.open("xb") as opened:
        opened.write(file.data)
    noon = datetime.combine(date.fromisoformat(file.modified), time(12)).timestamp()
    moment = min(noon, datetime.now().timestamp())
    os.utime(place, (moment, moment))


def _vault(space: Space) -> tuple[Contents, dict[str, File]]:
    contents, today = _snapshot(space), date.today().isoformat()
    # With the operator's and the tenant's rules written in, the vault cites nothing that the server didn't.
    made = {
        POLICY_PATH: policy_text(space.read_policy(), contents.files[POLICY_PATH].data),
        f"{GARNER_FOLDER}/format.json": msgspec.json.encode({"format": FORMAT_VERSION}) + b"\n",
        **dict(_log_files(RECORDS, contents.records)),
        **dict(_log_files(f"{JOURNAL}/{new_id()}", begun_anew(contents.events, "export"))),
    }
    if space.shared:
        made[MANIFEST_PATH] = msgspec.json.encode(Manifest.of(contents), order="deterministic")
    return contents, contents.files | {path: File(data, today) for path, data in made.items()}


def _snapshot(space: Space) -> Contents:
    """Writers wait meanwhile, so the files and the history are of one moment."""
    store = space.store
    if not isinstance(store, PostgresStore):
        raise InputError("This is a vault in a folder already. Copy the folder.")
    with store.database.transaction() as db:
        db.execute("SELECT 1 FROM heads WHERE space = %s FOR SHARE", (store.space,))
        query = "SELECT path, data, modified::text FROM present WHERE space = %s ORDER BY path"
        rows = db.execute(query, (store.space,), binary=True).fetchall()
        segments = store.changes(None).segments
    # A hidden folder, such as .git or .obsidian, could make the machine that opens the vault run something.
    files = {vault_path(path): File(bytes(data), day) for path, data, day in rows if "/." not in f"/{path}"}
    return Contents(files, *history(segments))


def _log_files(folder: str, items: Sequence[Record] | Sequence[Event]) -> Iterator[tuple[str, bytes]]:
    for data in batches(map(encode_line, items)):
        yield f"{GARNER_FOLDER}/{folder}/{new_id()}.jsonl", data
