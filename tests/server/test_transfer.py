"""A vault goes into a tenant and comes out again."""

import io
import json
import os
import shutil
import subprocess
import zipfile
from datetime import datetime
from pathlib import Path

import pytest
from click.testing import CliRunner
from support import CONTRACT, Vault, citable, claims, found, needs_program
from team import save_settings
from transcript_logs import assistant, claude_log, user

from garner import Brain
from garner.cli import garner as command_line
from garner.errors import InputError, JournalError, RefusedError
from garner.rules.constitution import Surface
from garner.server.principal import Principal
from garner.server.transfer import export_archive, export_folder
from garner.server.transfer.importing import Choices, import_vault
from garner.store.folder import FolderStore

EXAMPLES = Path(__file__).parents[2] / "examples"


def imported(team, vault, person=None, **choices):
    return import_vault(
        team.server.node, vault.path, Choices(team.tenant.shared, person and person.person.own, **choices)
    )


def in_team(team):
    return team.server.node.working_in(team.tenant.shared)


def visit(member, space="team"):
    person, tenant = member.person, member.server.node
    shared = tenant._team_of(person.own)
    return tenant.visit(
        Principal(person.tenant, person.id, person.name, person.role, shared, person.own, Surface.API), space
    )


def exported(team, folder):
    with in_team(team) as brain:
        export_folder(brain, folder)
    return Vault(folder)


def everything(cluster, space):
    """All that the database holds of a space, read as its superuser."""
    import psycopg

    query = """SELECT convert_to(path, 'UTF8') || data FROM garner.files WHERE space = %(space)s AND data IS NOT NULL
        UNION ALL SELECT body FROM garner.records WHERE space = %(space)s"""
    with psycopg.connect(cluster.url()) as db:
        return b"\n".join(row[0] for row in db.execute(query, {"space": space})).decode(errors="replace").lower()


def history(vault):
    segments = FolderStore(vault.path).changes(None).segments
    records = {(record.id, record.kind, bytes(record.body)) for segment in segments for record in segment.records}
    return records, {event for segment in segments for event in segment.events if event.action != "init"}


def titles(brain):
    return sorted(card.title for card in brain.review().cards)


def test_a_vault_comes_back_with_its_history_and_answers_alike(team, vault, brain, agent, tmp_path):
    vault.write("Kiln.md", "The kiln fires on Fridays.\n\nAda owns the blue glaze.\n\nAda teaches throwing.\n")
    vault.write("Old.md", "The kiln fires on Mondays.\n")
    vault.write("Filed/Clay.md", "Clay comes from Lima. ![[clay.png]]\n")
    vault.write("clay.png", b"\x89PNG\0\xff")
    long_ago = datetime(2019, 5, 4, 12).timestamp()
    os.utime(vault.path / "Filed/Clay.md", (long_ago, long_ago))
    brain.adopt(["Kiln.md", "Old.md"])
    brain.adopt("Filed", standing=True)
    demotion = brain.demote("Old.md")
    vault.append("Kiln.md", "\nAn unvetted afterthought.\n")
    brain.remember("Ada", "lives in", "Lima", since="2020-01-01")
    brain.remember("Ada", "lives in", "Quito", since="2024-01-01")
    for predicate, value in (("owns", "the blue glaze"), ("teaches", "throwing")):
        agent.propose("Ada", predicate, value, evidence="Kiln.md", quote=f"Ada {predicate} {value}.")
    brain.reject(next(card for card in brain.review().cards if "glaze" in card.title))
    brain.remember("Zebulon", "likes", "tea")
    brain.forget("Zebulon")
    before, (records, events) = vault.snapshot(), history(vault)

    done = imported(team, vault)
    back = exported(team, tmp_path / "back")

    assert (done.left_behind.notes, done.left_behind.records, vault.snapshot()) == ([], 0, before)
    assert history(back) == (records, events)
    assert {path: data for path, (data, _) in back.snapshot().items()} == {p: d for p, (d, _) in before.items()}
    with in_team(team) as served, back.open() as local:
        for there in (served, local):
            assert found(there, "kiln") == ["Kiln.md"]
            assert citable(there, "Kiln.md") == citable(brain, "Kiln.md")
            assert there.read("Filed/Clay.md").date == "2019-05-04"
            assert claims(there, "Ada") == ["lives in: Quito"]
            assert claims(there, "Ada", as_of="2021-01-01") == ["lives in: Lima"]
            assert titles(there) == titles(brain) == ["Ada, teaches: throwing?"]
            with pytest.raises(RefusedError, match="forg"):
                there.remember("Zebulon", "likes", "tea")
            there.undo(demotion.id)
            assert found(there, "kiln") == ["Kiln.md", "Old.md"]


@pytest.fixture
def secretive(vault, brain, agent, tmp_path):
    """Each word that begins with `hush` is private, and each with `raw` was only captured."""
    vault.write("Ada.md", "---\ntype: person\n---\nlives in:: Lima\n\nSee ![[plan.png]].\n")
    vault.write("Private/Hushname.md", "---\ntype: person\naliases: [Hushalias]\n---\nowes:: hushdebt ![[scan.png]]\n")
    vault.write("Marked.md", "---\nvisibility: private\n---\n[[Ada]] is hushmarked.\n")
    vault.write("Unclear.md", "---\nvisibility: shared\nvisibility: private\n---\nhushunclear\n")
    vault.write("Moved.md", "This was open, and is hushmoved now.\n")
    vault.write("Gone.md", "hushgone\n")
    vault.write("Daily/2026-01-02.md", "Ada plays rawchess.\n")
    for path, data in (("plan.png", "open plan"), ("scan.png", "hushscan"), ("other/plan.png", "hushtwin")):
        vault.write(path, data)
    brain.adopt(".")
    brain.undo(brain.capture("hushsection", to="Gone.md").id)
    vault.delete("Gone.md")
    vault.move("Moved.md", "Private/Moved.md")
    brain.capture("rawthought")
    brain.remember("Ada", "likes", "tea")
    brain.remember("Ada", "fears", "hushspiders", private=True)
    brain.remember("Ada", "diagnosis", "hushasthma")
    brain.undo(brain.remember("Ada", "hides", "hushundone", private=True).id)
    brain.remember("Ada", "works at", "the mill", one=True, since="2020-01-01")
    brain.remember("Ada", "works at", "hushbank", one=True, private=True)
    brain.merge("Hushname", "Ada")
    brain.propose("Ada", "plays", "rawchess", evidence="Daily/2026-01-02.md", quote="Ada plays rawchess.")
    brain.approve(brain.review().cards)
    brain.record_gap("Where is the rawgap?")
    brain.ask("What does Ada fear?", keyword=True)
    brain.feedback("unhelpful", "hushreason")
    brain.report("weekly")
    brain.stage(claude_log(tmp_path / "one.jsonl", user("We decided on rawtalk."), assistant("Noted.")))
    mail = "From: a@example.com\nSubject: {0}\nDate: Mon, 4 Jan 2021 10:00:00 +0000\n\n{0}\n"
    for word, choices in (
        ("rawmail", {}),
        ("hushmail", {"trust": True, "private": True}),
        ("openmail", {"trust": True}),
    ):
        (tmp_path / f"{word}.eml").write_text(mail.format(word))
        brain.ingest(tmp_path / f"{word}.eml", **choices)
    brain.status()
    vault.write("Marked (conflicted copy 2026-01-01).md", "[[Ada]] is hushrival.\n")
    return vault


HUSHED = [
    "name",
    "alias",
    "debt",
    "marked",
    "rival",
    "unclear",
    "moved",
    "scan",
    "twin",
    "spiders",
    "asthma",
    "undone",
    "bank",
    "reason",
    "mail",
    "section",
]
RAW = ["chess", "thought", "gap", "talk", "mail"]


def test_what_is_private_or_raw_goes_to_its_person_alone(team, secretive, cluster):
    imported(team, secretive, team.member)

    shared, own = everything(cluster, team.tenant.shared), everything(cluster, team.member.person.own)
    assert "hush" not in shared and [word for word in RAW if f"raw{word}" in shared] == []
    assert [word for word in HUSHED if f"hush{word}" not in own] + [w for w in RAW if f"raw{w}" not in own] == []
    assert "openmail" in shared
    with visit(team.owner) as brain:
        assert claims(brain, "Ada") == ["likes: tea", "lives in: Lima"]  # the mill is no longer true
    with visit(team.member) as brain:
        assert found(brain, "hushmoved") == ["Private/Moved.md"]
        assert {"fears: hushspiders", "plays: rawchess", "lives in: Lima"} <= set(claims(brain, "Ada"))


def test_captures_can_be_given_to_the_team_later_but_never_what_is_private(team, secretive, cluster):
    assert "Daily/2026-01-02.md" in imported(team, secretive).left_behind.notes
    assert imported(team, secretive, captures=True).team.records

    shared = everything(cluster, team.tenant.shared)
    assert "hush" not in shared and [word for word in RAW if f"raw{word}" not in shared] == []
    with in_team(team) as brain:
        assert "plays: rawchess" in claims(brain, "Ada") and found(brain, "rawthought") == []
    again = imported(team, secretive, captures=True).team
    assert (again.notes, again.records, again.events) == ([], 0, 0)


def test_a_value_that_was_corrected_privately_stays_history(team, vault, brain, cluster):
    vault.write("Ada.md", "---\nemployer: Tarnwick\ncity: Lima\n---\nShe throws pots.\n")
    brain.adopt("Ada.md")
    brain.remember("Ada", "employer", "Vexmoor", private=True)
    imported(team, vault, team.owner)
    for member, own in ((team.member, []), (team.owner, ["employer: Vexmoor"])):
        with visit(member) as there:
            assert claims(there, "Ada") == ["city: Lima", *own]
    assert "vexmoor" not in everything(cluster, team.tenant.shared)
    assert imported(team, vault, team.owner).team.records == 0


def test_a_teams_export_moves_whole_to_another_tenant(team, team_server, vault, brain, tmp_path):
    vault.write("Inbox/Idea.md", "A shared idea.\n")
    brain.record_gap("Where is the spare key?")
    imported(team, vault, captures=True)
    back, other = exported(team, tmp_path / "back"), team_server.tenant()
    whole = history(back)
    back.write("Private/Later.md", "Written after the export.\n")

    assert imported(other, back).left_behind.notes == ["Private/Later.md"]
    again = exported(other, tmp_path / "again")
    assert history(again) == whole and list(again.snapshot()) == ["Inbox/Idea.md"]


def test_a_contract_waits_in_a_team_and_in_its_export_until_it_is_vetted(team, vault, tmp_path):
    vault.write("Rule.md", CONTRACT + "The kiln needs two people.\n")
    assert imported(team, vault).contracts == ["Rule.md"]
    with in_team(team) as served, exported(team, tmp_path / "back").open() as local:
        assert [found(served, "kiln"), found(local, "kiln")] == [[], []]
        assert titles(served) == titles(local) == ["Rule.md: cite this note?"]
    imported(team, vault, vet_contracts=True)
    with in_team(team) as served:
        assert (found(served, "kiln"), titles(served)) == (["Rule.md"], [])


def test_the_vaults_rules_come_with_it(team, vault, brain):
    vault.set_policy("private_folders: [Secrets]\ncapture_folders: [Inbox]")
    vault.write("Secrets/Plan.md", "The kiln is for sale.\n")
    vault.write("Journal/Minutes.md", "The kiln was mended.\n")
    brain.adopt(".")
    imported(team, vault, team.member)
    hits = team.member.call("search", query="kiln", token=team.member.agent_token)["hits"]
    assert [hit["path"] for hit in hits] == ["Journal/Minutes.md"]
    assert len(team.member.call("search", query="kiln")["hits"]) == 2


@pytest.fixture
def second(tmp_path):
    other = Vault(tmp_path / "second")
    Brain.init(other.path).close()
    with other.open() as opened:
        yield other, opened


def test_a_second_vault_joins_the_first(team, vault, brain, second):
    for (one, its_brain), name in (((vault, brain), "First"), (second, "Second")):
        one.write(f"{name}.md", f"The {name} kiln.\n")
        its_brain.adopt(".")
        imported(team, one)
    with in_team(team) as served:
        assert found(served, "kiln") == ["First.md", "Second.md"]


@pytest.mark.parametrize("trouble", ["other files named kiln.md", "would vet Kiln.md", "forgotten in the vault"])
def test_an_import_that_would_harm_what_is_there_writes_nothing(team, vault, brain, second, cluster, trouble):
    vault.write("Kiln.md", "Nobody vetted this.\n")
    brain.remember("Zebulon", "likes", "tea")
    imported(team, vault)
    other, its_brain = second
    other.write("Private/Own.md", "Mine.\n")
    if "named" in trouble:
        other.write("kiln.md", "Another.\n")
    elif "vet" in trouble:
        its_brain.adopt(".", standing=True)
    else:
        its_brain.remember("Zebulon", "likes", "jam")
        its_brain.forget("Zebulon")
    spaces = team.tenant.shared, team.member.person.own
    before = [everything(cluster, space) for space in spaces]
    with pytest.raises(InputError, match=trouble):
        imported(team, other, team.member)
    assert [everything(cluster, space) for space in spaces] == before


def test_what_the_team_forgot_doesnt_return_with_an_import(team, vault, brain, cluster):
    brain.remember("Zebulon", "likes", "tea")
    imported(team, vault)
    with in_team(team) as served:
        served.forget("Zebulon")
    brain.remember("Zebulon", "likes", "jam")
    imported(team, vault)
    assert "zebulon" not in everything(cluster, team.tenant.shared)


def test_a_vault_that_is_incomplete_or_too_large_is_refused(team, vault):
    vault.write("Big.md", "word " * 300_000)
    with pytest.raises(InputError, match="more than the 1 MB"):
        imported(team, vault, most_mb=1)
    shutil.rmtree(vault.path / "_garner/journal")
    with pytest.raises(JournalError):
        imported(team, vault)


def test_links_and_hidden_files_stay_behind(team, vault, tmp_path, cluster):
    (tmp_path / "outside.txt").write_text("hushoutside")
    vault.write("Note.md", "![[link.txt]] ![[.env]]\n")
    vault.write(".env", "hushenv")
    for path in ("link.txt", "Link.md", "_garner/link.md"):
        (vault.path / path).symlink_to(tmp_path / "outside.txt")
    done = imported(team, vault, team.member)
    assert {one.path for one in done.skipped} == {"link.txt", "Link.md", "_garner/link.md"}
    assert "hush" not in everything(cluster, team.tenant.shared) + everything(cluster, team.member.person.own)


def test_each_archive_holds_one_space_and_opens_as_a_vault(team, tmp_path):
    team.owner.call("remember", subject="Ada", predicate="likes", value="tea")
    for person, value in ((team.owner, "wasps"), (team.member, "spiders")):
        person.call("remember", space="mine", subject="Ada", predicate="fears", value=value)
    for person, space, expected in ((team.owner, "team", "likes: tea"), (team.member, "mine", "fears: spiders")):
        with visit(person, space) as brain:
            zipfile.ZipFile(io.BytesIO(export_archive(brain))).extractall(tmp_path / space)
        with Vault(tmp_path / space).open() as local:
            assert claims(local, "Ada") == [expected]
            assert local.doctor().healthy
    with visit(team.member) as brain, pytest.raises(RefusedError):
        export_archive(brain)


def test_the_commands_move_the_example_vault(team, team_server, tmp_path):
    def run(*arguments):
        return CliRunner().invoke(command_line, ["server", *map(str, arguments), "--tenant", team.tenant.name])

    save_settings(team_server.settings)
    household, out = shutil.copytree(EXAMPLES / "household", tmp_path / "household"), tmp_path / "out"
    with Brain.init(household) as brain:
        brain.adopt(".")
    assert "The team would get 16 notes" in run("import", household, "--dry-run").stdout
    assert "needs --person" in run("import", household, "--private").stderr
    whole = json.loads(run("import", household, "--private", "--person", team.member.name, "--json").stdout)
    assert (whole["team"], len(whole["own"]["notes"])) == (None, 21)
    assert "Left behind as private or raw: 5 notes" in run("import", household).stdout
    assert "Wrote 16 notes" in run("export", out).stdout
    assert "not an empty folder" in run("export", out).stderr
    assert out.stat().st_mode & 0o077 == 0 and not (out / "Private").exists()


def test_a_mirror_arrives_as_it_was_synced_unless_it_is_private(team, vault, brain, tmp_path, cluster):
    needs_program("git")
    for name, text in (("handbook", "The kiln needs two people."), ("hushbook", "The kiln is hushsold.")):
        Vault(tmp_path / name).write("Kiln.md", text)
        for words in ("init -qb main", "add .", "-c user.name=Ada -c user.email=ada@example.com commit -qm One"):
            subprocess.run(["git", *words.split()], cwd=tmp_path / name, check=True)
        brain.add_mirror(tmp_path / name, private=name == "hushbook")
    imported(team, vault, team.member)
    assert "hush" not in everything(cluster, team.tenant.shared)
    for person, names in ((team.owner, ["handbook"]), (team.member, ["handbook", "hushbook"])):
        assert sorted(hit["mirror"]["name"] for hit in person.call("search", query="kiln")["hits"]) == names
