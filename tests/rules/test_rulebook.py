import json

import pytest
from import_samples import mail
from support import CONTRACT, found, stored

from garner import Brain
from garner.errors import PolicyError, RefusedError
from garner.intake.rulebook import ingest_map
from garner.mcp import rulebook
from garner.mcp.replies import BYTES_PER_TOKEN
from garner.rules.policy import Policy
from garner.rules.policy_file import parse_policy

MICTLAN = """\ufeff---\r
policy_version: 4\r
agents: [Nico]\r
heading_signature: "## {date} — {agent}"\r
ingest_boundaries: {Nico: [a]}\r
protected_paths: ["Law/", "Arch"]\r
guardrail_slug_prefixes: [health-]\r
guardrail_slugs_exact: [wedding]\r
---\r
"""


@pytest.mark.parametrize(
    "setting",
    ["signature: ## {date} — {agent}", "signature: '# {date} {agent}'", "signature: '## {date} {agent} {x}'",
     "signature: '## {date}'", "retention_days: 0", "worth_keeping: [gossip]", "proactive_delivery: maybe"],
)  # fmt: skip
def test_a_bad_setting_is_named(setting):
    with pytest.raises(PolicyError, match=setting.partition(":")[0]):
        parse_policy(f"---\n{setting}\n---\n".encode())


def test_topics_sources_and_paths_match_as_people_write_them():
    policy = Policy(
        off_limits=("tax return", "café", "离婚", "C++"),
        suppressed_sources=("Claude Code", "spam.example", "client-*"),
        protected_paths=("Law", "/Notes/Budget"),
    )
    assert all(map(policy.off_limits_in, ["My TAX\nreturns.", "_cafe_", "关于离婚的事", "in c++"]))
    assert not any(map(policy.off_limits_in, ["syntax return", "cafeteria", "c"]))
    assert all(map(policy.suppresses, ["claude-code", "a@mail.spam.example", "Client_X"]))
    assert not policy.suppresses("claude", "a@nospam.example", "", None)
    assert all(map(policy.protects, ["law/a/b.md", "Notes/Budget.md", "_garner/dream.md"]))
    assert not any(map(policy.protects, ["Lawn.md", "Notes/Budget 2.md"]))


def test_agents_are_held_to_topics_and_paths(vault, brain, agent):
    vault.write("Ada.md", CONTRACT + "Ada works on the merger.\n")
    vault.write("Law/Will.md", CONTRACT)
    vault.set_policy("off_limits: [merger]\nprotected_paths: [Law/]")
    for refused in (
        lambda: agent.capture("The Merger is on."),
        lambda: agent.capture("The Merger is on.", to="Ada"),
        lambda: agent.propose("Ada", "project", "X", evidence="Ada.md", quote="works on the merger"),
        lambda: agent.capture("Fine.", to="Will"),
    ):
        with pytest.raises(RefusedError, match=r"off_limits|protected_paths"):
            refused()
    assert brain.capture("The merger is on.", to="Will").id


def test_a_suppressed_sender_is_neither_cited_nor_imported(vault, brain, tmp_path):
    (first := tmp_path / "1.eml").write_text(mail())
    (second := tmp_path / "2.eml").write_text(mail("The wheel is mended.", "Wheel"))
    brain.ingest([first], trust=True)
    vault.set_policy("suppressed_sources: [Ada@example.org]")
    assert (found(brain, "kiln"), brain.ingest([second], trust=True).withheld) == ([], 1)
    vault.set_policy("version: 2")
    assert (len(found(brain, "kiln")), found(brain, "wheel")) == (1, [])


def test_a_mictlan_policy_is_obeyed_by_a_running_process(vault, agent):
    vault.write("Ada.md", CONTRACT + "Pots.\n\n## 2026-06-25 — Nico\n\nA walrus.\n")
    with Brain.open(vault.path) as running:
        running._spaces[0].watched = True
        assert found(running, "walrus") == ["Ada.md"]
        vault.write("_system/dream-policy.md", MICTLAN)
        assert found(running, "walrus") == []
        paths = ("Law/a/b.md", "Archive/a/b.md", "x/health-log.md", "x/Wedding.md", "x/Law/a.md", "wedding-cake.md")
        assert list(map(running.policy().protects, paths)) == [True] * 4 + [False] * 2
        agent.capture("Tusks.", to="Ada")
        assert "policy:v4" in vault.read("Ada.md")
        vault.write("_system/dream-policy.md", "---\nagents: [\n---\n")
        for stopped in (lambda: found(running, "pots"), lambda: running.capture("Tusks.")):
            with pytest.raises(PolicyError, match="dream-policy"):
                stopped()
        vault.delete("_system/dream-policy.md")
        assert found(running, "walrus") == ["Ada.md"]


def test_init_adds_only_the_companion_that_is_lacking(vault):
    vault.write("_garner/dream.md", "Mine.")
    vault.delete("_garner/ingest.md")
    Brain.init(vault.path).close()
    assert (vault.read("_garner/dream.md"), "others: any" in vault.read("_garner/ingest.md")) == ("Mine.", True)


def test_the_ingest_map_says_which_hosts_this_machine_reads(vault, brain, monkeypatch):
    monkeypatch.setenv("GARNER_MACHINE", "Laptop.local")
    vault.write("_garner/ingest.md", "---\nClaude Code: laptop, mini\ncodex: [mini]\nhermes: any\nothers: none\n---\n")
    allows = ingest_map(brain._spaces[0]).allows
    assert list(map(allows, ("claude-code", "codex", "hermes", "openclaw"))) == [True, False, True, False]


def test_the_policy_tool_serves_all_three_within_the_budget(vault, agent):
    _, policy = rulebook.tools(lambda: agent)
    assert {"signature", "policy", "dream", "ingest"} <= json.loads(policy()).keys()
    vault.set_policy("reply_tokens: 1000\nprivate_folders: [/Work/Canary]\nprotected_paths: [Work/Canary/, Law/]")
    vault.write("_garner/dream.md", "Skip `Work/canary/Pay`.\n" + "Think. " * 1000)
    replies = [policy(), policy("dream")]
    while following := json.loads(replies[-1]).get("next"):
        replies.append(policy(**following))
    assert all(len(reply.encode()) <= 1000 * BYTES_PER_TOKEN and "canary" not in reply.lower() for reply in replies)
    first, *pages = map(json.loads, replies)
    assert (first["more"], first["protected_paths"]) == (["dream"], ["Law/"])
    assert "".join(page["dream"] for page in pages).count("Think.") == 1000


def _log(folder, name, *turns):
    lines = [
        {"type": "user", "sessionId": name, "uuid": f"{name}{day}", "timestamp": f"{day}T12:00:00Z", "cwd": "/a/zoo",
         "message": {"role": "user", "content": text}}
        for day, text in turns
    ]  # fmt: skip
    (file := folder / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
    return file


def test_retention_erases_only_old_conversations_that_nothing_rests_on(vault, brain, tmp_path):
    def staged(name, day="2021-03-10"):
        return brain.ingest([_log(tmp_path, name, (day, f"Ada keeps a {name} in the garden."))]).paths[0]

    def proposed(name):
        return brain.propose("Ada", "keeps", name, evidence=staged(name), quote=f"keeps a {name} in").card

    staged("walrus")
    staged("orca", "2021-12-01")
    brain.approve(proposed("narwhal"))
    brain.reject(proposed("dugong"))
    proposed("beluga")
    done = brain.enforce_retention(today="2022-01-01")
    assert (done.erased, done.kept, brain.enforce_retention(today="2022-01-01").id) == (2, 2, None)
    grown = _log(tmp_path, "walrus", ("2021-03-10", "Ada keeps a walrus in the garden."), ("2021-12-30", "A seal too."))
    assert brain.ingest([grown]).added == 1
    left = b"".join(stored(vault).values()).decode()
    assert [name for name in ("walrus", "orca", "narwhal", "dugong", "beluga") if f"a {name} in" in left] == [
        "orca", "narwhal", "beluga",
    ]  # fmt: skip
