"""The command line, MCP and the hooks, pointed at a server."""

import json
import os
import subprocess
import sys
import threading
import time
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import anyio
import msgspec
import pytest
from click.testing import CliRunner
from mcp import Client, StdioServerParameters
from support import at_a_terminal
from team import UNLIMITED, running
from transcript_logs import assistant, claude_log, said, tool, user

from garner.cli import garner as command_line
from garner.cli.remote.address import Address
from garner.errors import InputError
from garner.home import home, local_path
from garner.hosts import mailbox
from garner.server.identity import tokens
from garner.server.identity.tokens import Kind
from garner.web.api.table import CALLS

KEY = "AKIA" + "IOSFODNN7EXAMPLF"


@pytest.fixture(autouse=True)
def user_folder(tmp_path, monkeypatch):
    """So that no real host's settings are reached."""
    for name in ("CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME", "GARNER_INTERNAL"):
        monkeypatch.delenv(name, raising=False)
    for name in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(name, str(tmp_path))
    return tmp_path


def run(*arguments, **options):
    return CliRunner().invoke(command_line, list(arguments), catch_exceptions=False, **options)


def printed(*arguments):
    done = run(*arguments)
    assert done.exit_code == 0, done.output
    return done.stdout


def result(*arguments):
    return json.loads(printed(*arguments, "--json"))


@pytest.fixture
def log_in(monkeypatch):
    def as_this(member, token=None):
        assert run("login", member.server.url, input=f"{token or member.token}\n").exit_code == 0
        monkeypatch.setenv("GARNER_VAULT", member.server.url)

    return as_this


def test_a_member_is_shown_the_teams_skills_and_the_way_to_their_own_space(team, log_in):
    text = "---\nname: firing\ndescription: Fire the kiln.\n---\n\nOpen the vent.\n"
    team.owner.call("approve", cards=[team.owner.call("propose_skill", text=text)["card"]])
    log_in(team.member)
    assert "Fire the kiln." in printed("skills")
    assert f"--vault {team.server.url}/mine" in run("harvest").output


def held_tokens(member, kind):
    return [
        one
        for one in tokens.listed(member.server.node.broker, member.person.tenant, member.person.id)
        if one.kind is kind
    ]


def revoke(member, kind):
    for one in held_tokens(member, kind):
        tokens.revoke(member.server.node.broker, member.person.tenant, one.id)


def test_a_day_at_the_command_line(team, log_in):
    mine = ("--vault", f"{team.server.url}/mine")
    log_in(team.member)
    note = result("capture", "The kiln fires on Fridays 🌱")["path"]
    assert result("search", "kiln")["hits"] == []
    promoted = result("promote", note, "--summary", "The kiln fires weekly.", "--source", "Ada", *mine)["path"]
    assert "It waits for the team" in printed("share", promoted)
    printed("remember", "Ada", "lives in", "Lima")
    assert [one["status"] for one in result("share")["shares"]] == ["waiting", "waiting"]
    assert "reviewer" in run("approve", "abcd").stderr
    assert printed("status").startswith("Garner:")
    assert result("ask", "Who mends the roof?")["status"] == "none"
    assert [gap["question"] for gap in result("gaps", *mine)["gaps"]] == ["Who mends the roof?"]

    log_in(team.reviewer)
    assert result("search", "kiln")["hits"] == [] and result("status")["counts"]["cards"] == 2
    cards = {"Lima" in card["title"]: card["id"] for card in result("review")["cards"]}
    printed("reject", cards[True])
    printed("undo", cards[True])
    assert printed("approve", *cards.values()).count("Approved") == 2
    assert "│ The kiln fires on Fridays 🌱" in printed("search", "Fridays", "--limit", "1", "--since", "2020-01-01")
    assert "Ada lives in Lima. [1]" in printed("ask", "Where does Ada live?")
    assert "lives in: Lima" in printed("page", "Ada") and "Ada" in printed("pages")
    assert "signed section" in printed(
        "capture", "It cools on Sundays.", "--to", result("search", "Fridays")["hits"][0]["path"]
    )
    assert "No skills yet" in printed("skills")
    claim = result("page", "Ada")["claims"][0]["id"]
    assert "add --yes" in run("forget", claim).stderr
    assert "Erased" in printed("forget", claim, "--yes")
    assert result("ask", "Where does Ada live?")["status"] != "answered"


@pytest.mark.parametrize("name", CALLS)
def test_the_result_of_every_call_can_be_read_back(name):
    assert [msgspec.json.Decoder(kind) for kind in CALLS[name].results]


@pytest.mark.parametrize(
    "words", ["init", "sync", "doctor", "ingest .", "export out", "dream", "nightly", "serve", "model"]
)
def test_what_needs_a_folder_is_refused(words, user_folder, monkeypatch):
    monkeypatch.chdir(user_folder)
    done = run(*words.split(), "--vault", "https://garner.invalid")
    assert done.exit_code and "folder" in done.stderr and not list(user_folder.iterdir())


@pytest.mark.parametrize(
    "url",
    [
        "http://garner.invalid", "http://127.0.0.1.invalid", "ftp://garner.invalid", "https://", "https://a b.invalid",
        "https://me:hush@garner.invalid", "https://garner.invalid/?token=hush", "https://garner.invalid/hush",
        "https://garner.invalid:99999", "https://${HOME}.invalid",
    ],
)  # fmt: skip
def test_an_address_that_is_unsafe_or_malformed_is_refused(url):
    with pytest.raises(InputError) as refused:
        Address.of(url)
    assert "hush" not in str(refused.value)


def test_an_address_has_one_spelling():
    assert Address.of(" HTTPS://Garner.Example:443/team/").url == "https://garner.example"
    assert Address.of("http://[::1]:81/mine").url == "http://[::1]:81/mine"


def test_a_login_is_checked_kept_privately_and_removed(team, log_in):
    url = team.server.url
    assert "doesn't know that token" in run("login", url, input="garner_wrong\n").stderr
    assert "no token" in run("login", url, input="two wörds\n").stderr
    assert f"garner login {url}" in run("search", "x", "--vault", url).stderr
    log_in(team.member)
    [file] = (home() / "logins").glob("*.json")
    assert (file.stat().st_mode & 0o777, file.parent.stat().st_mode & 0o777) == (0o600, 0o700)
    assert printed("login") == f"{url}  Mina (member, {team.tenant.name})\n"
    revoke(team.member, Kind.PERSON)
    assert "revoked" in run("search", "x").stderr
    assert result("logout")["removed"] and not file.exists()


@pytest.fixture
def elsewhere():
    """Another server of this test's, which notes each request and answers as it is told."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.seen.append(self.path)
            self.send_response(server.status)
            self.send_header("Location", "/moved")
            self.end_headers()
            self.wfile.write(b"<html>")

        do_POST = do_GET

        def log_message(self, *arguments):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.seen, server.status, server.url = [], 200, f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_token_goes_to_its_origin_alone(team, log_in, elsewhere, monkeypatch):
    for name in ("http_proxy", "HTTP_PROXY"):
        monkeypatch.setenv(name, elsewhere.url)
    for name in ("no_proxy", "NO_PROXY"):
        monkeypatch.delenv(name, raising=False)
    log_in(team.member)
    assert "isn't logged in" in run("search", "x", "--vault", elsewhere.url).stderr
    assert elsewhere.seen == []
    for elsewhere.status, message in ((307, "doesn't follow"), (200, "can read"), (502, "answered 502")):
        assert message in run("login", elsewhere.url, input="token\n").stderr
    assert elsewhere.seen == ["/api/v1/me"] * 3


def test_an_agent_gets_a_token_of_its_own_and_no_other_once_it_is_revoked(team, log_in):
    log_in(team.owner)
    for text in ("One thought", "Another"):
        printed("capture", text, "--as", "Scout")
    assert [one.name for one in held_tokens(team.owner, Kind.AGENT)] == ["Scout"]
    assert "Scout" in team.owner.call("search", query="thought", unvetted=True, space="mine")["hits"][0]["author"]
    revoke(team.owner, Kind.AGENT)
    assert "revoked" in run("capture", "A third", "--as", "Scout").stderr
    log_in(team.owner)
    printed("capture", "A third", "--as", "Scout")


def test_a_connected_host_reaches_the_servers_tools_as_an_agent(team, log_in, user_folder):
    log_in(team.owner)
    printed("remember", "Ada", "likes", "tea")
    printed("remember", "Ada", "fears", "spiders", "--private")
    printed("connect", "cursor")
    written = (user_folder / ".cursor/mcp.json").read_text()
    assert tokens.PREFIX not in written.replace(str(home()), "")
    entry = json.loads(written)["mcpServers"]["garner"]

    async def talk():
        async with Client(StdioServerParameters(**entry)) as client:
            assert "second brain" in client.instructions
            assert {"search", "ask", "capture"} <= {one.name for one in (await client.list_tools()).tools}
            text = (await client.call_tool("search", {"query": "Ada"})).content[0].text
            assert "likes tea" in text and "spiders" not in text
            assert (await client.call_tool("read", {"path": "Nothing.md"})).is_error
            revoke(team.owner, Kind.AGENT)
            refused = await client.call_tool("search", {"query": "Ada"})
            assert refused.is_error and "revoked" in refused.content[0].text

    anyio.run(talk)
    printed("logout")
    printed("connect", "cursor", "--remove")
    assert not (user_folder / ".cursor/mcp.json").exists()


def staged_for(member):
    with member.server.node.working_in(member.person.own) as brain:
        return said(brain)


@pytest.mark.skipif(os.name != "posix", reason="runs the hooks' shell form")
def test_the_hooks_send_a_session_to_its_persons_space_even_after_an_outage(team, log_in, user_folder):
    log_in(team.member)
    assert "sent to your own space" in printed("connect", "claude-code")
    hooks = json.loads((user_folder / ".claude/settings.json").read_bytes())["hooks"]
    local, [login] = local_path(team.server.url), (home() / "logins").glob("*.json")

    def fire(event, given=b"{}"):
        done = subprocess.run(hooks[event][0]["hooks"][0]["command"], shell=True, input=given, capture_output=True)
        assert (done.returncode, done.stderr) == (0, b"")
        deadline = time.monotonic() + 60
        while os.path.exists(mailbox.busy_marker(local)) and time.monotonic() < deadline:
            time.sleep(0.02)
        return done.stdout.decode()

    turns = user(f"We chose the blue glaze. The key is {KEY}."), *tool("Bash", "hushoutput"), assistant("Noted.")
    log = claude_log(user_folder / ".claude/projects/p/one.jsonl", *turns)
    kept = login.read_bytes()
    login.write_bytes(kept.replace(team.member.token.encode(), b"garner_expired"))
    fire("SessionEnd", json.dumps({"transcript_path": str(log)}).encode())
    assert staged_for(team.member) == [] and mailbox.queued(local)
    login.write_bytes(kept)
    assert f"the last update failed. Next: garner status --vault {team.server.url}" in fire("SessionStart")
    first, reply = staged_for(team.member)
    assert "blue glaze" in first and KEY not in first and reply == "Noted." and not mailbox.queued(local)
    assert "failed" not in mailbox.stored_status(local).line
    assert team.owner.call("search", query="glaze", unvetted=True)["hits"] == []


def test_a_long_conversation_is_sent_in_parts_and_once(logins, log_in, user_folder):
    texts = [f"Turn {number} is about " + "glaze and clay " * 300 for number in range(12)]
    turns = [(assistant if number % 6 else user)(text) for number, text in enumerate(texts)]
    claude_log(user_folder / ".claude/projects/p/long.jsonl", *turns)
    (user_folder / ".claude/projects/p/broken.jsonl").write_bytes(b"\0\xff")
    limits = msgspec.structs.replace(UNLIMITED, request_kb=16)
    with running(logins, user_folder / "node", limits=limits) as server:
        member = server.tenant().member
        log_in(member)
        first, again = (result("connect", "claude-code", "--backlog")["backlog"] for _ in range(2))
        assert [Path(problem["path"]).name for problem in first["failed"]] == ["broken.jsonl"]
        assert staged_for(member) == [text.strip() for text in texts] and again["added"] == 0


def test_the_server_trusts_nothing_in_a_conversation_that_it_is_handed(team):
    def handed(**turn):
        turns = [{"role": "person", "text": f"The key is {KEY}.", "day": "2026-01-02", "key": "0" * 32, **turn}]
        talk = {"session": {"id": "s"}, "mode": "mixed", "start": 0, "exchanges": [{"typed": "", "turns": turns}]}
        return {"host": "codex", "machine": "laptop", "origin": "s.jsonl", "talk": talk}

    assert [
        team.member.post("stage_talk", handed=handed(**bad)).status_code for bad in ({"day": "a b"}, {"key": ""})
    ] == [400, 400]
    assert team.member.post("stage_talk", token=team.member.agent_token, handed=handed()).status_code == 403
    assert team.member.call("stage_talk", handed=handed())["added"] == 1
    assert KEY not in staged_for(team.member)[0]


def test_a_vault_in_a_folder_loads_nothing_of_this(vault):
    code = "import sys; from garner.cli import garner; garner(['search', 'x', '--keyword'], standalone_mode=False); "
    code += "sys.exit(any(name.startswith(('garner.cli.remote', 'httpx2')) for name in sys.modules))"
    assert subprocess.run([sys.executable, "-c", code], cwd=vault.path, capture_output=True).returncode == 0


def test_cards_are_walked_through_at_a_terminal(team, log_in, bare_vault):
    for subject in ("Ada", "Bruno"):
        team.member.call("remember", subject=subject, predicate="likes", value="tea")
    log_in(team.reviewer)
    dialogue = [("[a]pprove", "a"), ("[a]pprove", "a")]
    assert "Decided 2 cards; 0 left." in at_a_terminal(bare_vault, ["review"], dialogue)
    assert "Erased" in at_a_terminal(bare_vault, ["forget", "Bruno"], [("Forget it", "y\n")])


def test_the_program_itself_captures_to_a_server(team, log_in, garner):
    """Only a process of its own starts as a brief command does."""
    log_in(team.member)
    done = garner("capture", "Buy clay.", "--vault", team.server.url)
    assert done.returncode == 0, done.stderr
    assert garner("search", "--keyword", "clay", "--vault", team.server.url, json=True)["hits"] == []
