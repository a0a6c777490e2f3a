"""From an empty database to a working server, by the commands that an operator types."""

import json
import os
import stat
import subprocess
import sys
from urllib.parse import urlsplit

import psycopg
import pytest
from click.testing import CliRunner
from psycopg.conninfo import make_conninfo
from team import Browser, save_settings, shown_once

from garner.cli import garner
from garner.errors import InputError
from garner.server import settings
from garner.server.cluster import free_port
from garner.server.flags import Flag
from garner.store.change import new_id


def server(*arguments):
    return CliRunner().invoke(garner, ["server", *arguments])


def told(*arguments):
    done = server(*arguments, "--json")
    assert done.exit_code == 0, done.output
    return json.loads(done.stdout)


def join(browser, link):
    return shown_once(browser.post("/join", data={"invitation": urlsplit(link).query.partition("=")[2]}))


@pytest.fixture
def configured(team_server):
    save_settings(team_server.settings)


def test_init_then_run_then_the_first_owner_joins(cluster, monkeypatch, tmp_path):
    with psycopg.connect(cluster.url(), autocommit=True) as db:
        db.execute(f"CREATE ROLE {(name := f'garner_{new_id()}')} LOGIN CREATEROLE PASSWORD 'the-admins'")
        db.execute(f"CREATE DATABASE {name} OWNER {name}")
    database = make_conninfo(cluster.url(name), user=name, password="the-admins")  # as a hosted one gives: no superuser
    url, init = f"http://127.0.0.1:{free_port()}", ("init", "--database", database, "--tenant", "Pottery")
    told(*init, "--url", url, "--owner", "Olive")
    written = settings.path().read_text()
    assert stat.S_IMODE(settings.path().stat().st_mode) == 0o600
    assert "the-admins" not in written
    settings.path().write_text(f"# Ours\nkeyword = true\n{written}")
    link = told(*init, "--owner", "Olive")["invitation"]  # the first was lost

    command = [sys.executable, "-m", "garner", "server", "run"]
    with (
        subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as node,
        Browser(base_url=url, trust_env=False, timeout=60) as browser,
    ):
        try:
            assert node.stdout.readline() == f"Listening on {url}\n"
            join(browser, link)
            assert "Owner in Pottery" in browser.get("/account").text
            assert told(*init)["invitation"] is None  # as after an upgrade
            assert browser.get("/").status_code == 200
        finally:
            node.terminate()
    assert node.returncode == 0
    assert settings.path().read_text() == f"# Ours\nkeyword = true\n{written}"

    monkeypatch.setenv("GARNER_HOME", str(tmp_path))
    assert "would lock its nodes out" in server(*init).output
    told(*init, "--new-passwords")
    assert [(one["name"], one["people"]) for one in told("tenants")["tenants"]] == [("Pottery", 1)]


def test_bad_input_to_init_is_explained(cluster):
    for arguments, said in [
        (("--database", "hunter2"), "is a URL such as"),
        (("--database", cluster.url("missing")), "does not exist"),
        (("--database", cluster.url(), "--url", "http://garner.example.com"), "must begin with https://"),
        (("--database", cluster.url(), "--url", "https://example.com/garner"), "only a host and port"),
    ]:
        done = server("init", *arguments)
        assert (done.exit_code, said in done.output, "hunter2" in done.output) == (1, True, False), done.output
    assert "Run `garner server init`" in server("run").output


def test_an_operator_runs_tenants(team_server, configured):
    name, browser = f"Bakery {new_id()}", team_server.client()
    tenant = ("--tenant", name.lower())
    join(browser, told("tenants", "--add", name, "--owner", "Bea")["invitation"])
    assert "already" in server("tenants", "--add", name.upper()).output
    join(team_server.client(), told("invite", "Cy", *tenant)["invitation"])
    assert [one["role"] for one in told("people", "Cy", "--role", "reviewer", *tenant)["people"]] == [
        "owner",
        "reviewer",
    ]
    assert told("flags", "mcp=off", *tenant)["flags"] == {flag: flag != "mcp" for flag in Flag}
    assert server("flags", "mpc=off", *tenant).exit_code == 2
    assert told("budget", "--daily", "7", *tenant)["allowance"]["daily"] == 7

    browser.submit("/capture", text="Rye starter")
    again = team_server.client(headers={"Garner-Space": "mine"})
    join(again, told("invite", "Bea", "--back", *tenant)["invitation"])
    assert "Rye starter" in again.get("/harvest").text

    assert "Add --yes" in server("tenants", "--delete", name).output
    told("tenants", "--delete", name, "--yes")
    assert browser.get("/").status_code == 303


def test_the_environment_overrides_the_file(configured, monkeypatch):
    given = {"URL": "HTTPS://Garner.Example.com:443/", "LIMITS_REQUEST_KB": "64", "FLAGS_DREAM": "false"}
    for name, value in (given | {"POLICY_OFF_LIMITS": "salary, layoffs", "PORT": "tcp://10.0.0.1:80"}).items():
        monkeypatch.setenv(f"GARNER_SERVER_{name}", value)
    loaded = settings.load()
    assert (loaded.url, loaded.limits.request_kb, loaded.flags) == (
        "https://garner.example.com",
        64,
        {Flag.DREAM: False},
    )
    assert loaded.policy.off_limits == ("salary", "layoffs")


@pytest.mark.parametrize(
    ("added", "said"),
    [
        ("[policy]\noff_limit = ['x']", "unknown field `off_limit`"),
        ("[flags]\nmpc = true", "mpc"),
        ("[oidc]\nissuer = 'http://id.example.com'\nclient_id = 'a'", "must begin with https"),
        ("[oidc]\nissuer = 'https://id.example.com'\nclient_id = 'a'\naudience = 'a'", "must differ"),
        ("[oidc", "can't be read"),
    ],
)
def test_bad_settings_stop_the_server(configured, added, said):
    settings.path().write_text(f"{settings.path().read_text()}\n{added}\n")
    with pytest.raises(InputError, match=said):
        settings.load()


@pytest.mark.skipif(os.name != "posix", reason="file modes")
def test_settings_that_anyone_can_read_are_refused(configured):
    settings.path().chmod(0o644)
    assert "chmod 600" in server("tenants").output
