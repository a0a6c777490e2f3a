import pytest
from msgspec.structs import replace
from support import CONTRACT, citable, found

from garner import Promotion
from garner.errors import InputError, StaleError

ANSWERS = Promotion(summary="The kiln is fired to cone six.", source="Ada")


def test_promoting_files_the_note_mends_links_and_can_be_undone(vault, brain):
    vault.write(
        "Inbox/Kiln.md", "\ufeff---\r\ntype: inbox\r\ndue: 2031-04-05 # firm\r\n---\r\nSee [g](../Glaze.md).\r\n"
    )
    vault.write("Glaze.md", "Uses [[Inbox/Kiln#Top|it]], [[Kiln]] and [k](Inbox/Kiln.md).\n\n`[[Inbox/Kiln]]`\n")
    brain.adopt(".")
    vault.append("Glaze.md", "\ncanary [[Inbox/Kiln]]\n")
    before = {path: data for path, (data, _) in vault.snapshot().items()}

    promoted = brain.promote("Inbox/Kiln.md", replace(ANSWERS, folder="Craft/Hot things"))

    assert (promoted.path, promoted.way, promoted.repaired) == ("Craft/Hot things/Kiln.md", "contract", ["Glaze.md"])
    assert vault.read(promoted.path) == (
        "\ufeff---\r\ntype: permanent\r\ndue: 2031-04-05 # firm\r\nsummary: The kiln is fired to cone six.\r\n"
        "source: Ada\r\n---\r\nSee [g](../../Glaze.md).\r\n"
    )
    mended = "Uses [[Kiln#Top|it]], [[Kiln]] and [k](Craft/Hot%20things/Kiln.md).\n\n`[[Inbox/Kiln]]`"
    assert citable(brain, "Glaze.md") == mended
    assert vault.read("Glaze.md") == mended + "\n\ncanary [[Kiln]]\n"

    brain.undo(promoted.id)
    assert {path: data for path, (data, _) in vault.snapshot().items()} == before
    assert (found(brain, "cone"), found(brain, "uses")) == ([], ["Glaze.md"])


def test_a_note_with_a_type_of_its_own_is_adopted_instead(vault, brain):
    text = "---\ntype: book\n---\nkiln"
    vault.write("Clippings/A.md", text)
    promoted = brain.promote("Clippings/A.md", Promotion())
    assert (promoted.path, promoted.way, vault.read("Notes/A.md")) == ("Notes/A.md", "adoption", text)
    assert found(brain, "kiln") == ["Notes/A.md"]


def test_promoting_ends_a_draft_and_a_demotion_and_keeps_a_note_private(vault, brain, agent):
    vault.write("Private/Inbox/A.md", "---\ndraft: true\n---\nglaze")
    brain.demote("Private")
    brain.promote("A", ANSWERS)
    assert (found(brain, "glaze"), found(agent, "glaze")) == (["Notes/A.md"], [])


def test_suggestions_name_related_notes_but_no_private_one(vault, brain):
    vault.write("Craft/Firing.md", CONTRACT + "The kiln needs new shelves.")
    vault.write("Private/Kiln money.md", CONTRACT + "The kiln shelves cost a lot.")
    vault.write("Inbox/A.md", "kiln shelves arrive Friday")
    answers = brain.suggest_promotion("Inbox/A.md").answers
    assert (answers.links, answers.folder) == (["Craft/Firing.md"], "Craft")
    brain.promote(
        "Inbox/A.md", replace(answers, summary="Shelves come on Friday.", source="the shop", name="Q3: plan?")
    )
    [path] = found(brain, "friday")
    assert brain.read(path).links == ["Craft/Firing.md"]


@pytest.mark.parametrize(
    ("answers", "error", "message"),
    [
        (Promotion(), InputError, "--summary and --source"),
        (replace(ANSWERS, summary="Notes on the kiln"), InputError, "concludes"),
        (replace(ANSWERS, type="fleeting"), InputError, "must be one of"),
        (replace(ANSWERS, folder="Drafts"), InputError, "can be cited"),
        (replace(ANSWERS, folder="../out"), InputError, "not inside the vault"),
        (replace(ANSWERS, name="taken"), StaleError, "already exists"),
        (replace(ANSWERS, hash="of older text"), StaleError, "changed since"),
    ],
)
def test_a_promotion_that_cannot_be_done_changes_nothing(vault, brain, answers, error, message):
    vault.write("Inbox/A.md", "kiln")
    vault.write("Notes/Taken.md", "glaze")
    before = vault.snapshot()
    with pytest.raises(error, match=message):
        brain.promote("Inbox/A.md", answers)
    assert vault.snapshot() == before


def test_undo_never_loses_a_later_edit(vault, brain):
    vault.write("Inbox/A.md", "kiln")
    promoted = brain.promote("Inbox/A.md", ANSWERS)
    vault.append(promoted.path, "\n\nmore")
    before = vault.snapshot()
    with pytest.raises(StaleError, match="has changed since"):
        brain.undo(promoted.id)
    assert vault.snapshot() == before


def test_relative_links_to_attachments_follow_the_move(vault, brain):
    vault.write("Inbox/img/a.png", b"png")
    vault.write("Inbox/A.md", "![](img/a.png) [pdf](../files/x.pdf) ![](b.png) ![[c.png]]")
    path = brain.promote("Inbox/A.md", replace(ANSWERS, folder="Deep/Er")).path
    assert vault.read(path).endswith("![](../../Inbox/img/a.png) [pdf](../../files/x.pdf) ![](b.png) ![[c.png]]")
