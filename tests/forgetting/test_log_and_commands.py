import pytest

from garner.errors import InputError


def told(brain, **options):
    entries = [entry for entry in brain.log(**options) if entry.action != "compile"]
    return [(entry.action, entry.description, entry.undone) for entry in entries]


def test_the_log_tells_what_was_done_and_undone(vault, brain):
    for name in "ABC":
        vault.write(f"{name}.md", f"About {name}.\n")
    adopted = brain.adopt(".")
    undone = brain.undo(adopted.id)
    brain.remember("Ada", "likes", "tea")
    brain.forget(brain.remember("Bo", "keeps", "quokkas").id)
    assert told(brain) == [
        ("forget", "erased 2 records", False),
        ("remember", "(forgotten)", False),
        ("remember", "Ada: likes tea", False),
        ("undo", "A.md; B.md and 1 more", False),
        ("adopt", "A.md; B.md and 1 more", True),
        ("init", "set the vault up", False),
    ]
    brain.undo(undone.id)
    assert [entry.undone for action in ("adopt", "undo") for entry in brain.log(action=action)] == [False, False, True]


@pytest.mark.parametrize("options", [{"limit": 0}, {"action": "dance"}])
def test_bad_options_are_refused(brain, options):
    with pytest.raises(InputError):
        brain.log(**options)


def test_the_commands(vault, brain, garner):
    brain.remember("Gate", "code", "zebra-417")
    refused = garner("forget", "zebra-417")
    assert (refused.returncode, refused.stdout) == (1, "")
    assert "would erase 1 item" in refused.stderr and "--yes" in refused.stderr
    assert garner("forget", "zebra-417", "--dry-run", json=True)["id"] is None
    assert garner("forget", "zebra", "417", "--yes").stdout.startswith("Erased 1 item")
    assert garner("forget", "--allow", "zebra-417").returncode == 0
    assert "forget    allowed again" in garner("log", "--limit", "1").stdout
    assert len(garner("log", "--action", "forget", json=True)["events"]) == 2
