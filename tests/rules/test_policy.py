import pytest
from support import CONTRACT, found

from garner.errors import PolicyError, RefusedError
from garner.rules.policy import Policy
from garner.rules.policy_file import parse_policy, render_policy


def test_a_rendered_policy_reads_back():
    policy = Policy(inbox="00 Входящие", capture_folders=("no", "/A, B"), ignore=("*.excalidraw.md",))
    assert parse_policy(render_policy(policy)) == policy


@pytest.mark.parametrize(
    "text",
    [
        "---\nprivate_folders: [Health, /Work/HR]\nagents_may_capture: false\n---\n",
        "\ufeff\r\n--- \r\nPrivate-Folders:\r\n\r\n  - Health/\r\n  - ./Work\\HR/**\r\nAgents_May_Capture: No\r\n---",
        "---\nprivate_folders: Health, /Work/HR # by hand\nagents_may_capture: off\n---\nWords.",
    ],
)
def test_a_policy_reads_the_same_however_it_was_saved(text):
    assert parse_policy(text.encode()) == Policy(private_folders=("Health", "/Work/HR"), agents_may_capture=False)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ("contract_types: [permanent, inbox]", "not add inbox"),
        ("max_note_mb: 11", "max_note_mb"),
        ("ways: [capture]", "ways"),
        ("privat_folders: [Health]", "line 2: `privat_folders` is not one of"),
        ("private_folders: [A]\nprivate_folders: [B]", "line 3: `private_folders` is given twice"),
        ("private_folders: [A", "line 3"),
        ("private_folders: {a: b}", "line 2: expected plain text"),
        ("inbox: ../outside", "inside the vault"),
        ("agents: " + "[" * 5000, "readable YAML"),
    ],
    ids=lambda value: value[:30],
)
def test_a_policy_that_widens_or_is_unclear_is_refused_with_its_cause(settings, cause):
    with pytest.raises(PolicyError, match=cause):
        parse_policy(f"---\n{settings}\n---\n".encode())


@pytest.mark.parametrize("folder", ["Inbox", "00 Inbox", "_inbox/2026", "Work/📥 IN-BOX", "0. Inbox", "Daily notes"])
def test_capture_folders_match_in_any_usual_spelling(folder):
    assert Policy().capture_folder(folder)


def test_a_folder_with_a_slash_is_only_that_folder():
    policy = Policy(capture_folders=("/Work/Rough",), inbox="In")
    folders = ["work/rough/x", "Home/Work/Rough", "Work/Roughly", "In", "Inboxes", ""]
    assert [policy.capture_folder(folder) for folder in folders] == ["work/rough", None, None, "In", None, None]


@pytest.mark.parametrize("damage", ["", "---\nversion: 1\n", None])
def test_an_unreadable_policy_stops_writes_and_grounding(vault, brain, damage):
    vault.write("A.md", CONTRACT + "kiln")
    assert found(brain, "kiln") == ["A.md"]
    vault.delete("_garner/policy.md") if damage is None else vault.write("_garner/policy.md", damage)
    calls = [brain.search, brain.ask, brain.read, brain.capture, brain.adopt]
    for call in calls:
        with pytest.raises(PolicyError, match=r"_garner/policy\.md"):
            call("A.md")
    assert not brain.doctor().healthy
    vault.set_policy("version: 2")
    assert found(brain, "kiln") == ["A.md"]


def test_each_narrowing_applies_on_the_next_call(vault, brain, agent):
    vault.write("Contract.md", CONTRACT + "kiln")
    vault.write("Work/Adopted.md", "kiln\n\n## 2027-01-01 — Scout\n\nglaze")
    brain.adopt("Work")
    assert found(agent, "kiln") == ["Contract.md", "Work/Adopted.md"]
    assert found(agent, "glaze") == ["Work/Adopted.md"]

    vault.set_policy("agents: [scout]\ncontract_types: [decision]")
    assert (found(agent, "kiln"), found(agent, "glaze")) == (["Work/Adopted.md"], [])
    vault.set_policy("private_folders: [Work]")
    assert found(agent, "kiln") == ["Contract.md"]
    vault.set_policy("ways: [contract]\nagents_may_capture: no")
    assert found(brain, "kiln") == ["Contract.md"]
    with pytest.raises(RefusedError, match="ways"):
        brain.adopt(".")
    with pytest.raises(RefusedError, match="agents_may_capture"):
        agent.capture("x")
