import shutil

import pytest
from support import CONTRACT, Vault, citable, found, stored

from garner.errors import NotFoundError, PolicyError, RefusedError, StaleError
from garner.markdown.appends import join_appended

NOTE, COPY = "Kiln.md", "Kiln.sync-conflict-20270102-101500-ABCDEFG.md"
BASE = "# Kiln\n\nIt is fired to cone six on the first Saturday of each month, by whoever has the key that week.\n"
OURS, THEIRS = "\nThe door sticks.\n", "\nOrder more shelves.\n"
SIGNED = "\n## 2027-01-02 — Codex\n<!-- policy:v1 -->\n\n"


def texts(vault):
    return {path: data.decode() for path, (data, _) in vault.snapshot().items()}


def clash(vault, ours=BASE + OURS, theirs=BASE + THEIRS, copy=COPY):
    vault.write(NOTE, ours)
    vault.write(copy, theirs)
    return texts(vault)


@pytest.mark.parametrize(
    "copy",
    [
        COPY,
        "Kiln.sync-conflict-20270102-101500.md",
        "Kiln.sync-conflict-20270102-101500-ABCDEFG.sync-conflict-20270103-090000-HIJKLMN.md",
        "Kiln (Conflicted copy iPad (2) 202701021015).md",
        "Kiln (conflicted copy 2027-01-02 101500).md",
        "Kiln (conflicted copy ada 2027-01-02 101500).md",
        "Kiln_conflict-20270102-101500.md",
        "Kiln (Ada Reed's conflicted copy 2027-01-02 (1)).md",
        "Kiln (Copia in conflitto di Ada 2027-01-02).md",
        "Kiln (Ada の競合コピー 2027-01-02).md",
    ],
)
def test_a_named_copy_is_never_cited_and_merges_only_when_asked(vault, brain, copy):
    vault.write(NOTE, BASE + OURS)
    brain.adopt(".")
    before = clash(vault, copy=copy)
    assert "conflict copy of Kiln.md" in brain.why(copy).reason
    assert (found(brain, "cone"), len(brain.review().cards), brain.sync(keyword=True).notes) == ([NOTE], 1, 2)
    assert texts(vault) == before
    (merged,) = brain.reconcile().merged
    assert (merged.copy, merged.lines, texts(vault)) == (copy, 2, {NOTE: BASE + OURS + THEIRS})
    assert (found(brain, "shelves"), found(brain, "door"), brain.review().cards) == ([], [NOTE], [])


@pytest.mark.parametrize(
    "copy",
    [
        "Kiln 2.md",
        "Kiln-DESKTOP-4F2K1.md",
        "Kiln-STUDIO.md",
        "Kiln-Ada’s MacBook Air.md",
        "Kiln-Adas-MacBook-Pro.md",
        "Kiln (Case Conflict).md",
    ],
)
def test_a_suspected_copy_is_never_merged_or_removed_unasked(vault, brain, copy):
    before = clash(vault, copy=copy)
    brain.adopt(".", standing=True)
    assert (brain.reconcile().merged, found(brain, "cone")) == ([], [NOTE])
    brain.reject(brain.review().cards)
    assert (texts(vault), brain.reconcile().left, brain.review().cards) == (before, [], [])


def test_chapter_2_is_no_conflict(vault, brain):
    vault.write("Chapter.md", "# Chapter\n\nThe kiln arrives on a lorry.\n")
    vault.write("Chapter 2.md", "# Chapter\n\nThe kiln cracks in the frost.\n")
    vault.write("Part 2.md", BASE)
    brain.adopt(".")
    before, done = stored(vault), brain.reconcile()
    assert (done.merged, done.left, stored(vault), brain.review().cards) == ([], [], before, [])
    assert len(found(brain, "kiln")) == 3


@pytest.mark.parametrize(
    ("ours", "theirs", "joined"),
    [
        ("- a\n- milk", "- a\n- eggs", "- a\n- milk\n- eggs"),
        ("\ufeffa\r\n\r\nb\r\n", "a\n\nc\n", "\ufeffa\r\n\r\nb\r\n\r\nc\r\n"),
        ("a\nb\n", "a\nc\n", "a\nb\nc\n"),
        ("a", "a\n\nc\n", "a\n\nc\n"),
        ("a\n\nb\n", "a\n", "a\n\nb\n"),
        ("a\n\n## New\n\nb\n", "a\n\nc\n", "a\n\nc\n\n## New\n\nb\n"),
        (f"a\n{SIGNED}b\n", f"a\n{SIGNED}c\n", f"a\n{SIGNED}b\n{SIGNED}c\n"),
        (f"a\n{SIGNED}b\n", "a\n\nc\n", f"a\n\nc\n{SIGNED}b\n"),
        ("a\n\nThe rent is 900.\n", "a\n\nThe rent is 950.\n", None),
        ("a\n\n- [ ] clay\n", "a\n\n- [x] clay\n", None),
        ("a\n\nRent: 900\n", "a\n\nRent: 950\n", None),
        ("a\n\nb\n\nc\n", "a\n\nx\n\nc\n", None),
        ("a\n\nb\n\nc\n", "a\n\nc\n", None),
        ("---\nx: 1\n---\n", "---\nx: 1\ndraft: true\n---\n", None),
        ("---\nx: 1\ndraft: true\n---\n", "---\nx: 1\n", None),
        ("a\n\n```\nb\n", "a\n\n```py\nc\n", None),
        (f"a\n{SIGNED}b\n\nc\n", f"a\n{SIGNED}b\n\nd\n", None),
        ("a\n", "b\n", None),
        ("a\n", "", None),
    ],
)
def test_what_counts_as_only_appending(ours, theirs, joined):
    assert join_appended(ours, theirs) == joined


def test_undo_restores_both_files_and_the_merge_is_not_made_again(vault, brain):
    before = clash(vault, "\ufeff" + (BASE + OURS).replace("\n", "\r\n"), BASE + THEIRS.rstrip())
    brain.undo(brain.reconcile().merged[0].id)
    assert (brain.reconcile().merged, texts(vault)) == ([], before)
    vault.append(NOTE, "\r\nLater.\r\n")
    assert brain.reconcile().merged == []
    assert "undone" in brain.review().cards[0].why


@pytest.mark.parametrize("way", ["contract", "standing", "deleted after adoption"])
def test_a_merge_vets_nothing(vault, brain, way):
    top = CONTRACT * (way == "contract") + BASE
    vault.write(NOTE, top + THEIRS)
    if way != "contract":
        brain.adopt(".", standing=way == "standing")
    before = clash(vault, top + OURS, top + THEIRS)
    assert (brain.reconcile().merged, texts(vault), found(brain, "shelves")) == ([], before, [])
    (card,) = brain.review().cards
    assert "+ Order more shelves." in card.text
    brain.approve(card)
    assert (texts(vault), found(brain, "shelves")) == ({NOTE: top + OURS + THEIRS}, [NOTE])


def test_agents_sections_merge_into_a_contract_note_and_stay_out(vault, brain):
    clash(vault, CONTRACT + BASE + SIGNED + "Door.\n", CONTRACT + BASE + SIGNED + "Shelves.\n")
    assert brain.reconcile().merged
    assert "Shelves" in vault.read(NOTE) and "Shelves" not in citable(brain, NOTE)


def test_a_protected_note_waits_for_its_owner_and_agents_merge_nothing(vault, brain, agent):
    vault.set_policy("protected_paths: [Kiln.md]")
    before = clash(vault)
    with pytest.raises(RefusedError):
        agent.reconcile()
    assert (brain.reconcile().merged, texts(vault)) == ([], before)


@pytest.mark.parametrize(("verb", "kept"), [("approve", "ten"), ("reject", "six")])
def test_an_edit_is_a_card_that_can_be_undone(vault, brain, verb, kept):
    before = clash(vault, BASE + OURS, BASE.replace("six", "ten") + OURS)
    (card,) = brain.review().cards
    assert [line[:25] for line in card.text.split("\n")] == [
        "@ line 3",
        "- It is fired to cone six",
        "+ It is fired to cone ten",
    ]
    getattr(brain, verb)(card)
    assert texts(vault) == {NOTE: BASE.replace("six", kept) + OURS}
    brain.undo(card.id)
    assert (texts(vault), brain.review().cards) == (before, [card])


def test_alike_endings_merge_after_an_adoption_and_otherwise_on_request(vault, brain):
    ours, theirs = "\nAdded on the laptop.\n", "\nAdded on the phone.\n"
    vault.write(NOTE, BASE)
    adopted = brain.adopt(NOTE)
    clash(vault, BASE + ours, BASE + theirs)
    assert brain.review().cards[0].title.startswith("Kiln.md: merge")
    brain.undo(adopted.id)
    assert brain.reconcile().merged == []
    brain.approve(brain.review().cards, edit="both")
    assert texts(vault) == {NOTE: BASE + ours + theirs}


def test_a_replaced_text_can_be_had_back_after_the_note_has_moved_on(vault, brain):
    clash(vault, BASE, edited := BASE.replace("six", "ten"))
    (decided,) = brain.approve(brain.review().cards).decided
    vault.append(NOTE, OURS)
    brain.undo(decided.id)
    assert texts(vault) == {NOTE: edited + OURS, COPY: BASE}


@pytest.mark.parametrize("verb", ["approve", "reject"])
@pytest.mark.parametrize("changed", [NOTE, COPY])
def test_a_card_is_refused_once_either_file_changed(vault, brain, verb, changed):
    clash(vault, BASE, BASE.replace("six", "ten"))
    (card,) = brain.review().cards
    vault.append(changed, OURS)
    before = texts(vault)
    with pytest.raises((NotFoundError, StaleError)):
        getattr(brain, verb)(card.id)
    assert texts(vault) == before


def test_a_copy_that_arrives_before_the_version_that_displaced_it_is_kept(vault, brain):
    clash(vault, BASE + THEIRS)
    assert brain.reconcile().merged == []
    vault.write(NOTE, BASE + OURS)
    brain.reconcile()
    assert texts(vault) == {NOTE: BASE + OURS + THEIRS}


def test_a_copy_whose_note_is_gone_can_take_its_place(vault, brain):
    vault.write(COPY, BASE)
    assert brain.reconcile().merged == []
    brain.approve(brain.review().cards)
    assert texts(vault) == {NOTE: BASE}


def test_two_machines_make_the_same_merge_and_either_can_undo_it(vault, brain, tmp_path):
    before = clash(vault)
    other = Vault(shutil.copytree(vault.path, tmp_path / "other"))
    with other.open() as second:
        merges = brain.reconcile().merged + second.reconcile().merged
    assert texts(vault) == texts(other) == {NOTE: BASE + OURS + THEIRS}
    shutil.copytree(other.path / "_garner", vault.path / "_garner", dirs_exist_ok=True)
    brain.undo(merges[1].id)
    assert (brain.reconcile().merged, texts(vault)) == ([], before)


def test_merges_in_either_order_come_together(vault, brain):
    clash(vault, BASE + THEIRS, BASE + OURS)
    brain.reconcile()
    clash(vault, copy=COPY.replace("ABC", "XYZ"))
    brain.reconcile()
    clash(vault, BASE + OURS + THEIRS, BASE + THEIRS + OURS, COPY.replace("1015", "1100"))
    assert (brain.reconcile().left, texts(vault)) == ([], {NOTE: BASE + OURS + THEIRS})


def test_sync_reports_a_merge_and_what_is_left(vault, garner):
    clash(vault)
    vault.write("Kiln (conflicted copy 2027-01-02 101500).md", BASE.replace("six", "ten"))
    shown = garner("sync", "--keyword").stdout
    assert f"Merged {COPY} into Kiln.md" in shown and "garner undo" in shown and "1 conflict to settle" in shown


@pytest.mark.parametrize("copy", ["policy (conflicted copy 2027-01-02 101500).md", "policy 2.md"])
def test_between_rival_policies_the_narrower_wins(vault, brain, agent, copy):
    vault.write("Health/Kiln.md", CONTRACT + BASE)
    vault.set_policy("off_limits: [salaries]\nretention_days: 90")
    assert found(agent, "cone")
    rival = "private_folders: [Health]\nagents_may_capture: no\nagents_may_write: [money]\nretention_days: 1"
    vault.write(f"_garner/{copy}", f"---\n{rival}\n---\n")
    assert (found(agent, "cone"), found(brain, "cone")) == ([], ["Health/Kiln.md"])
    policy = brain.policy()
    assert (policy.off_limits, policy.agents_may_write, policy.retention_days) == (("salaries",), (), 90)
    with pytest.raises(RefusedError):
        agent.capture("Anything.")
    assert any(copy in check.message for check in brain.doctor().checks)
    vault.write(f"_garner/{copy}", "---\nprivate_fol")
    with pytest.raises(PolicyError, match="conflict copy"):
        found(agent, "cone")
    vault.delete(f"_garner/{copy}")
    assert found(agent, "cone")


def test_copies_of_shards_and_packs_are_harmless(vault, brain):
    vault.write(NOTE, BASE)
    brain.adopt(".")
    brain.remember("Ada", "likes", "stoneware")
    before = brain.log(), brain.page("Ada").claims
    for file, data in stored(vault).items():
        if file.suffix == ".jsonl":
            file.with_stem(file.stem + ".sync-conflict-20270102-101500-ABCDEFG").write_bytes(data)
            file.with_stem(file.stem + " 2").write_bytes(data[:-9])
    assert (brain.log(), brain.page("Ada").claims, found(brain, "cone")) == (*before, [NOTE])
    assert brain.doctor().healthy
