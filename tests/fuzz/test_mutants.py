"""Whatever a parser is given, it answers, or refuses with an error of Garner's own."""

from contextlib import suppress
from datetime import date

import pytest
from mutants import drifted, mutants
from saved_samples import IMPORTS, NOTE, POLICY, SKILL, TRANSCRIPTS, heard

from garner import Filters
from garner.errors import InputError, NotFoundError, PolicyError
from garner.hosts.config import Config
from garner.learning.skills import format as skills
from garner.markdown.dates import date_in_name, dates_in, read_date
from garner.markdown.edits import retarget_links, set_properties
from garner.markdown.holds import without_marks
from garner.markdown.parse import parse
from garner.recall.question import analyse
from garner.rules.policy_file import parse_policy
from garner.upkeep.checks.language import Check
from garner.upkeep.checks.written import written_in

SETTINGS = {
    "mcp.json": '{\n  // ours\n  "theme": "dark", servers: {"kiln": {"args": [1, \'b\',],},}, /* end */\n}\n',
    "settings.json": '{"theme": "dark",\n "servers": {"kiln": {"args": [1, "b"]}}}',
    "config.toml": 'theme = "dark" # ours\nday = 2027-01-05\n\n[servers.kiln]\nargs = [1, """b"""]\nenv = {a = 1}\n',
    "config.yaml": "theme: &a dark # ours\nday: 2027-01-05\nservers:\n  kiln:\n    args: [1, *a]\n    n: |\n      b\n",
}


def test_a_note_keeps_its_lines_and_its_checks_are_on_them():
    for text in mutants(NOTE, 300):
        note, lines = parse(text), text.count("\n") + text.count("\r") + 1
        assert all(0 < block.first <= block.last <= lines for block in note.blocks), text
        assert all(0 < written.line <= lines for written in written_in(text, note)), text
        assert without_marks(text).count("\n") == text.count("\n"), text


def test_an_edit_changes_what_was_asked_and_nothing_else():
    def others(note):
        return [(block.name, block.key, block.hold) for block in note.blocks if block.name != "tags"]

    for text in mutants(NOTE[: NOTE.index("- [ ]")], 300):
        with suppress(InputError):
            edited = parse(set_properties(text, {"tags": ["clay"]}))
            assert others(edited) == others(parse(text)), text
            assert [block.values for block in edited.blocks if block.name == "tags"] == [("clay",)], text
        moved = retarget_links(text, _moved)
        assert "".join(moved.replace("Atelier", "Studio").replace("Slips", "Glazes").split()) == "".join(text.split())


def _moved(link):
    return {"Studio": "Atelier", "Glazes": "Slips"}.get(link.target)


@pytest.mark.parametrize("sample", ["2027-01-05", "[[Tue, 5th of January 2027|x]]", "2027/01/05.md", "2027年1月5日"])
def test_a_date_is_a_real_day_or_none(sample):
    for text in mutants(sample, 300):
        for day in filter(None, [read_date(text), date_in_name(text), *dates_in(text)]):
            assert date.fromisoformat(day).isoformat() == day


def test_a_period_runs_forwards():
    for sample in ("Who came on 5 January 2027, or 2027-01?", "the last 999 years, 3 weeks ago, last Friday in May"):
        for text in mutants(sample, 200):
            if period := analyse(f"kiln {text}", "english", date(2027, 1, 5)).period:
                assert period.reach[0] < period.first <= period.last < period.reach[1], text


def test_any_question_and_filter_is_answered_from_the_vault(vault, brain):
    vault.write("Studio/Kiln.md", NOTE)
    for text in mutants("Did Zoë fire the kiln (TKT-204) last week?|Studio|café|permanent|2027-01-05", 60):
        question, folder, tag, kind, day, *_ = [*text.split("|"), "", "", "", ""]
        for filters in (Filters(), Filters(folder, tag, kind), Filters(since=day)):
            with suppress(InputError, NotFoundError):
                hits = brain.search(question, keyword=True, filters=filters).hits
                assert {hit.path for hit in hits} <= {"Studio/Kiln.md"}
                brain.ask(question, keyword=True, filters=filters)


def test_a_check_is_read_from_its_own_words():
    for sample in ('"~/a b" matches c at v1', "<https://example.org> contains “a b”", "`ls -l` prints a"):
        for text in mutants(sample, 200):
            with suppress(InputError):
                assert all(word and word in text for word in Check(text).parsed()[1]), text


def test_a_policy_that_is_read_can_be_applied():
    sample = POLICY.replace("---", "---\nignore: ['*.tmp']\nsuppressed_sources: [a*]\ntime_zone: Europe/Oslo", 1)
    for text in mutants(sample, 300):
        with suppress(PolicyError):
            policy = parse_policy(text.encode())
            assert all(policy.off_limits_in(f"On {topic} now") for topic in policy.off_limits), text
            policy.ignores("a/b.md"), policy.suppresses("a@example.org"), policy.private_folder("a/b")


def test_a_host_reads_a_skill_as_it_was_approved():
    for text in mutants(SKILL, 300):
        with suppress(InputError):
            clean = skills.cleaned(text)
            assert skills.cleaned(clean) == clean
            assert skills.parse(skills.for_host(clean, 1)).front == skills.parse(clean).front, text


@pytest.mark.parametrize("name", SETTINGS)
def test_a_hosts_settings_gain_one_member_and_lose_it_again(tmp_path, name):
    file, keys = tmp_path / name, ("servers", "garner")
    for text in mutants(SETTINGS[name], 100):
        file.write_bytes(text.encode())
        with suppress(InputError):
            config = Config(file)
            kiln = config.get(("servers", "kiln"))
            config.add(keys, {"command": "garner"})
            file.write_bytes(config.after())
            config = Config(file)
            assert (config.get(keys), config.get(("servers", "kiln"))) == ({"command": "garner"}, kiln), text
            config.delete(keys)
            file.write_bytes(config.after())
            assert Config(file).get(keys) is None, text


@pytest.mark.parametrize("name", IMPORTS)
def test_a_damaged_import_costs_no_other(brain, tmp_path, name):
    folder = tmp_path / "downloads"
    folder.mkdir()
    (folder / "sound.txt").write_text("The wheel is sound.")
    for number, text in enumerate(mutants(IMPORTS[name], 30)):
        (folder / f"{number}-{name}").write_bytes(text.encode())
    result = brain.ingest([str(folder)], trust=True)
    assert all(problem.cause.endswith(".") for problem in result.failed)
    assert brain.ask("Is the wheel sound?", keyword=True).citations


@pytest.mark.parametrize("name", TRANSCRIPTS)
def test_a_drifted_transcript_is_read_as_far_as_it_goes(brain, tmp_path, name):
    folder, sample = tmp_path / "logs", TRANSCRIPTS[name]
    folder.mkdir()
    for number, text in enumerate([sample, *drifted(sample, 30, name.endswith("l")), *mutants(sample, 10)]):
        (file := folder / f"{number}-{name}").write_bytes(text.encode())
        with suppress(InputError):
            heard(file)
    assert brain.ingest([str(folder)]).added
    brain.spend()
