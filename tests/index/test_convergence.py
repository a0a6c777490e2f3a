"""After any history, the index is what a fresh rebuild gives, and only vetted text comes out."""

import contextlib
import os
import re
import shutil
import tempfile
from itertools import count
from pathlib import Path
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from support import CONTRACT, Vault

from garner import Brain
from garner.errors import InputError, NotFoundError
from garner.index.documents import PASSAGE_BITS, Document

PATHS = ["A.md", "a.md", "B.md", "A 2.md", "Wiki/C.md", "Wiki/Deep/D.md", "Inbox/E.md", "Private/F.md"]
FOLDERS = [".", "Wiki", "Wiki/Deep", "Private"]
TOPS = {
    "plain": "",
    "contract": CONTRACT,
    "draft": "---\ndraft: true\n---\n",
    "private": "---\nvisibility: private\n---\n",
}

paths, targets = st.sampled_from(PATHS), st.sampled_from(PATHS + FOLDERS * 2)
steps = st.one_of(
    st.tuples(st.just("write"), paths, st.sampled_from(["plain", *TOPS]), st.integers(0, 3)),
    st.tuples(st.sampled_from(["append", "speculate", "reword", "delete"]), paths),
    st.tuples(st.sampled_from(["rename", "swap", "copy"]), paths, paths),
    st.tuples(st.sampled_from(["adopt", "adopt", "demote"]), targets),
    st.tuples(st.just("stand"), st.sampled_from(FOLDERS)),
)


class World:
    """A vault whose every paragraph has a word of its own, and what the owner did to each."""

    def __init__(self, folder):
        self.vault = Vault(folder / "vault")
        Brain.init(self.vault.path).close()
        self.owner, self.agent = self.vault.open(), self.vault.open(agent=True)
        self.serial = count(100)
        self.notes = {}  # path: (top, paragraphs)
        self.adopted, self.standing, self.demoted = set(), set(), {}
        for path in PATHS[::2]:
            self.write(path, "plain", 2)

    def paragraph(self):
        return f"kiln w{next(self.serial)}x"

    def save(self, path, note):
        self.demoted.pop(path, None)
        if note:
            self.notes[path] = note
            self.vault.write(path, TOPS[note[0]] + "\n\n".join(note[1]))
        elif self.notes.pop(path, None):
            self.vault.delete(path)

    def edit(self, path, change):
        if note := self.notes.get(path):
            self.save(path, (note[0], change(note[1])))

    def write(self, path, top, paragraphs):
        self.save(path, (top, [self.paragraph() for _ in range(paragraphs)]))

    def append(self, path):
        self.edit(path, lambda old: [*old, self.paragraph()])

    def speculate(self, path):
        self.edit(path, lambda old: [*old, self.paragraph() + " (speculation)"])

    def reword(self, path):
        self.edit(path, lambda old: [self.paragraph(), *old[1:]])

    def delete(self, path):
        self.save(path, None)

    def copy(self, path, to):
        self.save(to, self.notes.get(path))

    def rename(self, path, to):
        note = self.notes.get(path)
        self.save(path, None)
        self.save(to, note)

    def swap(self, path, to):
        one, other = self.notes.get(path), self.notes.get(to)
        self.save(path, other)
        self.save(to, one)

    def under(self, target):
        return [path for path in self.notes if target in (".", path) or path.startswith(target + "/")]

    def adopt(self, target):
        if self.under(target):
            with contextlib.suppress(InputError):
                for path in self.owner.adopt(target).adopted:
                    assert path in self.under(target)
                    self.adopted.update(self.notes[path][1])
                    self.demoted.pop(path, None)

    def stand(self, folder):
        if self.under(folder):
            self.standing.add(folder)
            for path in self.owner.adopt(folder, standing=True).adopted:
                self.demoted.pop(path, None)

    def demote(self, target):
        if self.under(target):
            self.owner.demote(target)
            self.standing.discard(target)
            self.demoted.update(dict.fromkeys(self.under(target)))

    def allowed(self, path, for_agent):
        """The most that may be cited from a note."""
        top, paragraphs = self.notes.get(path, ("draft", []))
        hidden = for_agent and (top == "private" or path.startswith("Private/"))
        if hidden or top == "draft" or path.startswith("Inbox/") or path in self.demoted:
            return set()
        whole = top == "contract" or any(path in self.under(folder) for folder in self.standing)
        return words([text for text in paragraphs if "spec" not in text and (whole or text in self.adopted)])

    def check_nothing_unvetted_comes_out(self):
        question = "kiln " + " ".join(sorted(words(self.notes))[-8:])
        for brain in (self.owner, self.agent):
            answer = brain.ask(question, keyword=True)
            assert words(answer.answer) <= words(answer.citations)
            results = [*brain.search("kiln", keyword=True, limit=100).hits, *answer.citations]
            for path in PATHS:
                with contextlib.suppress(NotFoundError, InputError):
                    results.append(brain.read(path))
            for result in results:
                assert words(result) <= self.allowed(result.path, brain is self.agent)
                assert result.path not in self.demoted and not result.path.startswith("Inbox/")


def words(anything):
    return set(re.findall(r"w\d+x", repr(anything)))


def rows(brain):
    brain.sync(keyword=True)
    db, columns = brain._spaces[0].db, ", ".join(name for name in Document.__struct_fields__ if name != "mirror")
    queries = [f"SELECT * FROM {table}" for table in ("files", "notes", "problems", "marks", "records", "events")]
    queries.append(
        f"SELECT {columns}, first, last, heading, text, vector_key FROM documents d "
        f"FULL JOIN passages p ON p.id >> {PASSAGE_BITS} = d.id"
    )
    return [sorted(db.execute(query), key=repr) for query in queries]


@settings(max_examples=40)
@given(st.lists(st.tuples(steps, st.booleans()), min_size=6, max_size=24))
def test_any_history_gives_the_rows_of_a_rebuild_and_leaks_nothing(history):
    folder = Path(tempfile.mkdtemp())
    with mock.patch.dict(os.environ, GARNER_HOME=str(folder / "home")):
        world = World(folder)
        with world.owner, world.agent:
            for (name, *arguments), look in history:
                getattr(world, name)(*arguments)
                if look:
                    world.check_nothing_unvetted_comes_out()
            world.check_nothing_unvetted_comes_out()
            os.environ["GARNER_HOME"] = str(folder / "fresh home")
            with world.vault.open() as fresh:
                assert rows(world.owner) == rows(fresh)
                cited = [words(brain.search("kiln", keyword=True, limit=100)) for brain in (world.owner, fresh)]
                assert cited[0] == cited[1]
    shutil.rmtree(folder)
