"""Compiling step by step gives the pages and cards of a fresh compile."""

import contextlib
import os
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st
from support import Vault

from garner import Brain
from garner.errors import GarnerError

names = st.sampled_from(["Ada", "Bo", "Cy", "Acme"])
paths = st.sampled_from(["Ada.md", "Bo.md", "Old/Ada.md", "Private/Cy.md", "Acme.md"])
predicates = st.sampled_from(["employer", "friend"])
steps = st.one_of(
    st.tuples(st.just("write"), paths, predicates, names, st.none() | names),
    st.tuples(st.sampled_from(["delete", "demote"]), paths),
    st.tuples(st.just("remember"), names, predicates, names),
    st.tuples(st.sampled_from(["merge", "contact"]), names, names),
    st.tuples(st.sampled_from(["approve", "reject", "undo"])),
)


def act(vault, brain, name, *arguments):
    match name, arguments:
        case "write", (path, predicate, value, alias):
            vault.write(path, f"---\naliases: [{alias or ''}]\n{predicate}: '[[{value}]]'\n---\n")
        case "delete", (path,):
            (vault.path / path).unlink(missing_ok=True)
        case "contact", (person, employer):
            file = vault.path.parent / "contact.vcf"
            file.write_text(f"BEGIN:VCARD\nVERSION:3.0\nFN:{person}\nORG:{employer}\nEND:VCARD\n")
            brain.ingest(file, trust=True)
        case "approve" | "reject", ():
            getattr(brain, name)(brain.review().cards[:1])
        case "undo", ():
            for event, *_ in brain._spaces[0].db.execute("SELECT id FROM events WHERE action IN ('merge', 'decide')"):
                return brain.undo(event)
        case _:
            getattr(brain, name)(*arguments)
    return None


@settings(max_examples=50)
@given(history=st.lists(steps, min_size=5, max_size=16))
def test_any_history_compiles_as_it_would_from_scratch(tmp_path_factory, history):
    folder = tmp_path_factory.mktemp("history")
    vault = Vault(folder / "vault")
    with mock.patch.dict(os.environ, GARNER_HOME=str(folder / "home")):
        Brain.init(vault.path).close()
        with vault.open() as brain:
            brain.adopt(".", standing=True)
            for step in history:
                with contextlib.suppress(GarnerError):
                    act(vault, brain, *step)
                brain.compile()
            stepwise = brain.pages(stubs=True), brain.review()
        os.environ["GARNER_HOME"] = str(folder / "fresh home")
        with vault.open() as fresh:
            assert fresh.compile().revisions == 0
            assert (fresh.pages(stubs=True), fresh.review()) == stepwise
