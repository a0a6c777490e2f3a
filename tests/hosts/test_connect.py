import asyncio
import json
import shutil
from fnmatch import fnmatchcase

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from mcp import Client, StdioServerParameters
from support import at_a_terminal

from garner import Brain
from garner.cli import COMMANDS
from garner.cli import garner as program
from garner.errors import InputError, RefusedError, StaleError
from garner.hosts import permissions, registry
from garner.hosts.config import Config
from garner.hosts.connecting import HOSTS
from garner.hosts.launch import Launch
from garner.hosts.syntax.json import Json

SAMPLES = {
    "claude-code": ['{\n  "said": "a\u2028b }",\n  "mcpServers": {\n    "mail": {"env": {"KEY": "s3cret"}}\n  }\n}'],
    "claude-desktop": ['{"mcpServers":{"mail":{"env":{"KEY":"s3cret"}}}}', '{\n\t"mcpServers": {}\n}\n', "{}", ""],
    "cursor": ['{\n    "mcpServers": {\n        "mail": {"url": "https://a.example/s3cret"} // mine\n    }\n}\n'],
    "openclaw": [
        "// top\n{\n  gate: { token: 's3cret' }, /* } */\n  mcp: {\n    servers: {\n      // none\n    },\n  },\n}\n",
        "{ a: 0x1F, }",
    ],
    "codex": [
        '# mine\nmodel = "x"\n\n[mcp_servers.mail]\nenv = { KEY = "s3cret" }\n\n# last\n[tui]\nx  =  1',
        "mcp_servers = { mail = { command = 's3cret' } }\n",
        "[mcp_servers]\n",
        "# only a comment\n",
    ],
    "hermes": [
        "# 🌱\nmodel:   x\nmcp_servers:  # mine\n    # mail\n    mail:\n        args: [s3cret]\n\n# end\nall:\n  - a\n",
        "key: s3cret",
        "mcp_servers: {}\n",
        "mcp_servers:\n# none\nkey: s3cret\n",
        "mcp_servers: {mail: {command: s3cret}}\n",
        "# only a comment\n",
    ],
}


def put(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return path


def files_in(home):
    return {file: file.read_bytes() for file in home.rglob("*") if file.is_file() and "garner home" not in file.parts}


def servers(host):
    return Config(HOSTS[host].settings()).get(HOSTS[host].servers) or {}


def is_subsequence(part, whole):
    rest = iter(whole)
    return all(letter in rest for letter in part)


@pytest.mark.parametrize("as_saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")], ids=["lf", "bom-crlf"])
@pytest.mark.parametrize(("host", "text"), [(host, text) for host in SAMPLES for text in [*SAMPLES[host], None]])
def test_connecting_only_adds_and_removing_restores_every_byte(brain, home, host, text, as_saved):
    file = HOSTS[host].settings()
    if text is not None:
        put(file, as_saved(text))
    before, local = files_in(home), Launch.of(brain.root).local
    assert "s3cret" not in str(brain.connect(host))
    assert servers(host)["garner"]["args"][-4:] == ["--vault", str(brain.root), "--as", HOSTS[host].title]
    assert is_subsequence(before.get(file, b""), file.read_bytes())
    assert registry.connected(local) == [host]
    connected = files_in(home)
    assert brain.connect(host).changes == []
    assert files_in(home) == connected
    assert "s3cret" not in str(brain.connect(host, remove=True))
    assert (files_in(home), registry.connected(local)) == (before, [])
    assert brain.connect(host, remove=True).changes == []


_VALUES = st.recursive(
    st.none() | st.integers() | st.text('"\\/*{},: é\n'),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text('"\\/a:'), inner, max_size=3),
    max_leaves=8,
)


@settings(max_examples=100)
@given(st.dictionaries(st.text('"\\/a:'), _VALUES, max_size=4), _VALUES, st.sampled_from([None, 0, 2, "\t"]))
def test_json_edits_are_exact(data, value, indent):
    text = json.dumps({"in": data}, indent=indent)
    edited = Json().put(text, ("in", "new"), value)
    assert json.loads(edited) == {"in": {**data, "new": value}}
    assert Json().drop(edited, ("in", "new")) == text
    for key in data:
        assert json.loads(Json().drop(text, ("in", key))) == {"in": {k: v for k, v in data.items() if k != key}}


@pytest.mark.parametrize(
    ("host", "text", "cause"),
    [
        ("claude-code", '{"key": "s3cret",\n}', "line [12]"),
        ("claude-desktop", '{"mcpServers": []}', "`mcpServers` should be a mapping"),
        ("cursor", "[]", "mapping of settings"),
        ("cursor", "{}".encode("utf-16"), "UTF-8"),
        ("claude-desktop", "[" * 100_000, "too deeply"),
        ("openclaw", "{\n key: 's3cret' a }", "line 2"),
        ("codex", "key = s3cret", "line 1"),
        ("hermes", "a: 1\nkey: [s3cret\n", "line 3"),
        ("hermes", "a: &s\n  mail: {}\nmcp_servers: *s\n", "by hand"),
    ],
    ids=range(9),
)
def test_a_broken_file_is_refused_with_its_cause(brain, home, host, text, cause):
    put(HOSTS[host].settings(), text)
    before = files_in(home)
    with pytest.raises(InputError, match=cause) as refusal:
        brain.connect(host)
    assert "s3cret" not in str(refusal.value)
    assert files_in(home) == before


@pytest.mark.parametrize("later", ["\n# mine\n[tui]\nx = 1\n", "# mine\n[tui]\n", "[mcp_servers.garner-2]\n"])
def test_removing_an_edited_table_keeps_what_came_after_it(brain, later):
    file = put(HOSTS["codex"].settings(), 'model = "x"\n')
    brain.connect("codex")
    put(file, file.read_text(encoding="utf-8").replace("\nargs", "\n# slow\nstartup_timeout_sec=30\nargs") + later)
    brain.connect("codex", remove=True)
    assert file.read_text().split() == f'model = "x"\n{later}'.split()


def test_a_link_and_permissions_are_kept_and_a_rival_write_is_not_lost(brain, home):
    real = put(home / "dotfiles/mcp.json", "{}")
    real.chmod(0o640)
    (home / ".cursor").mkdir()
    (home / ".cursor/mcp.json").symlink_to(real)
    with pytest.raises(StaleError):
        brain.connect("cursor", confirm=lambda planned: put(real, '{"a": 1}'))
    assert real.read_text() == '{"a": 1}'
    brain.connect("cursor")
    assert (home / ".cursor/mcp.json").is_symlink()
    assert (real.stat().st_mode & 0o777, "garner" in real.read_text()) == (0o640, True)


def test_two_vaults_share_the_rules_and_either_can_leave_first(brain, home):
    put(home / ".claude/settings.json", '{\n  "hooks": {\n    "SessionEnd": [{"hooks": []}]\n  }\n}\n')
    before = files_in(home)
    (home / "Work Notes").mkdir()
    with Brain.init(home / "Work Notes") as second:
        brain.connect("claude-code")
        second.connect("claude-code")
        assert list(servers("claude-code")) == ["garner", "garner-work-notes"]
        assert {file.name for file in (home / ".claude/skills").iterdir()} == {"dream", "dream-work-notes"}
        brain.connect("claude-code", remove=True)
        assert second.connect("claude-code").changes == []
        second.connect("claude-code", remove=True)
    shutil.rmtree(home / "Work Notes")
    assert files_in(home) == before


def test_what_the_person_wrote_is_left_alone(brain, home):
    own = {"command": "garner", "args": ["mcp", "--read-only", "--vault", str(brain.root)]}
    put(home / ".claude.json", json.dumps({"mcpServers": {"garner": own}}))
    put(home / ".claude/settings.json", '{"permissions": {"ask": ["Bash(*garner* forget*)"]}}')
    put(home / ".claude/skills/dream/SKILL.md", "Mine.")
    before = files_in(home)
    assert "left as it is" in brain.connect("claude-code").notes[0]
    assert servers("claude-code") == {"garner": own}
    assert (home / ".claude/skills/garner-dream/SKILL.md").exists()
    brain.connect("claude-code", remove=True)
    assert files_in(home) == before


@pytest.mark.parametrize("host", HOSTS)
def test_a_moved_python_is_replaced_and_a_lost_receipt_does_not_stop_removal(brain, home, host, monkeypatch):
    brain.connect(host)
    receipt = Launch.of(brain.root).local / "hosts" / f"{host}.json"
    connected_at = receipt.stat().st_mtime_ns
    monkeypatch.setattr("sys.executable", "/moved/python")
    brain.connect(host)
    assert receipt.stat().st_mtime_ns == connected_at
    assert [server["command"] for server in servers(host).values()] == ["/moved/python"]
    shutil.rmtree(Launch.of(brain.root).local / "hosts")
    brain.connect(host, remove=True)
    assert files_in(home) == {}


def test_the_servers_start_as_written_and_only_the_subagent_is_a_curator(brain, home, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    brain.connect("claude-code")
    skill, subagent = (
        yaml.safe_load((home / "elsewhere" / name).read_text(encoding="utf-8").split("---\n")[1])
        for name in ("skills/dream/SKILL.md", "agents/garner-curator.md")
    )
    assert (skill["name"], set(skill)) == ("dream", {"name", "description", "metadata"})
    assert subagent["tools"] == "mcp__garner-curator"

    async def tools(server):
        environment = {**server["env"], "HF_HUB_OFFLINE": "1"}
        started = StdioServerParameters(command=server["command"], args=[*server["args"], "--keyword"], env=environment)
        async with Client(started) as client:
            return {tool.name for tool in (await client.list_tools()).tools}

    usual = asyncio.run(tools(json.loads((home / "elsewhere/.claude.json").read_bytes())["mcpServers"]["garner"]))
    assert {"search"} < usual < asyncio.run(tools(subagent["mcpServers"][0]["garner-curator"]))


def test_every_command_is_classed_once():
    free = ("ask", "capture", "page", "pages", "read", "status", "sync", "why")
    assert sorted([*permissions.GUARDED, *permissions.GUARDED_WITH, *free]) == sorted(COMMANDS)
    for name, options in permissions.GUARDED_WITH.items():
        assert set(options) <= {option for param in program.get_command(None, name).params for option in param.opts}


def test_the_rules_catch_the_usual_spellings():
    def asks(line):
        return any(fnmatchcase(line, pattern) for pattern in permissions.patterns())

    assert all(map(asks, ["garner forget 1", "'/a b/garner' adopt .", "python -m garner ingest a.eml --trust"]))
    assert not any(map(asks, ["garner search pickup", "garner ingest a.eml", "git merge main"]))


def test_an_agent_may_not_connect(agent):
    with pytest.raises(RefusedError):
        agent.connect("cursor")


def test_the_command_shows_the_change_and_asks(vault, garner, home, stand_in):
    shown = garner("connect", "codex", "--dry-run", env={"PYTHONIOENCODING": "cp1252"}).stdout
    assert "@@ mcp_servers.garner @@" in shown and "Đà Lạt" in shown
    at_a_terminal(vault, ["connect", "cursor"], [("Make this change?", "n\n")])
    assert files_in(home) == {}
    stand_in("claude")
    dialogue = [("Make this change?", "y\n"), ("earlier conversations too?", "y\n"), ("for dreaming?", "y\n")]
    assert "to Anthropic" in at_a_terminal(vault, ["connect", "claude-code"], dialogue)
    with vault.open() as brain:
        assert [named.purpose for named in brain.models().models] == ["dream"]
