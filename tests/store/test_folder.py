import os
import shutil
import subprocess
import sys
import time

import pytest
from support import CONTRACT, Vault, found, needs_program

from garner import Brain
from garner.errors import InputError, JournalError, VaultError
from garner.store import writer
from garner.store.folder import FolderStore


def shards(vault):
    return sorted((vault.path / "_garner/journal").rglob("*.jsonl"))


def packs(vault):
    return sorted((vault.path / "_garner/records").glob("*.jsonl"))


def test_whatever_is_skipped_is_listed_with_its_reason(vault, brain, tmp_path):
    (tmp_path / "outside.md").write_text("outside")
    (tmp_path / "elsewhere").mkdir()
    for path in (
        "ops/a.md",
        "build/b.MD",
        "c.markdown",
        ".trash/d.md",
        "node_modules/e.md",
        "Old/f.md",
        ".Away.md.icloud",
    ):
        vault.write(path, "kiln")
    vault.write("logseq/config.edn", "{}")
    vault.write("Huge.md", b"x" * (10 * 1024 * 1024 + 1))
    vault.write("Latin.md", b"fine\ncaf\xe9")
    (vault.path / "Link.md").symlink_to(tmp_path / "outside.md")
    (vault.path / "Linked").symlink_to(tmp_path / "elsewhere")
    vault.set_policy("ignore: [old/]")

    synced = brain.sync(keyword=True)

    assert synced.notes == 3
    assert {file.path: file.reason.split(";")[0] for file in synced.skipped} == {
        ".trash/": "hidden",
        "Away.md": "not downloaded from iCloud yet",
        "Huge.md": "over the limit of 10 MB",
        "Latin.md": "line 2 isn't UTF-8",
        "Link.md": "a symbolic link, which is never followed",
        "Linked/": "a symbolic link, which is never followed",
        "Old/f.md": "ignored by the policy",
        "logseq/": "Logseq's settings and backups",
        "node_modules/": "installed packages",
    }
    vault.set_policy("ignore: []")
    assert brain.sync(keyword=True).notes == 4


def test_nothing_is_written_through_a_symbolic_link(vault, brain, tmp_path):
    (tmp_path / "elsewhere").mkdir()
    (vault.path / "Inbox").symlink_to(tmp_path / "elsewhere")
    with pytest.raises(InputError, match="symbolic link"):
        brain.capture("hello")
    assert not list((tmp_path / "elsewhere").iterdir())


def test_decomposed_names_are_compared_in_nfc_and_opened_as_they_are(vault, brain):
    vault.write("Cafe\u0301/Cre\u0300me.md", "espresso")
    vault.write("Links.md", "See [[Crème]]")
    brain.adopt(["Café", "Links.md"])
    assert found(brain, "espresso") == brain.read("Links").links == ["Café/Crème.md"]


def test_an_edit_within_one_clock_tick_is_seen(vault, brain):
    file = vault.write("A.md", CONTRACT + "apple")
    status = file.stat()
    assert found(brain, "apple") == ["A.md"]
    vault.write("A.md", CONTRACT + "melon")
    os.utime(file, ns=(status.st_atime_ns, status.st_mtime_ns))
    assert (found(brain, "apple"), found(brain, "melon")) == ([], ["A.md"])


def test_a_vanished_vault_is_an_error_and_nothing_is_purged(vault, brain, tmp_path):
    vault.write("A.md", "kiln")
    brain.adopt(".")
    assert found(brain, "kiln") == ["A.md"]
    vault.path.rename(tmp_path / "unmounted")
    vault.path.mkdir()
    for call in (lambda: found(brain, "kiln"), brain.sync, lambda: brain.capture("x")):
        with pytest.raises(VaultError, match="mounted"):
            call()
    vault.path.rmdir()
    (tmp_path / "unmounted").rename(vault.path)
    assert found(brain, "kiln") == ["A.md"]


def test_an_evicted_note_keeps_its_adoption_to_itself(vault, brain):
    vault.write("A.md", "kiln")
    brain.adopt(".")
    vault.write("Copy.md", "kiln")
    vault.move("A.md", ".A.md.icloud")
    assert found(brain, "kiln") == []
    vault.move(".A.md.icloud", "A.md")
    assert found(brain, "kiln") == ["A.md"]


def test_a_newer_format_is_refused(vault):
    vault.write("_garner/format.json", '{"format": 2}')
    with pytest.raises(VaultError, match="newer Garner"):
        vault.open()


def test_the_home_may_not_be_in_the_vault(vault, monkeypatch):
    monkeypatch.setenv("GARNER_HOME", str(vault.path / "home"))
    with pytest.raises(VaultError, match="inside the vault"):
        vault.open()


def test_the_journal_holds_no_content_paths_names_or_hashes(vault, brain, agent):
    vault.write("Secrets/Zebra.md", "zebra-417")
    brain.adopt(".")
    digest = brain.read("Zebra").hash
    brain.demote("Secrets")
    agent.capture("zebra")
    journal = "".join(shard.read_text() for shard in shards(vault)).lower()
    assert journal.count("\n") == 4
    assert not any(text in journal for text in ("zebra", "secrets", "scout", digest[:12]))


def test_two_homes_write_apart_and_read_the_union(vault, monkeypatch, tmp_path):
    vault.write("A.md", "kiln")
    vault.write("B.md", "kiln")
    for name in "AB":
        monkeypatch.setenv("GARNER_HOME", str(tmp_path / name))
        with vault.open() as brain:
            brain.adopt(f"{name}.md")
    assert len({shard.parent for shard in shards(vault)}) == 3
    with vault.open() as brain:
        assert found(brain, "kiln") == ["A.md", "B.md"]


def test_a_copied_home_starts_a_shard_of_its_own(vault, brain, monkeypatch, tmp_path):
    shutil.copytree(os.environ["GARNER_HOME"], tmp_path / "copy")
    brain.capture("one")
    [original] = shards(vault)
    before = original.read_bytes()
    monkeypatch.setenv("GARNER_HOME", str(tmp_path / "copy"))
    brain.capture("two")
    assert (len(shards(vault)), original.read_bytes()) == (2, before)


def test_rival_machines_converge_on_the_narrower(vault, monkeypatch, tmp_path):
    vault.write("A.md", "kiln")
    other = Vault(shutil.copytree(vault.path, tmp_path / "other"))
    with vault.open() as here, other.open() as there:
        here.demote("A.md")
        there.adopt("A.md")
        shutil.copytree(other.path / "_garner", vault.path / "_garner", dirs_exist_ok=True, ignore=_shards_of(vault))
        shutil.copytree(vault.path / "_garner", other.path / "_garner", dirs_exist_ok=True)
        assert found(here, "kiln") == found(there, "kiln") == []
        there.adopt("A.md")
        assert found(there, "kiln") == ["A.md"]


def _shards_of(vault):
    return shutil.ignore_patterns(*(shard.name for shard in shards(vault)))


def test_a_torn_last_line_is_passed_over_and_later_read(vault, brain):
    vault.write("A.md", "kiln")
    brain.adopt(".")
    [shard] = shards(vault)
    whole = shard.read_bytes()
    shard.write_bytes(whole[:-30])
    assert found(brain, "kiln") == []
    shard.write_bytes(whole)
    assert found(brain, "kiln") == ["A.md"]


def test_a_log_that_git_gave_windows_line_ends_still_reads(vault, brain):
    vault.write("A.md", "kiln")
    brain.adopt(".")
    for file in [*shards(vault), *packs(vault)]:
        file.write_bytes(file.read_bytes().replace(b"\n", b"\r\n"))
    assert found(brain, "kiln") == ["A.md"]


def test_small_packs_are_merged_and_files_roll_over(vault, brain, monkeypatch):
    monkeypatch.setattr(writer, "ROLL_OVER_BYTES", 2000)
    for number in range(40):
        vault.write(f"N{number}.md", f"kiln {number}")
        brain.adopt(f"N{number}.md")
    assert len(packs(vault)) <= writer.MAX_SMALL_PACKS
    assert len(shards(vault)) > 1
    assert max(file.stat().st_size for file in [*shards(vault), *packs(vault)]) <= 2000
    assert len(found(brain, "kiln")) == 40


def test_a_policy_without_its_journal_fails_closed(vault, brain):
    vault.write("A.md", CONTRACT + "kiln")
    shutil.rmtree(vault.path / "_garner/journal")
    shutil.rmtree(os.environ["GARNER_HOME"])  # with this machine's copy of it
    brain.capture("this must not pass for the lost journal")
    Brain.init(vault.path).close()
    with pytest.raises(JournalError, match="Sync all other types"):
        found(brain, "kiln")
    assert not brain.doctor().healthy
    assert brain.doctor(write_off=True).healthy
    assert found(brain, "kiln") == ["A.md"]


def test_a_demotion_without_its_record_fails_closed(vault, brain):
    vault.write("A.md", CONTRACT + "kiln")
    brain.demote("A.md")
    [pack] = packs(vault)
    whole = pack.read_bytes()
    pack.write_bytes(whole.replace(b"A.md", b"B.md"))
    with pytest.raises(JournalError, match="demotion"):
        found(brain, "kiln")
    assert f"{pack.name}:1 is damaged" in str(brain.doctor())
    pack.write_bytes(whole)
    assert found(brain, "kiln") == []


def test_a_demotion_outlives_damage_to_its_event(vault, brain):
    vault.write("A.md", CONTRACT + "kiln")
    brain.demote("A.md")
    [shard] = shards(vault)
    shard.write_bytes(shard.read_bytes().replace(b"demote", b"dem\0te"))
    shutil.rmtree(os.environ["GARNER_HOME"])  # with this machine's copy of the shard
    assert f"{shard.name}:2 is damaged" in str(brain.doctor())
    assert brain.doctor(write_off=True).healthy
    assert found(brain, "kiln") == []


WRITER = """
import sys
from garner import Brain
with Brain.open(sys.argv[1]) as brain:
    for number in range(10_000):
        path = brain.capture(f"entry {sys.argv[2]} {number}").path
        print(path, flush=True)
        note = f"{sys.argv[2]}-{number}.md"
        (brain.root / note).write_text(f"kiln {note}")
        brain.adopt(note)
        print(note, flush=True)
        brain.search("kiln", keyword=True)
"""


def test_nothing_acknowledged_is_lost_when_racing_writers_are_killed(vault, brain):
    acknowledged = []
    for round_ in range(4):
        command = [sys.executable, "-c", WRITER, vault.path]
        writers = [subprocess.Popen([*command, f"w{round_}{n}"], stdout=subprocess.PIPE, text=True) for n in "ab"]
        for process in writers:
            acknowledged += [process.stdout.readline().strip() for _ in range(3 + round_)]
        time.sleep(0.013 * round_)
        for process in writers:
            assert process.poll() is None
            process.kill()
            acknowledged += [line for line in process.communicate()[0].splitlines() if line.endswith(".md")]

    assert all((vault.path / path).is_file() for path in acknowledged)
    assert {path for path in acknowledged if "/" not in path} <= set(found(brain, "kiln"))
    assert brain.doctor().healthy


def test_git_gives_the_date_and_author_of_committed_text_only(vault, brain):
    needs_program("git")

    def commit(date):
        identity = ["-c", "user.name=Ada Example", "-c", "user.email=ada@example.com", "-c", "commit.gpgsign=false"]
        for arguments in (["init", "-q"], ["add", "-A"], [*identity, "commit", "-qm", "Notes", f"--date={date}T12:00"]):
            subprocess.run(["git", *arguments], cwd=vault.path, check=True)

    def receipt(path):
        note = brain.read(path)
        return note.date_from, note.author, note.date if note.date_from == "git" else None

    vault.write("Old [1].md", "kiln")
    vault.write("Café.md", CONTRACT + "kiln")
    commit("2021-03-04")
    brain.adopt(".")
    assert receipt("Old [1].md") == receipt("Café.md") == ("git", "Ada Example", "2021-03-04")
    vault.append("Café.md", " two")
    assert receipt("Café.md") == ("modified", None, None)
    time.sleep(0.05)
    receipt("Café.md")
    commit("2022-05-06")
    assert receipt("Café.md") == ("git", "Ada Example", "2022-05-06")


@pytest.mark.parametrize("change", ["append", "add", "add folder", "remove"])
def test_any_change_to_a_log_that_has_long_been_still_is_seen_at_once(vault, brain, change):
    brain.capture("kiln")
    time.sleep(0.05)  # until its folders have settled
    store, shard = FolderStore(vault.path), shards(vault)[0]
    cursor = store.changes(None).cursor
    assert store.is_current(cursor, ())

    match change:
        case "append":
            shard.write_bytes(shard.read_bytes() + b"\n")
        case "add":
            shutil.copy(shard, shard.with_name("other.jsonl"))
        case "add folder":
            shutil.copytree(shard.parent, shard.parent.with_name("other"))
        case "remove":
            packs(vault)[0].unlink()

    assert not store.is_current(cursor, ())
