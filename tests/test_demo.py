"""`make demo` shows what it promises, with the embedding model and without it."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent / "examples"


def run_demo(**env):
    """What each command of the demo printed, by the command, with its lines joined."""
    demo = subprocess.run(
        [sys.executable, EXAMPLES / "demo.py"],
        env=os.environ | env,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
    )
    assert demo.returncode == 0, demo.stdout
    steps = [step.split("\n", 2) for step in demo.stdout.split("\n# ")[1:]]
    return {command.removeprefix("$ garner "): " ".join(output.split()) for _, command, output in steps}


@pytest.fixture(scope="module")
def with_model(model):
    return run_demo()


@pytest.fixture(scope="module")
def without_model(tmp_path_factory):
    return run_demo(HF_HUB_OFFLINE="1", HF_HUB_CACHE=str(tmp_path_factory.mktemp("no-models")))


@pytest.fixture(params=["with_model", "without_model"])
def outputs(request):
    return request.getfixturevalue(request.param)


def test_an_answer_cites_the_vetted_note(outputs):
    answer = outputs["ask 'Where is the main water shutoff valve?'"]
    assert "in the garage, behind the chest freezer" in answer
    assert "House/Water shutoff.md" in answer


def test_the_scribble_stays_out_and_the_owner_learns_why(outputs):
    answer = outputs["ask 'Where is the main water shutoff valve?'"]
    assert "attic" not in answer
    assert "2am water thing" not in answer
    owners_view = outputs["search 'water shutoff valve attic' --unvetted --limit 1"]
    assert "in the attic" in owners_view
    assert "not citable" in owners_view.lower()
    assert "capture folder" in outputs["why 'Inbox/2am water thing.md'"]


def test_what_usually_happens_is_counted(outputs):
    answer = outputs["ask 'Who usually handles Tuesday pickup?' --as-of 2027-01-28"]
    assert answer.startswith("Pickup on Tuesdays, handled by: usually Sam")
    assert "6 of the last 8. [1]" in answer


def test_what_changed_comes_from_the_calendar_and_the_mail(outputs):
    answer = outputs["ask 'What changed about swim this month?' --as-of 2027-01-28"]
    for change in ("17:15 from Thursday 2027-01-14, instead of 16:30", "2027-01-21: cancelled", "Dolphins", "boiler"):
        assert change in answer


def test_what_no_note_says_is_not_answered(outputs):
    answer = outputs["ask 'When does my passport expire?'"]
    assert "not in your" in answer.lower()
    assert ".md" not in answer


def test_sync_says_when_there_is_no_model(without_model):
    assert "keyword" in without_model["sync"].lower()
