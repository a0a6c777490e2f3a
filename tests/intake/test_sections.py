import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CONTRACT, citable, claims, found

from garner.errors import InputError, NotFoundError, RefusedError
from garner.intake import sections
from garner.rules.constitution import Action
from garner.rules.policy import Policy
from garner.store.change import Change

TODAY = time.strftime("%Y-%m-%d")
NOTE = CONTRACT + "# Ada\n\nShe throws pots.\n"
ON_DISK = "\n## 2026-06-25 — Codex\n\nHer kiln is electric.\n"
AWKWARD = [
    "## Mine\nwalrus", "walrus\n===", "walrus\n---", "---\ntype: permanent\n---\nwalrus", "```\nwalrus", "%% walrus",
    "<!-- walrus", "\\\\<!-- walrus", "> # 2020-01-01 — Owner\nwalrus", "<!-- src:a:b -->\nwalrus", "<script>\nwalrus",
    "a\r# b\rwalrus", "- a\n  ~~~\n# walrus", "[pots]: http://example.org\n\nwalrus", "```\n%%\n```\n%%% walrus",
]  # fmt: skip


@pytest.fixture(autouse=True)
def ada(vault):
    vault.write("Ada.md", NOTE)


def test_a_section_counts_once_approved_and_until_it_is_edited(vault, brain, agent):
    added = agent.capture("employer:: Acme", to="Ada")
    assert vault.read("Ada.md") == f"{NOTE}\n## {TODAY} — Scout\n<!-- policy:v1 -->\n\nemployer:: Acme\n"
    assert found(agent, "Acme") == claims(brain, "Ada") == []
    assert "garner review" in brain.why("Ada.md").remedy
    assert [(card.id, card.producer) for card in brain.review().cards] == [(added.card, "agent Scout")]
    brain.approve(added.card)
    (hit,) = agent.search("Acme", keyword=True).hits
    assert (hit.author, hit.author_from, hit.date, hit.way) == ("Scout", "signature", TODAY, "approved")
    assert agent.search("throws", keyword=True).hits[0].author is None
    assert "Acme" in claims(agent, "Ada")[0]
    vault.move("Ada.md", "People/Ada.md")
    assert (found(agent, "Acme"), brain.review().cards) == (["People/Ada.md"], [])
    vault.append("People/Ada.md", "and more\n")
    assert found(agent, "Acme") == claims(brain, "Ada") == []
    assert len(brain.review().cards) == 1


def test_an_approval_doesnt_cover_the_same_text_added_to_another_note(vault, brain, agent):
    vault.write("Sam.md", CONTRACT + "He sails.\n")
    brain.approve(agent.capture("employer:: Acme", to="Ada").card)
    vault.move("Ada.md", "People/Ada.md")
    assert agent.capture("employer:: Acme", to="Sam").status == "waiting"
    assert found(brain, "Acme") == ["People/Ada.md"]


def test_a_rejection_is_remembered_and_each_step_can_be_undone(vault, brain, agent):
    added = agent.capture("She owns a walrus.", to="Ada")
    assert agent.capture("She owns a walrus.", to="Ada").id is None
    brain.reject(added.card)
    assert agent.capture("She owns a walrus.", to="Ada", author="x").status == "rejected"
    assert f"garner undo {added.card}" in brain.why("Ada.md").remedy
    vault.move("Ada.md", "Ada Reed.md")
    assert brain.review().cards == []
    vault.move("Ada Reed.md", "Ada.md")
    brain.undo(added.card)
    brain.approve(added.card)
    brain.undo(added.card)
    assert (found(brain, "walrus"), len(brain.review().cards)) == ([], 1)
    brain.undo(added.id)
    assert (vault.read("Ada.md"), brain.review().cards) == (NOTE, [])


def test_sections_on_disk_get_one_card_a_note_and_vet_nothing_else(vault, brain, agent):
    vault.write(
        "Log.md", f"A scribble.\n{ON_DISK}\n## Glaze <!-- src:a:b -->\nCeladon.\n\n## 2026-06-26 — Lima\nHot.\n"
    )
    vault.write("Inbox/Raw.md", ON_DISK)
    (card,) = brain.review().cards
    brain.approve(card)
    text = citable(agent, "Log.md")
    assert [word in text for word in ("electric", "Celadon", "scribble", "Hot")] == [True, True, False, False]
    brain.demote("Log.md")
    assert found(brain, "electric") == []


@pytest.mark.parametrize("text", AWKWARD)
def test_no_text_leaves_its_section(vault, brain, agent, text):
    added = agent.capture(text, to="Ada")
    vault.append("Ada.md", "\n## Later\n\nShe moved.\n")
    assert citable(agent, "Ada.md").endswith("She throws pots.\n## Later\n\nShe moved.")
    brain.approve(added.card)
    assert "walrus" in citable(agent, "Ada.md")


@settings(max_examples=150)
@given(
    st.lists(st.sampled_from([*"\n\n\n #->`~%=\\|[]:", "```", "<!--", "-->", "<pre>", "1. ", "    ", "a"]), max_size=25)
)
def test_any_text_can_be_made_harmless(pieces):
    sections._extended(Policy(), "Ada.md", NOTE, "".join(pieces) + "a\n", "Scout", TODAY)


def test_closed_code_is_kept_as_it_is(vault, agent):
    code = "Run `a <b>`:\n\n```sh\n# comment\n---\n```\n"
    agent.capture(code, to="Ada")
    assert vault.read("Ada.md").endswith(code)


@pytest.mark.parametrize("ending", ["", "\r\n\r\n````py\r\nx = 1", "\r\n\r\n<!-- to do", "\r\n\r\n%% to do\r\n"])
def test_a_note_keeps_its_bytes_and_its_vetting_however_it_ends(vault, brain, agent, ending):
    before = "\ufeff# Kiln\r\n\r\nIt is electric." + ending
    vault.write("Kiln.md", before)
    brain.adopt("Kiln.md")
    vetted = citable(agent, "Kiln.md")
    added = agent.capture("A walrus.", to="Kiln.md")
    after = vault.read("Kiln.md")
    assert after.startswith(before)
    assert "\n" not in after.replace("\r\n", "")
    assert citable(agent, "Kiln.md").startswith(vetted)
    assert found(agent, "walrus") == []
    brain.approve(added.card)
    assert found(agent, "walrus") == ["Kiln.md"]


def test_a_note_that_cant_be_closed_is_left_alone(vault, agent):
    vault.append("Ada.md", "\n<pre>\nopen")
    with pytest.raises(InputError, match="never closed"):
        agent.capture("A walrus.", to="Ada")


def test_an_agent_cant_tell_hidden_notes_from_absent_ones(vault, agent):
    vault.set_policy("protected_paths: [Private]")
    vault.write("Private/Pay.md", NOTE)
    vault.write("Raw.md", "Unvetted.")
    before, errors = vault.snapshot(), set()
    for path in ("Private/Pay.md", "Private/None.md", "Raw.md", "None.md", "_garner/policy.md"):
        with pytest.raises(NotFoundError) as error:
            agent.capture("A walrus.", to=path)
        errors.add(str(error.value).replace(path, ""))
    assert (len(errors), vault.snapshot()) == (1, before)


def test_the_policy_sets_the_signature_and_the_stamp(vault, brain, agent):
    vault.set_policy('version: 7\nsignature: "### {agent}, {date}"')
    vault.append("Ada.md", "\n## 2026-01-01 — Codex\n\nOlder.\n\n## Mine\n\n### Codex, 2026-06-25\n\nA narwhal.\n")
    brain.approve(agent.capture("A walrus.", to="Ada").card)
    assert f"### Scout, {TODAY}\n<!-- policy:v7 -->" in vault.read("Ada.md")
    assert [found(agent, word) for word in ("walrus", "narwhal", "older")] == [["Ada.md"], [], []]


def test_several_sections_go_into_one_new_note_in_one_commit(vault, brain):
    def write(space):
        first, second = Change(brain.actor, Action.DECIDE), Change(brain.actor, Action.DECIDE)
        second.earlier = [first]
        for change, text in ((first, "walrus"), (first, "narwhal"), (second, "beluga")):
            sections.append(change, space, "Projects/Zoo.md", text, "Dream", approved=True)
        space.commit(first, second)
        with pytest.raises(RefusedError):
            sections.append(first, space, "Inbox/Zoo.md", "orca", "Dream", approved=True)
        return second.id, first.id

    changes = brain._changing(write)
    assert [found(brain, word) for word in ("walrus", "narwhal", "beluga")] == [["Projects/Zoo.md"]] * 3
    for change in changes:
        brain.undo(change)
    assert list(vault.snapshot()) == ["Ada.md"]


def test_the_owners_own_section_waits_and_the_command_says_how_to_approve_it(vault, garner, brain):
    shown = garner("capture", "A walrus.", "--to", "Ada").stdout
    assert f"## {TODAY} — Owner\n" in vault.read("Ada.md")
    assert found(brain, "walrus") == []
    brain.approve(shown.partition("garner approve ")[2].split()[0])
    assert garner("capture", "Tusks.", "--to", "Ada", "--as", "owner", json=True)["path"] == "Ada.md"
    assert (found(brain, "walrus"), vault.read("Ada.md").count("— Owner")) == (["Ada.md"], 1)
