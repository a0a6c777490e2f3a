"""Each quick way gives what the plain way gives."""

import io
import re
import sys

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from support import CONTRACT

from garner import forks, progress
from garner.cli import output
from garner.index import files
from garner.index.forgotten import Forgotten
from garner.knowledge.named import Name
from garner.upkeep.forget.subjects import Known
from garner.upkeep.lint import claims, copies, freshness

quickly = settings(max_examples=200, derandomize=True, deadline=None)


def texts(*pieces):
    return st.lists(st.sampled_from(pieces), max_size=10).map("".join)


@quickly
@given(
    st.sampled_from(["Ada", "Ada Ada", "Öl-Ada", "C++"]),
    texts("Ada", "ADA ", "öl", "c++", " ", "-", "_", ".", "\n", "a"),
)
def test_a_name_is_found_as_its_pattern_finds_it(spelling, text):
    name = Name(spelling, "", False, [])
    assert [one.span() for one in name._found_plainly(text)] == [one.span() for one in name._found_by_pattern(text)]


@quickly
@given(
    st.sampled_from(["Zoë 41", "Straße", "Иван", "李明"]),
    texts("ZOE", "zoe\u0308", "4", "１", "1", " ", "-", "\u00ad", "stra", "SSE", "иван", "李", "明", "x"),
)
@example("Zoë 41", "Z\u00adoe\u0308-4１")
def test_a_name_at_hand_is_found_as_its_tombstone_finds_it(name, text):
    known = Known([name])
    assert [known.named_in(text), known.named_in(text)] == [Forgotten([known.stone]).named_in(text)] * 2


@quickly
@given(texts("kiln", "ö", "я", "λ", "—", "×", "\u00a0", "窯", "_", " ", "7", "'", "\u0301"))
def test_words_are_those_of_the_pattern(text):
    assert copies._words(text) == [word.encode() for word in re.findall(r"[\u3040-\u9fff]|\w+", text)]


@quickly
@given(texts("- ", "The fee", " costs", " is", " **runs**", "**Port:**", "Port", ":", "::", " ", "\n", " 80", "."))
@example("**Port:**\n80")
def test_no_claim_is_passed_over(text):
    assert claims._may_state(text) or not claims._read(text, False, "english")


@pytest.mark.parametrize(
    "text",
    [
        *("Current", "currently", "now", "at the moment", "at present", "presently", "so far", "to date", "today"),
        *("these days", "latest", "stands at", "we have", "are 3 open", "the team has 4 seats", "my rent is", "MRR is"),
    ],
)
def test_no_present_tense_is_passed_over(text):
    assert freshness._is_of_the_present(text)


def test_forgetting_parses_no_note_again(vault, brain, monkeypatch):
    vault.write("Kiln.md", f"{CONTRACT}The kiln is hot.\n")
    vault.write("Broken.md", "---\ntype: [\n---\nText.\n")
    brain.remember("Zebra", "likes", "tea")
    before, parsed, encode = brain.sync(keyword=True), [], files._encoded
    monkeypatch.setattr(files, "_encoded", lambda digest, note: parsed.append(note) or encode(digest, note))
    brain.forget("Zebra")
    assert [bool(note.problems) for note in parsed] == [True]
    assert brain.sync(keyword=True) == before


def test_the_cores_export_and_lint_what_one_does(vault, brain, garner, tmp_path):
    if forks.cores() < 2:
        pytest.skip("needs a second core")
    for number in range(260):
        private = "---\nvisibility: private\n---\n" * (number % 70 == 0)
        text = f"It was fired with [[Glaze {number}]] in there.\n\nThe fee of kiln {number // 2}x is {number}.\n"
        vault.write(f"Pot {number}.md", private + text)
    brain.adopt(["."])
    found = garner("lint", json=True)["findings"]
    shared = garner("export", str(tmp_path / "shared"), json=True)
    brain._spaces[0].discard_index()
    assert [one["id"] for one in found] == [one.id for one in brain.lint().findings]
    alone = brain.export(tmp_path / "alone")
    assert (shared["pages"], shared["private"]) == (alone.pages, alone.private) == (520, 12)
    first, second = (
        {file.relative_to(folder): file.read_bytes() for file in folder.rglob("*.md")}
        for folder in (tmp_path / "shared", tmp_path / "alone")
    )
    assert first == second


def test_a_first_status_and_an_export_tell_of_their_stages(vault, brain, tmp_path):
    vault.write("Ada.md", f"{CONTRACT}employer:: Acme\n")
    reached = {}
    with progress.reporting_to(lambda doing, done, total: reached.update({doing: done == total})):
        brain.status()
        brain.export(tmp_path / "out")
    assert {"Reading notes", "Gathering facts", "Compiling pages", "Linting", "Making pages"} <= reached.keys()
    assert all(reached.values())


def test_the_bar_is_gone_when_its_stage_ends(monkeypatch):
    terminal = type("Terminal", (io.StringIO,), {"isatty": lambda _: True})()
    monkeypatch.setattr(sys, "stderr", terminal)
    monkeypatch.setattr(output, "_PROGRESS_DELAY_SECONDS", -1)
    monkeypatch.setenv("TERM", "xterm")
    with output.progress_bar():
        assert list(progress.counted("Firing", "abc")) == ["a", "b", "c"]
        shown = terminal.getvalue()
    assert ("Firing" in shown, terminal.getvalue()) == (True, shown)


def test_what_the_index_has_yet_to_take_in_is_no_damage(vault, brain):
    vault.write("Kiln.md", f"{CONTRACT}The kiln is hot.\n")
    brain.sync(keyword=True)
    vault.append("Kiln.md", "\nIt has cooled.\n")
    vault.write("Glaze.md", "Celadon.\n")
    assert "is sound" in str(brain.doctor())
