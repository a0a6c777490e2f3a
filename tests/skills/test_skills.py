import json
import os
import sys
from datetime import date, timedelta

import pytest
import time_machine
from mcp import Client, StdioServerParameters
from support import CONTRACT, found, stored

from garner.errors import InputError, NotFoundError, RefusedError, StaleError

PATH = "_garner/skills/kiln-firing/SKILL.md"
CASES = """
```evals
- request: fire the kiln tonight
  must: [open the vent]
  must_not: [leave it alone]
- request: book a train
  selects: false
```
"""


def skill(body="Open the vent first.", name="kiln-firing", about="How to fire the kiln.", more=""):
    return f"---\nname: {name}\ndescription: {about}\n{more}---\n\n{body}\n"


def approve(brain, text):
    card = brain.propose_skill(text).card
    brain.approve(brain.review().cards)
    return card


def rules(brain, **options):
    return sorted(finding.rule for finding in brain.skill_overview(**options).findings)


@pytest.fixture(autouse=True)
def host(tmp_path, monkeypatch):
    """Where Claude Code would find the skill, under a scratch home."""
    for variable in ("HOME", "USERPROFILE"):
        monkeypatch.setenv(variable, str(tmp_path / "home"))
    for variable in ("CLAUDE_CONFIG_DIR", "HERMES_HOME", "LOCALAPPDATA"):
        monkeypatch.delenv(variable, raising=False)
    return tmp_path / "home/.claude/skills/kiln-firing/SKILL.md"


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.mark.anyio
async def test_from_an_agents_proposal_to_a_host_and_an_acknowledged_notice(vault, garner, host):
    arguments = ["-m", "garner", "mcp", "--keyword", "--vault", str(vault.path), "--as", "Scout"]
    async with Client(StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))) as client:

        async def call(**given):
            return json.loads((await client.call_tool("skills", given)).content[0].text)

        [tool] = [tool for tool in (await client.list_tools()).tools if tool.name == "skills"]
        assert len(tool.model_dump_json(exclude_none=True)) <= 600
        text = skill("Open the vent first.\n" + "Then wait for the next cone to bend.\n" * 900 + CASES)
        card = (await call(text=text, why="Asked three times."))["card"]
        assert await call() == {"skills": []}
        assert (await client.call_tool("skills", {"name": "kiln-firing"})).is_error
        garner("skills", "install", "claude-code", json=True)
        assert not host.exists()

        garner("approve", card, json=True)
        assert await call() == {"skills": [{"name": "kiln-firing", "description": "How to fire the kiln."}]}
        reply = await call(name="kiln-firing")
        assert "can't override" in reply["framing"] and "next" in reply
        loaded = reply["text"]
        while "next" in reply:
            reply = await call(name="kiln-firing", **reply["next"])
            loaded += reply["text"]
        assert loaded == vault.read(PATH) == text.strip() + "\n"
    assert "can't override" in host.read_text() and "must_not" not in host.read_text()
    assert "kiln-firing: revision 1, from agent Scout, approved" in garner("skills").stdout
    assert garner("status", json=True)["counts"]["skill_notices"] == 1
    garner("skills", "ack", json=True)
    assert garner("status", json=True)["counts"]["skill_notices"] == 0


def test_an_edit_is_a_proposal_and_never_a_note(vault, brain, agent):
    vault.write(PATH, skill(more=CONTRACT.strip("-\n") + "\n"))
    brain.adopt(".", standing=True)
    assert (found(brain, "kiln"), found(brain, "kiln", unvetted=True), agent.skills()) == ([], [], [])
    brain.approve(brain.review().cards)
    first = agent.skill("kiln-firing").text

    vault.write(PATH, "\ufeff\r\n" + first.replace("\n", "\r\n") + "\r\n")
    assert brain.review().cards == []
    vault.append(PATH, "Prop the lid.\r\n")
    [card] = brain.review().cards
    assert "+Prop the lid." in card.text and "+Prop the lid." in brain.skill_diff("kiln-firing")
    brain.reject(card)
    assert (brain.review().cards, agent.skill("kiln-firing").text) == ([], first)
    brain.restore_skill("kiln-firing")
    assert vault.read(PATH) == "\ufeff" + first.replace("\n", "\r\n")

    vault.delete(PATH)
    [card] = brain.review().cards
    assert (card.title, len(agent.skills())) == ("Delete the skill kiln-firing?", 1)
    brain.approve(card)
    assert agent.skills() == []


def test_the_card_runs_old_and_new_cases_and_those_of_other_skills(brain, agent):
    approve(brain, skill("Open the vent first." + CASES))
    agent.propose_skill(skill("Leave it alone."))
    agent.propose_skill(skill(name="nights", about="Fire the kiln tonight.", more="hooks: x\n"))
    texts = {card.title: card.text for card in brain.review().cards}
    changed, added = texts["Change the skill kiln-firing?"], texts["Add the skill nights?"]
    assert "pass → FAIL  holds 'open the vent' (this change drops the case)" in changed
    assert "pass → FAIL  doesn't hold 'leave it alone'" in changed
    assert "pass → pass  is not selected for 'book a train'" in changed
    assert "pass → FAIL  kiln-firing is selected for 'fire the kiln tonight'" in added
    assert "No host is given these properties: 'hooks'" in added


def test_revisions_restore_delete_and_undo_reach_the_host(vault, brain, host):
    brain.install_skills("claude-code")
    approve(brain, skill("One."))
    brain.undo(approve(brain, skill("Two.")))
    assert "One." in host.read_text() and vault.read(PATH) == skill("One.")
    brain.approve(brain.review().cards)
    assert brain.skill_diff("kiln-firing", 1).endswith("-One.\n+Two.")
    approve(brain, skill("One."))  # an approved text may be asked for again
    brain.restore_skill("kiln-firing", 2)
    host.write_text("Changed by hand.")
    brain.delete_skill("kiln-firing")
    assert [file.read_text() for file in host.parent.iterdir()] == ["Changed by hand."]
    assert not host.exists() and brain.skills() == [] == brain.review().cards
    brain.restore_skill("kiln-firing")
    assert "Two." in host.read_text()
    acts = [past.act for past in brain.skill_history("kiln-firing")]
    assert acts == [*["approved"] * 4, "restored", "deleted", "restored"]
    assert len(brain.skill_notices()) == 8
    brain.uninstall_skills("claude-code")
    assert not host.exists()


def test_a_host_gets_nothing_that_runs_and_keeps_its_own_skills(vault, brain, host):
    vault.write(PATH, skill("Today is !`date`.", more="allowed-tools: Read\nhooks:\n  Stop: date\n"))
    vault.write("_garner/skills/kiln-firing/scripts/go.sh", "date")
    [card] = brain.review().cards
    assert "uses tools without asking" in card.title
    brain.approve(card)
    assert rules(brain) == ["skill-other-files"]
    host.parent.mkdir(parents=True)
    host.write_text("Mine.")
    assert "left alone" in brain.install_skills("claude-code").problems[0] and host.read_text() == "Mine."
    host.unlink()
    host.parent.rmdir()
    brain.install_skills()
    text = host.read_text()
    assert list(host.parent.iterdir()) == [host]
    assert "allowed-tools: Read" in text and "hooks" not in text and "!`" not in text
    with pytest.raises(InputError, match="through MCP"):
        brain.install_skills("cursor")


def test_an_approval_loses_no_edit_and_applies_only_what_was_seen(vault, brain, agent):
    approve(brain, skill("One."))
    offered = agent.propose_skill(skill("Two.")).card
    vault.write(PATH, skill("Mine."))
    cards = {card.id == offered: card for card in brain.review().cards}
    with pytest.raises(InputError, match="one at a time"):
        brain.approve(cards.values())
    brain.approve(cards[True])
    assert vault.read(PATH) == skill("Mine.")
    with pytest.raises(StaleError):
        brain.approve(cards[False])


def test_proposals_are_redacted_and_obey_the_policy(vault, brain, agent):
    vault.set_policy("off_limits: [divorce]")
    for text in (skill("The divorce."), skill(more="allowed-tools: Bash\n"), skill("Ada was diagnosed with asthma.")):
        with pytest.raises(RefusedError):
            agent.propose_skill(text)
    agent.propose_skill(skill("A first try."))
    secret = skill("Use postgres://u:FAKEpw1@db.invalid/x")
    agent.propose_skill(secret, why=secret)
    [card] = brain.review().cards
    brain.reject(card)
    assert agent.propose_skill(secret).status == "settled"
    vault.write(PATH, skill("Or postgres://u:FAKEpw1@db.invalid/y"))
    brain.approve(brain.review().cards)
    vault.set_policy("off_limits: [kiln]")
    assert agent.skills() == []
    for act in (agent.delete_skill, agent.restore_skill, agent.skill_history, agent.install_skills):
        with pytest.raises(RefusedError):
            act("kiln-firing")
    brain.delete_skill("kiln-firing")
    assert [file.name for file, data in stored(vault).items() if b"FAKEpw1" in data] == ["SKILL.md"]


@pytest.mark.parametrize(
    "text",
    [
        "Just words.",
        skill(name="../Kiln"),
        skill(about="Plan: two"),
        skill(more="a: &a [b]\nc: *a\n"),
        skill(more="a: " + "[" * 500 + "\n"),
        skill("Hidden\U000e0041"),
        skill(""),
        skill("x" * 70_000),
        skill("Go.\n```evals\n- asks: what\n```"),
    ],
    ids=range(9),
)
def test_a_bad_skill_is_refused_or_reported_and_the_approved_one_stays(vault, brain, text):
    approve(brain, skill())
    with pytest.raises(InputError):
        brain.propose_skill(text)
    vault.write(PATH, text)
    assert (brain.review().cards, rules(brain), brain.skills()[0].text) == ([], ["skill-unreadable"], skill())


def test_staleness_and_its_buttons(vault, brain, agent):
    vault.write("Glazes.md", CONTRACT + "Tenmoku is brown.")
    approve(brain, skill("Read [[Glazes]]."))
    assert rules(brain) == []
    vault.delete("Glazes.md")
    with time_machine.travel(date.today() + timedelta(200)):
        assert rules(brain) == ["skill-dead-link", "skill-old", "skill-unused"]
        assert brain.status().counts["stale_skills"] == 1
        agent.skill("kiln-firing")
        assert rules(brain) == ["skill-dead-link", "skill-old"]
        brain.keep_skill("kiln-firing")
        approve(brain, skill())
        assert brain.status().counts["stale_skills"] == 0


def test_forgetting_reaches_records_and_hosts(vault, brain, agent, host):
    brain.install_skills("claude-code")
    approve(brain, skill("Ask zebra-417."))
    brain.forget("zebra-417", subject=True)
    assert not host.parent.exists()
    assert [file.name for file, data in stored(vault).items() if b"zebra" in data] == ["SKILL.md"]
    assert (brain.review().cards, rules(brain)) == ([], ["skill-unreadable"])
    with pytest.raises(NotFoundError):
        agent.skill("kiln-firing")
    with pytest.raises(InputError, match="forgotten"):
        agent.propose_skill(skill("Ring zebra-417."))
