"""A person's whole world at one size: notes, what they import, their agents' logs and a repository."""

import random
import re
import shutil
from dataclasses import dataclass
from datetime import UTC, date, datetime, timedelta
from email.message import EmailMessage
from email.utils import format_datetime
from itertools import cycle, islice
from pathlib import Path

from bench.quality_sets import members
from bench.speed.inputs import QUERIES, Corpus, query_from
from bench.speed.measure import run_command
from bench.transcripts import real_logs

SEED = 2
NOTES_PER_PERSON = 10  # each person has a note, a contact, a mail and a meeting
NOTES_PER_MIRRORED_PAGE = 10
NOTES_PER_SESSION = 100
SESSIONS_COPIED = 6
_UUID = re.compile(rb"[0-9a-f]{4}(?=[0-9a-f]{4}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})")
_DAY = re.compile(rb'(?<="timestamp":")\d{4}-\d\d-\d\d')


@dataclass(frozen=True)
class Material:
    """Shuffled once, so that a smaller world is the beginning of a larger one."""

    german: list[tuple[str, bytes]]
    english: list[tuple[str, bytes]]
    logs: list[bytes]

    @classmethod
    def read(cls, data: Path) -> Material:
        pages = sorted(members(data / "large-vaults.tar.xz", "", ".md"))
        random.Random(SEED).shuffle(pages)
        german = [page for page in pages if page[0].startswith("scale-mdn-de/")]
        return cls(german, [page for page in pages if page[0].startswith("scale-powershell-docs/")], real_logs(data))


class World:
    def __init__(self, material: Material, notes: int, folder: Path) -> None:
        shutil.rmtree(folder, ignore_errors=True)
        self.folder, self.vault, self.home = folder, folder / "vault", folder / "home"
        self.imports, self.logs, self.repository = folder / "imports", folder / "logs", folder / "repository"
        self.people = [f"Person {number:04}x" for number in range(max(2, notes // NOTES_PER_PERSON))]
        pages = dict(material.german[:notes])
        self.paths = list(pages)
        chance = random.Random(SEED)
        self.queries = list(islice(filter(None, (query_from(page, chance) for page in pages.values())), QUERIES))
        self.megabytes = sum(map(len, pages.values())) / 1e6
        people = {f"People/{name}.md": _person(name, number) for number, name in enumerate(self.people)}
        Corpus("scale", pages | people, [], hybrid=False).write(self.vault)
        self._write_imports(list(pages.values()))
        self._write_logs(material.logs, max(1, notes // NOTES_PER_SESSION))
        self._write_repository(dict(material.english[: max(1, notes // NOTES_PER_MIRRORED_PAGE)]))

    def _write_imports(self, texts: list[bytes]) -> None:
        """Each contact gives another employer than its person's note does, which raises a card."""
        self.imports.mkdir()
        contacts, events = [], []
        for number, name in enumerate(self.people):
            when, address = datetime.now(UTC) - timedelta(days=1 + number % 28), f"person{number}@example.org"
            contacts.append(f"BEGIN:VCARD\nVERSION:3.0\nFN:{name}\nEMAIL:{address}\nORG:Forge {number}\nEND:VCARD\n")
            events.append(
                f"BEGIN:VEVENT\nUID:{number}@example.org\nDTSTART:{when:%Y%m%dT100000Z}\nSUMMARY:Meet {name}\n"
                f"ATTENDEE;CN={name}:mailto:{address}\nEND:VEVENT\n"
            )
            mail = EmailMessage()
            mail["From"], mail["To"], mail["Subject"] = f"{name} <{address}>", "me@example.org", f"Draft {number}"
            mail["Date"], mail["Message-ID"] = format_datetime(when), f"<{number}@example.org>"
            mail.set_content(texts[number % len(texts)].decode(errors="replace")[:3000])
            (self.imports / f"{number}.eml").write_bytes(mail.as_bytes())
        (self.imports / "contacts.vcf").write_text("".join(contacts))
        (self.imports / "meetings.ics").write_text(f"BEGIN:VCALENDAR\nVERSION:2.0\n{''.join(events)}END:VCALENDAR\n")

    def _write_logs(self, logs: list[bytes], sessions: int) -> None:
        """Real sessions, moved into the last month. Each has ids of its own, so that none is passed over as known."""
        self.logs.mkdir()
        longest = sorted(logs, key=len)[-SESSIONS_COPIED:]
        for number, log in enumerate(islice(cycle(longest), sessions)):
            day = date.today() - timedelta(days=1 + number % 28)
            moved = _DAY.sub(day.isoformat().encode(), _UUID.sub(b"%04x" % number, log))
            (self.logs / f"{number}.jsonl").write_bytes(moved.replace(b'"id":"msg_', b'"id":"msg_%d' % number))

    def _write_repository(self, pages: dict[str, bytes]) -> None:
        Corpus("mirrored", pages, [], hybrid=False).write(self.repository)
        git = ["git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org", "-c", "commit.gpgsign=false"]
        for words in ["init", "--initial-branch=main"], ["add", "."], ["commit", "--message=Add the pages"]:
            run_command([*git, *words], self.repository)


def _person(name: str, number: int) -> bytes:
    return f"# {name}\n\nemployer:: Mill {number}\n\n- [ ] Send the draft 📅 2020-03-01\n".encode()
