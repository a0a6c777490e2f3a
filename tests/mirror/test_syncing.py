import hashlib
import shutil

import pytest
from git_repos import Repo
from support import citable, found, stored

from garner.errors import InputError, NotFoundError, RefusedError
from garner.intake.mirror import reading


def hits(brain, query):
    return brain.search(query, keyword=True).hits


def files(brain, query):
    return sorted({hit.mirror.file for hit in hits(brain, query)})


def test_a_hit_is_a_section_with_its_whole_receipt(brain, repo):
    written = repo.git("rev-parse", "HEAD")
    tip = repo.commit({"deploys.md": "Deploys happen on Fridays.\n"}, by="Bo Example", on="2026-05-06")
    brain.add_mirror(repo.path, link="https://git.example.org/handbook/blob/{commit}/{path}")
    (hit,) = hits(brain, "manager")
    assert (hit.title, hit.heading, hit.text) == ("Leave", "Leave > Sickness", "Tell your manager by nine.")
    assert (hit.lines, hit.author, hit.date, hit.way) == ((9, 9), "Ada Example", "2026-03-04", "standing")
    assert hit.hash == hashlib.sha256(repo.read("people/Time off.md").encode()).hexdigest()
    assert hit.mirror.url == f"https://git.example.org/handbook/blob/{written}/people/Time%20off.md"
    assert (hit.mirror.name, hit.mirror.branch, hit.mirror.commit) == ("handbook", "main", tip)
    assert brain.read(hit.path).mirror == hit.mirror
    (cited,) = brain.ask("When do deploys happen?", keyword=True).citations
    assert (cited.author, cited.date, cited.mirror.commit) == ("Bo Example", "2026-05-06", tip)


def test_a_sync_adds_changes_and_prunes_and_stamps_every_hit(brain, vault, repo):
    repo.commit({"old.md": "The fax is upstairs.\n"})
    brain.add_mirror(repo.path)
    gone = hits(brain, "fax")[0].path
    tip = repo.commit({"old.md": None, "new.md": "Badges are blue.\n", "deploys.md": "Deploys happen on Fridays.\n"})
    (synced,) = brain.sync_mirrors()
    assert (synced.files, synced.added, synced.changed, synced.pruned, synced.commit) == (3, 1, 1, 1, tip)
    assert files(brain, "fax tuesdays badges fridays") == ["deploys.md", "new.md"]
    assert found(brain, "tuesdays") == found(brain, "fax tuesdays", unvetted=True) == []
    assert hits(brain, "manager")[0].mirror.commit == tip
    with pytest.raises(NotFoundError):
        brain.read(gone)
    before = stored(vault)
    assert brain.sync_mirrors()[0].files == 3
    assert stored(vault) == before
    assert vault.snapshot() == {}


def test_rewritten_history_is_followed_back(brain, repo):
    first = repo.git("rev-parse", "HEAD")
    repo.commit({"deploys.md": "Deploys happen on Fridays.\n"})
    brain.add_mirror(repo.path)
    repo.git("reset", "--hard", first)
    brain.sync_mirrors()
    assert [(hit.text, hit.mirror.commit) for hit in hits(brain, "deploys")] == [("Deploys happen on Tuesdays.", first)]


def test_branches_tags_links_and_uncommitted_work_never_enter(brain, vault, repo, tmp_path):
    (tmp_path / "outside.md").write_text("canary outside\n")
    (repo.path / "link.md").symlink_to(tmp_path / "outside.md")
    repo.commit({".github/template.md": "canary hidden\n", "code.py": "canary code\n"})
    repo.git("switch", "-c", "feature")
    repo.commit({"deploys.md": "canary branch\n"})
    repo.git("tag", "main")
    repo.write("staged.md", "canary staged\n")
    repo.git("add", "staged.md")
    repo.write("people/Time off.md", "canary edited\n")
    before = repo.snapshot()
    assert (brain.add_mirror(repo.path).branch, brain.sync_mirrors()[0].files) == ("main", 2)
    assert not any(b"canary" in data for data in stored(vault).values())
    assert files(brain, "tuesdays") == ["deploys.md"]
    assert repo.snapshot() == before


def test_the_last_author_is_whoever_wrote_the_text_and_not_whoever_merged_it(brain, repo):
    repo.git("switch", "-c", "side")
    repo.commit({"side.md": "Badges are blue.\n", "deploys.md": "Deploys: Mondays.\n"}, by="Bo Example")
    repo.git("switch", "main")
    repo.commit({"deploys.md": "Deploys: Fridays.\n"})
    repo.git("merge", "side", check=False)
    repo.commit({"deploys.md": "Deploys: Mondays and Fridays.\n"}, by="Cy Example")
    brain.add_mirror(repo.path)
    authors = {hit.mirror.file: hit.author for hit in hits(brain, "badges deploys manager")}
    assert authors == {"side.md": "Bo Example", "deploys.md": "Cy Example", "people/Time off.md": "Ada Example"}


def test_what_the_gate_holds_back_and_secrets_are_never_stored(brain, vault, repo):
    key = "-----BEGIN PRIVATE KEY-----\n" + "canary0123456789AAAA\n" * 3 + "-----END PRIVATE KEY-----"
    mixed = f"Rent is due.\n\ncanary (speculation)\n\n<!-- canary -->\n\n```\n{key}\n```\n\nThe boiler is new.\n"
    kept_out = {
        "draft.md": "---\ndraft: true\n---\ncanary\n",
        "drafts/plan.md": "canary\n",
        "latin.md": b"canary caf\xe9\n",
        "huge.md": "canary " * 150_000,
    }
    repo.commit({"mixed.md": mixed.replace("\n", "\r\n"), **kept_out})
    assert {problem.path for problem in brain.add_mirror(repo.path).left_out} == kept_out.keys()
    assert not any(b"canary" in data for data in stored(vault).values())
    (hit,) = hits(brain, "boiler")
    assert hit.lines[1] == mixed.split("\n").index("The boiler is new.") + 1
    assert citable(brain, hit.path).startswith("Rent is due.")
    repo.commit({"deploys.md": kept_out["draft.md"]})
    assert (brain.sync_mirrors()[0].pruned, found(brain, "deploys")) == (1, [])


def test_private_files_and_the_policy_of_the_day_bind_agents(brain, agent, vault, repo):
    repo.commit({"pay.md": "---\nvisibility: private\n---\nBonuses are paid in May.\n"})
    brain.add_mirror(repo.path)
    every = "bonuses manager deploys"
    assert (len(files(brain, every)), files(agent, every)) == (3, ["deploys.md", "people/Time off.md"])
    vault.set_policy("private_folders: [people]\nignore: [deploys.md]")
    assert (files(brain, every), files(agent, every)) == (["pay.md", "people/Time off.md"], [])
    with pytest.raises(NotFoundError):
        agent.read(hits(brain, "manager")[0].path)
    vault.set_policy("ways: [contract]")
    assert found(brain, every) == []
    assert "rules out standing" in brain.sync_mirrors()[0].failure
    vault.set_policy("version: 1")
    brain.add_mirror(repo.path, private=True)
    assert (len(files(brain, every)), files(agent, every)) == (3, [])
    for call in (lambda: agent.add_mirror(repo.path), agent.sync_mirrors, agent.mirrors):
        with pytest.raises(RefusedError):
            call()


def test_what_is_forgotten_or_distrusted_stays_out(brain, vault, repo):
    repo.commit({"client.md": "Zorblat pays late.\n"})
    brain.add_mirror(repo.path)
    brain.forget("Zorblat")
    brain.trust(hits(brain, "deploys")[0].path, remove=True)
    repo.commit()
    assert (brain.sync_mirrors()[0].forgotten, files(brain, "zorblat deploys manager")) == (1, ["people/Time off.md"])
    assert not any(b"Zorblat" in data for data in stored(vault).values())
    assert brain.harvest().items == []
    brain.allow("Zorblat")
    brain.sync_mirrors()
    assert files(brain, "zorblat") == ["client.md"]
    brain.forget(hits(brain, "zorblat")[0].path)
    repo.commit({"client.md": "Zorblat pays on time.\n"})
    assert (brain.sync_mirrors()[0].forgotten, files(brain, "zorblat")) == (1, [])


def test_a_file_found_wrong_is_cited_again_once_it_is_corrected(brain, repo):
    brain.add_mirror(repo.path)
    brain.feedback("wrong", on=brain.ask("When do deploys happen?", keyword=True).id)
    (card,) = brain.review().cards
    brain.approve(card.id)
    assert found(brain, "deploys") == []
    repo.commit({"deploys.md": "Deploys happen on Fridays.\n"})
    brain.sync_mirrors()
    assert [hit.text for hit in hits(brain, "deploys")] == ["Deploys happen on Fridays."]


def test_a_private_mirror_hides_nothing_of_a_shared_one_of_the_same_repository(brain, agent, repo):
    brain.add_mirror(repo.path, folders="people")
    repo.commit()
    brain.add_mirror(repo.path, name="all", private=True)
    assert files(agent, "manager deploys") == ["people/Time off.md"]


def test_folders_names_and_removing(brain, repo, tmp_path):
    assert brain.add_mirror(repo.path, folders="people/").files == 1
    assert brain.add_mirror(repo.path).files == 2
    assert [(one.name, one.folders, one.files) for one in brain.mirrors()] == [("handbook", (), 2)]
    assert len(hits(brain, "manager")) == 1
    other = Repo(tmp_path / "handbook", branch="live")
    other.commit({"a.md": "Badges are blue.\n"})
    with pytest.raises(InputError, match="already mirrors"):
        brain.add_mirror(other.path)
    with pytest.raises(InputError, match="no branch named main"):
        brain.add_mirror(other.path, name="other")
    with pytest.raises(InputError, match="no Markdown to cite in docs"):
        brain.add_mirror(other.path, name="other", branch="live", folders="docs")
    brain.add_mirror(other.path, name="other", branch="live")
    assert brain.remove_mirror("handbook").pruned == 2
    assert ([one.name for one in brain.sync_mirrors()], files(brain, "badges manager")) == (["other"], ["a.md"])
    with pytest.raises(NotFoundError, match="There are: other"):
        brain.sync_mirrors("handbook")


def test_a_repository_that_is_gone_too_large_or_shallow_prunes_nothing(brain, repo, tmp_path, monkeypatch):
    as_of = brain.add_mirror(repo.path).commit
    repo.commit({"deploys.md": None, "a.md": "a\n", "b.md": "b\n"})
    with monkeypatch.context() as patch:
        patch.setattr(reading, "MAX_FILES", 2)
        assert "over 2 files" in brain.sync_mirrors()[0].failure
    repo.path.rename(tmp_path / "moved")
    assert "does not appear to be a git repository" in brain.sync_mirrors()[0].failure
    Repo(tmp_path / "unused").git("clone", "--depth=1", (tmp_path / "moved").as_uri(), str(repo.path))
    assert "shallow" in brain.sync_mirrors()[0].failure
    assert [hit.mirror.commit for hit in hits(brain, "deploys")] == [as_of]
    assert brain.mirrors()[0].failing_since
    shutil.rmtree(repo.path)
    (tmp_path / "moved").rename(repo.path)
    assert (brain.sync_mirrors()[0].pruned, brain.mirrors()[0].failing_since) == (1, None)
