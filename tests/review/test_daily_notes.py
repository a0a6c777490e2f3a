import pytest
from support import found


@pytest.mark.parametrize(
    ("settings", "cited"),
    [
        ({"app": "{}"}, []),
        ({"app": "{}", "daily-notes": '{"folder": "/"}'}, []),
        ({"app": "{}", "daily-notes": '{"folder": "Days"}'}, ["2026-03-04.md"]),
        ({}, ["2026-03-04.md"]),
    ],
)
def test_obsidians_daily_notes_at_the_top_are_adopted_only_by_name(vault, brain, settings, cited):
    for name, text in settings.items():
        vault.write(f".obsidian/{name}.json", text)
    vault.write("2026-03-04.md", "The kiln is sold?\n")
    vault.write("Meetings/2026-03-04.md", "We ordered glaze.\n")
    passed_over = [note.path for note in brain.adopt(".").passed_over]
    assert found(brain, "kiln") == cited
    assert passed_over + cited == ["2026-03-04.md"]
    assert found(brain, "glaze") == ["Meetings/2026-03-04.md"]
    brain.adopt("2026-03-04.md")
    assert found(brain, "kiln") == ["2026-03-04.md"]
