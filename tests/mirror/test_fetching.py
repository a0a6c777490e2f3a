import os
import shutil
import socket
from pathlib import Path

import msgspec
import pytest
from git_repos import GitServer
from support import Vault, found, stored

from garner.errors import InputError, RefusedError
from garner.index import mirrors
from garner.intake.mirror import git
from garner.intake.mirror.address import address_of
from garner.rules.constitution import Action
from garner.store.change import Change

LOGIN = "robot:s3same%2Fopen"


def home_files():
    return [file for file in Path(os.environ["GARNER_HOME"]).rglob("*") if file.is_file()]


def test_credentials_reach_the_server_and_one_private_file(brain, vault, repo, host):
    host.login = "robot:s3same/open"
    with pytest.raises(InputError, match="Authentication failed") as refused:
        brain.add_mirror(host.url(repo, "robot:s3same-wrong"))
    assert (brain.mirrors(), "s3same" in str(refused.value)) == ([], False)
    added = brain.add_mirror(host.url(repo, LOGIN))
    (hit,) = brain.search("tuesdays", keyword=True).hits
    assert hit.mirror.url == f"{host.url(repo)}/blob/{added.commit}/deploys.md"
    host.login = "robot:changed"
    failed = brain.sync_mirrors()
    assert failed[0].failure
    shown = msgspec.json.encode([added, hit, failed, brain.mirrors(), brain.log()])
    assert not any(b"s3same" in data or b"robot" in data for data in [shown, *stored(vault).values()])
    holders = [file for file in home_files() if b"s3same" in file.read_bytes()]
    assert [(file.name, file.stat().st_mode & 0o777) for file in holders] == [("mirrors.json", 0o600)]
    brain.remove_mirror("handbook")
    assert not any(b"s3same" in file.read_bytes() or "mirroring" in file.parent.parts for file in home_files())


def test_the_owners_own_helper_is_used_but_not_given_a_token(brain, repo, host, tmp_path, monkeypatch):
    kept = tmp_path / "credentials"
    kept.write_text(f"http://ada:hers@{host.host}\n")
    (tmp_path / "config").write_text(f"[credential]\nhelper = store --file={kept.as_posix()}\n")
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", str(tmp_path / "config"))
    for host.login, given in (("ada:hers", "ada"), ("robot:s3same", "robot:s3same")):
        assert brain.add_mirror(host.url(repo, given)).files == 2
    assert "s3same" not in kept.read_text()


def test_a_redirect_gets_no_credentials(brain, repo, host):
    with GitServer(repo.path.parent) as other:
        host.moved_to, other.login = other.host, "robot:s3same/open"
        with pytest.raises(InputError):
            brain.add_mirror(host.url(repo, LOGIN))
        assert {given for _, given in other.requests} == {None}


def test_a_fetch_that_fails_at_any_request_prunes_nothing(brain, repo, host):
    as_of = brain.add_mirror(host.url(repo)).commit
    repo.commit({"deploys.md": None, **{f"{number}.md": f"Rule {number}.\n" for number in range(30)}})
    for answered in range(12):  # fewer than the files, which come in one request
        host.left = answered
        (synced,) = brain.sync_mirrors()
        if not synced.failure:
            break
        assert (synced.commit, synced.files, len(found(brain, "tuesdays"))) == (as_of, 2, 1)
    assert (answered > 4, synced.failure, synced.pruned, synced.added) == (True, None, 1, 30)


def test_a_silent_server_is_given_up_on(brain, monkeypatch):
    monkeypatch.setattr(git, "MAX_SECONDS", 0.3)
    with socket.create_server(("127.0.0.1", 0)) as silent, pytest.raises(InputError, match="didn't finish"):
        brain.add_mirror(f"http://127.0.0.1:{silent.getsockname()[1]}/handbook")


def test_another_machine_cites_a_mirror_but_never_fetches_it(brain, vault, repo, host, tmp_path, monkeypatch):
    brain.add_mirror(host.url(repo))
    host.requests.clear()
    with monkeypatch.context() as patch:
        patch.setenv("GARNER_HOME", str(tmp_path / "other home"))
        with vault.open() as other:
            assert (len(found(other, "tuesdays")), other.mirrors()[0].syncs_here) == (1, False)
            assert other.nightly(keyword=True).mirrors == []
            with pytest.raises(RefusedError, match="added elsewhere"):
                other.sync_mirrors("handbook")
            other.remove_mirror("handbook")
    assert (brain.sync_mirrors(), found(brain, "tuesdays"), host.requests) == ([], [], [])


def test_a_record_in_the_vault_cannot_change_what_is_fetched(brain, repo, host):
    brain.add_mirror(host.url(repo), folders="people")

    def alter(space):
        ((record, mirror),) = mirrors.in_force(space.db, mirrors.Mirror)
        change = Change(brain.actor, Action.MIRROR)
        change.supersede([record.id])
        change.add(msgspec.structs.replace(mirror, folders=(), branch="feature"))
        space.commit(change)

    brain._changing(alter)
    host.requests.clear()
    assert (brain.sync_mirrors(), host.requests) == ([], [])


def test_two_machines_that_synced_apart_claim_the_older_commit_until_the_next_sync(vault, repo, tmp_path, monkeypatch):
    with vault.open() as brain:
        brain.add_mirror(repo.path)
    copy = Vault(shutil.copytree(vault.path, tmp_path / "copy"))
    older = repo.commit({"deploys.md": "Deploys happen on Mondays.\n"})
    with vault.open() as brain:
        brain.sync_mirrors()
    newer = repo.commit({"deploys.md": "Deploys happen on Fridays.\n"})
    with monkeypatch.context() as patch:
        patch.setenv("GARNER_HOME", str(tmp_path / "other home"))
        with copy.open() as other:
            other.add_mirror(repo.path)
    for file, data in stored(copy).items():
        if not (vault.path / file.relative_to(copy.path)).exists():
            vault.write(file.relative_to(copy.path), data)
    with vault.open() as brain:
        for commit in (older, newer):
            (hit,) = brain.search("deploys", keyword=True).hits
            assert (hit.text, hit.mirror.commit) == ("Deploys happen on Fridays.", commit)
            brain.sync_mirrors()


@pytest.mark.parametrize(
    "given",
    [
        "",
        "--upload-pack=x",
        "ext::helper",
        "git://example.org/a",
        "http://example.org/a",
        "ssh://-oOption/a",
        "ssh://git:hunter2@example.org/a",
        "https://me:12/hunter2@example.org/a",
        "https://me:hunter2#@example.org/a",
        "https://me:hunter2%0Ahost=x@example.org/a",
        "https://example.org/a?token=hunter2",
        "me:hunter2@example.org/a",
        "no/such/folder",
    ],
)
def test_an_unusable_address_is_refused_without_being_repeated(given):
    with pytest.raises(InputError) as refused:
        address_of(given)
    assert "hunter2" not in str(refused.value)


@pytest.mark.parametrize(
    ("given", "link"),
    [
        ("git@example.org:team/handbook.git", "https://example.org/team/handbook/blob/{commit}/{path}"),
        ("ssh://git@example.org:2222/team/handbook", "https://example.org/team/handbook/blob/{commit}/{path}"),
        ("https://token@example.org/handbook.git/", "https://example.org/handbook/blob/{commit}/{path}"),
    ],
)
def test_an_address_gives_a_name_and_a_link(given, link):
    assert (address_of(given).name, address_of(given).link) == ("handbook", link)
