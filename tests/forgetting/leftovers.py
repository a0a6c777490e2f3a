"""Looking for what is left, and for what to leave it in."""

import os
import shutil
from contextlib import contextmanager
from pathlib import Path

from support import Vault
from tantivy import Index

from garner.home import home


def holding(word, *folders):
    """The files with the word in their bytes, and the word indexes with it in their dictionary."""
    files = [file for folder in folders for file in Path(folder).rglob("*") if file.is_file()]
    raw = [file for file in files if word.encode() in file.read_bytes().lower()]
    indexes = [file.parent for file in files if file.name == "meta.json"]
    return raw + [index for index in indexes if Index.open(str(index)).searcher().terms_with_prefix("text", word)]


def left(word, vault):
    return holding(word, vault.path / "_garner", home())


def mail(folder, name, body, sender="ada@example.org"):
    file = folder / f"{name}.eml"
    head = f"From: {sender}\nSubject: {name}\nDate: Mon, 2 Nov 2026 10:00:00 +0000\nMessage-ID: <{name}@example.org>"
    file.write_text(f"{head}\nContent-Type: text/plain; charset=utf-8\n\n{body}\n", encoding="utf-8")
    return file


def event(folder, sequence, place):
    lines = ["BEGIN:VCALENDAR", "VERSION:2.0", "BEGIN:VEVENT", "UID:one@example.org", f"SEQUENCE:{sequence}"]
    lines += ["DTSTART:20261102T100000Z", "SUMMARY:Pottery", f"LOCATION:{place}", "END:VEVENT", "END:VCALENDAR"]
    file = folder / f"version {sequence}.ics"
    file.write_text("\n".join(lines) + "\n")
    return file


def values(brain, name):
    return sorted(claim.value for claim in brain.page(name).claims)


class Machine:
    """A second copy of the vault, with a home of its own."""

    def __init__(self, vault, folder):
        self.source = vault
        self.home = folder / "other home"
        self.vault = Vault(shutil.copytree(vault.path, folder / "other copy"))

    @contextmanager
    def open(self):
        own = os.environ["GARNER_HOME"]
        os.environ["GARNER_HOME"] = str(self.home)
        try:
            with self.vault.open() as brain:
                yield brain
        finally:
            os.environ["GARNER_HOME"] = own

    def receive(self, part, deletions=False):
        if deletions:
            shutil.rmtree(self.vault.path / "_garner" / part)
        shutil.copytree(self.source.path / "_garner" / part, self.vault.path / "_garner" / part, dirs_exist_ok=True)

    def send(self):
        """Only files that the first machine lacks, so that its own shard isn't set back."""
        for file in (self.vault.path / "_garner").rglob("*.jsonl"):
            if not (target := self.source.path / file.relative_to(self.vault.path)).exists():
                target.parent.mkdir(exist_ok=True)
                shutil.copy(file, target)

    def left(self, word):
        return holding(word, self.vault.path / "_garner", self.home)
