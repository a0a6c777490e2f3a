import os

import pytest
from support import CONTRACT, citable, found

from garner import Filters, Promotion
from garner.errors import InputError, NotFoundError, RefusedError

CONTRACT_LINES = "type: permanent\nsummary: It is settled this way.\nsource: the manual"


@pytest.mark.parametrize(
    ("properties", "vetted"),
    [
        (CONTRACT_LINES, True),
        ("Type: Decision\nSUMMARY: We chose gas.\nSource: [Ada]", True),
        (CONTRACT_LINES + "\ndraft: false\ntitle: Plan: two\nmade: {{date}}", True),
        ("type: permanent\nsummary: It is settled.", False),
        ("type: permanent\nsummary: ''\nsource: x", False),
        ("type: permanent\nsummary: Perhaps gas (speculation)\nsource: x", False),
        ("type: book\nsummary: It is settled.\nsource: x", False),
    ],
)
def test_the_contract(vault, brain, properties, vetted):
    vault.write("A.md", f"---\n{properties}\n---\nkiln")
    assert found(brain, "kiln") == ["A.md"] * vetted
    assert brain.why("A.md").vetted is vetted


@pytest.mark.parametrize(
    ("path", "properties"),
    [
        ("Wiki/A.md", "type: inbox"),
        ("Wiki/A.md", "Type: '[[Fleeting]]'"),
        ("Wiki/A.md", "type: [book, inbox]"),
        ("Wiki/A.md", "type: inbox\n" + CONTRACT_LINES),
        ("Wiki/A.md", CONTRACT_LINES + "\ndraft: Yes"),
        ("Wiki/A.md", CONTRACT_LINES + "\ndraft: [true"),
        ("Wiki/A.md", CONTRACT_LINES + "\nvisibility: private\nvisibility: public"),
        ("Wiki/00 Inbox/A.md", CONTRACT_LINES),
        ("Wiki/A.sync-conflict-20270102-101500-ABCDEFG.md", CONTRACT_LINES),
        ("Wiki/A (Conflicted copy iPad (2) 202701021015).md", CONTRACT_LINES),
        ("Wiki/A (Ada's conflicted copy 2027-01-02).md", CONTRACT_LINES),
    ],
)
def test_overrides_beat_all_three_ways(vault, brain, path, properties):
    vault.write("Wiki/A.md", "kiln")
    brain.adopt("Wiki")
    brain.adopt("Wiki", standing=True)
    vault.delete("Wiki/A.md")
    vault.write(path, f"---\n{properties}\n---\nkiln")
    brain.adopt(".")
    assert found(brain, "kiln") == []
    assert found(brain, "kiln", unvetted=True) == [path]
    assert brain.why(path).remedy


def test_an_honest_looking_copy_is_a_conflict_only_beside_a_like_original(vault, brain):
    text = "The kiln is fired to cone six on the first Saturday of each month, by whoever has the key"
    vault.write("Firing.md", text + " that week.")
    vault.write("Firing 2.md", text + " that day.")
    vault.write("Firing-DESKTOP-4F2K1.md", text + ".")
    vault.write("Chapter.md", "# Notes\n\nThe kiln arrives on a lorry.")
    vault.write("Chapter 2.md", "# Notes\n\nThe kiln cracks in the frost.")
    brain.adopt(".", standing=True)
    assert found(brain, "kiln") == ["Chapter 2.md", "Chapter.md", "Firing.md"]
    vault.delete("Firing.md")
    assert "Firing 2.md" in found(brain, "kiln")


def test_what_stays_out_of_a_vetted_note(vault, brain):
    vault.write("Inbox/Scribble.md", "canary embedded")
    body = """\
The kiln is gas. %% canary comment %%

It may crack, canary (Speculation).

- Shelf one is sound
- Canary shelf (needs confirmation)
  - canary child

<!-- canary html -->

![[Scribble]]

## 2027-01-02 — Claude

canary signed

## 2027-01-02 — Trip to Lima

We saw a wood kiln.
"""
    vault.write("A.md", CONTRACT + body)
    brain.adopt("A.md")
    assert found(brain, "canary") == []
    note = brain.read("A.md")
    assert "canary" not in repr(note).lower()
    assert all(kept in citable(brain, "A.md") for kept in ("The kiln is gas.", "Shelf one", "wood kiln"))
    assert note.links == []
    lines = vault.read("A.md").split("\n")
    assert all(lines[part.lines[1] - 1] == part.text.split("\n")[-1] for part in note.parts[1:])
    assert [part.lines[0] for part in brain.why("A.md").left_out] == [8, 11, 12, 18, 20]


def test_a_signed_section_is_not_vetted_by_losing_its_signature(vault, brain):
    vault.write("A.md", "kiln\n\n## 2027-01-02 — Claude\n\ncanary")
    brain.adopt(".")
    vault.write("A.md", "kiln\n\ncanary")
    assert found(brain, "canary") == []


@pytest.mark.parametrize("separator", ["\n", "\n\n"])
def test_a_scribble_added_to_an_adopted_note_waits(vault, brain, separator):
    vault.write("A.md", "# Kiln\n\nThe kiln is gas.")
    brain.adopt(".")
    vault.append("A.md", separator + "canary maybe electric")
    assert found(brain, "canary") == []
    assert citable(brain, "A.md") == "# Kiln\n\nThe kiln is gas."
    assert brain.search("gas", keyword=True).hits[0].edits_waiting == 1
    assert brain.search("canary electric", keyword=True).unvetted_matches == 1
    brain.adopt("A.md")
    assert found(brain, "canary") == ["A.md"]


def test_new_properties_of_an_adopted_note_wait_too(vault, brain):
    vault.write("A.md", "kiln")
    brain.adopt(".")
    vault.write("A.md", "---\ntitle: canary\nsummary: canary\nauthor: canary\naliases: [canary]\n---\n# canary\n\nkiln")
    assert "canary" not in repr(brain.search("kiln", keyword=True)) + repr(brain.read("A.md"))
    with pytest.raises(NotFoundError):
        brain.read("canary")


def test_blocks_stay_vetted_through_renames_reflowing_and_ticks(vault, brain):
    vault.write("A.md", "The kiln is fired\nto cone six.\n\n- [ ] Buy shelves\n")
    brain.adopt(".")
    vault.delete("A.md")
    vault.write("Pottery/B.md", "\ufeffThe kiln is fired to cone six.\r\n\r\n* [x] Buy shelves\r\n\r\ncanary\r\n")
    assert citable(brain, "Pottery/B.md") == "The kiln is fired to cone six.\n\n* [x] Buy shelves"


def test_a_reused_name_and_a_copy_are_new_notes(vault, brain):
    vault.write("Kiln.md", "It is gas.")
    vault.write("Glaze.md", "It is celadon.")
    brain.adopt(".")
    vault.write("Kiln.md", "canary")
    vault.write("Canary copy.md", "It is celadon.")
    assert (found(brain, "kiln canary"), found(brain, "celadon")) == ([], ["Glaze.md"])


def test_text_adopted_in_one_note_is_not_vetted_in_another(vault, brain):
    vault.write("Bike lock.md", "The code is 4417.")
    vault.write("Front door.md", "It sticks in the rain.")
    brain.adopt(".")
    vault.append("Front door.md", "\n\nThe code is 4417.")
    assert found(brain, "4417") == ["Bike lock.md"]


@pytest.mark.parametrize(("path", "top"), [("Private/A.md", ""), ("A.md", "---\nVisibility: Privat\n---\n")])
def test_private_notes_are_the_owners_alone(vault, brain, agent, path, top):
    vault.write(path, top + "kiln")
    vault.write("B.md", "See [[A]].")
    assert agent.search("kiln", keyword=True).unvetted_matches == 0
    brain.adopt(".")
    assert (found(brain, "kiln"), brain.read("B.md").links) == ([path], [path])
    assert (found(agent, "kiln"), agent.read("B.md").links) == ([], [])
    with pytest.raises(NotFoundError, match=f"There is no vetted note at {path}"):
        agent.read(path)


def test_an_agent_can_neither_vet_nor_look_behind_the_gate(vault, agent):
    vault.write("A.md", "kiln")
    calls = [agent.adopt, agent.demote, agent.why, agent.undo, agent.suggest_promotion, agent.use_embedding_model]
    calls += [lambda note: agent.promote(note, Promotion()), lambda text: agent.search(text, unvetted=True)]
    calls += [lambda _: agent.sync(), lambda _: agent.doctor(), lambda _: agent.survey()]
    for call in calls:
        with pytest.raises(RefusedError):
            call("A.md")


def test_a_receipt_says_where_its_date_and_author_come_from(vault, brain):
    vault.write("Stated.md", "---\ncreated: 4 March 2021\nauthor: '[[People/Ada|Ada]]'\n---\nkiln")
    vault.write("2022-05-06 Named.md", "kiln")
    plain = vault.write("Plain.md", "kiln")
    os.utime(plain, (1_000_000_000 + 36_000,) * 2)
    brain.adopt(".")
    plain.touch()
    hits = brain.search("kiln", keyword=True).hits
    assert {hit.path: (hit.date, hit.date_from, hit.author, hit.way, hit.vetted_by) for hit in hits} == {
        "Stated.md": ("2021-03-04", "property", "Ada", "adoption", "owner"),
        "2022-05-06 Named.md": ("2022-05-06", "file name", None, "adoption", "owner"),
        "Plain.md": ("2001-09-09", "modified when adopted", None, "adoption", "owner"),
    }


def test_broken_and_empty_notes_are_indexed_and_stop_no_other(vault, brain):
    vault.write("Broken.md", "---\nok: 1\ntitle: Plan: two\n---\nkiln [[Empty]] [[Bare]]")
    vault.write("Empty.md", "")
    vault.write("Bare.md", "---\ntags: a\n---\n")
    brain.adopt(".")
    synced = brain.sync(keyword=True)
    assert (synced.vetted, [problem.split(" ")[0] for problem in synced.problems]) == (3, ["Broken.md:3:"])
    assert brain.read("Broken").links == ["Empty.md", "Bare.md"]
    assert found(brain, "empty") == ["Broken.md", "Empty.md"]


def test_text_under_a_reworded_heading_is_not_filed_under_the_one_before(vault, brain):
    vault.write("Meds.md", "## Ada\n\nTakes 5 mg daily.\n\n## Bob\n\nTakes 50 mg nightly.")
    brain.adopt(".")
    vault.write("Meds.md", vault.read("Meds.md").replace("Bob", "Robert"))
    [hit] = brain.search("nightly", keyword=True).hits
    assert (hit.heading, hit.text, hit.lines) == ("", "Takes 50 mg nightly.", (7, 7))


def test_a_shared_footer_carries_no_mark_from_a_deleted_note(vault, brain):
    for name in "ABC":
        vault.write(f"{name}.md", f"The kiln, part {name}.\n\nBack to [[Index]]")
    vault.write("Old/B.md", vault.read("B.md"))
    brain.adopt(".")
    brain.demote(["A.md", "Old"])
    for path in ("A.md", "C.md", "Old/B.md"):
        vault.delete(path)
    vault.write("Canary kiln.md", "dunno\n\nBack to [[Index]]")
    assert found(brain, "kiln") == ["B.md"]


def test_a_demotion_follows_an_edit_and_a_rename(vault, brain):
    vault.write("A.md", CONTRACT + "The kiln is gas.")
    brain.demote("A.md")
    vault.delete("A.md")
    vault.write("B.md", CONTRACT + "The kiln is electric.")
    assert found(brain, "kiln") == []


def test_a_marked_lead_in_holds_its_list_and_a_dataview_tick_changes_nothing(vault, brain):
    vault.write("A.md", "Guesses (speculation):\n\n- canary\n\nTo do:\n\n- [ ] fire the kiln\n")
    brain.adopt(".")
    vault.write("A.md", vault.read("A.md").replace("[ ] fire the kiln", "[x] fire the kiln [completion:: 2027-01-02]"))
    assert (found(brain, "canary"), found(brain, "kiln")) == ([], ["A.md"])


def test_an_unreadable_note_or_a_wrong_folder_does_not_pass_for_no_match(vault, brain, agent):
    vault.write("A.md", CONTRACT + "glaze")
    vault.write("Private/B.md", b"kiln \xe9")
    assert "1 of the vault's notes" in brain.ask("kiln", keyword=True).notice
    assert agent.ask("kiln", keyword=True).notice is None
    with pytest.raises(InputError, match="no folder Nope"):
        found(brain, "glaze", filters=Filters(folder="Nope"))
