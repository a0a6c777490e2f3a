"""A fictional brain that format 1 wrote on three machines. Every release must open it whole: never write it again."""

import json
import shutil
from pathlib import Path

import pytest
import time_machine
from record_kinds import require_read_whole
from support import Vault, claims, found

from garner.errors import GarnerError

FIXTURE = Path(__file__).with_name("format-1") / "vault"
CITED = ["cone", "celadon", "tenmoku", "stoneware", "oiled", "porch", "attic", "预算", "bisque", "heron"]
CITED += ["fridays", "raku", "riverbank", "pugmill", "cloisters", "breeze", "oboe"]
HIDDEN = ["walruses", "zeppelin", "marzipan", "treacle", "nougat", "unicorn", "cardboard", "narwhal", "custard"]
HIDDEN += ["quokka", "zebra", "lease", "losses"]


@pytest.fixture
def vault(tmp_path):
    with time_machine.travel("2026-12-20 12:00"):
        yield Vault(shutil.copytree(FIXTURE, tmp_path / "vault"))


def items(part):
    files = (FIXTURE / "_garner" / part).rglob("*.jsonl")
    return [json.loads(line)["data"] for file in files for line in file.read_bytes().splitlines()]


def test_every_field_of_every_record_is_still_read():
    records = [(record["kind"], record["body"]) for record in items("records")]
    assert len(dict(records)) == 45
    require_read_whole(records)


def test_it_opens_whole(vault, brain, agent):
    before = vault.snapshot()
    assert {entry.id for entry in brain.log(limit=1000)} == {event["id"] for event in items("journal")}
    assert [word for word in CITED + HIDDEN if found(brain, word)] == CITED
    assert found(agent, "heron") == []
    assert claims(brain, "A. Quill") == [
        "employer: Lakeside Pottery",
        "likes: celadon",
        "lives in: Lima",
        "plays: oboe",
    ]
    assert "lives in: Oslo" in claims(brain, "Ada Quill", as_of="2026-04-01")
    assert claims(brain, "Bo Fern") == ["likes: tea"]  # rolled back
    assert sorted(card.kind for card in brain.review().cards) == ["duplicate", "tend"]
    assert ("set the timer" in str(agent.skill("firing")), len(brain.skill_history("firing"))) == (True, 2)
    assert [(gap.question, gap.owner) for gap in brain.gaps().gaps if gap.owner] == [
        ("Which fan does the extractor use?", "Bo")
    ]
    assert [report.title for report in brain.reports()] == ["Firing season"]
    assert [len(series.results) for series in brain.eval_history()] == [1]
    assert [len(listed) for listed in (brain.mutes(), brain.feedback_given(), brain.checks().checks)] == [1, 1, 1]
    assert "claude-haiku-4-5" in str(brain.spend())
    assert [check for check in brain.doctor().checks if check.status != "ok" and check.name == "journal"] == []
    assert vault.snapshot() == before


def test_its_changes_can_still_be_undone_and_what_it_forgot_stays_out(vault, brain):
    brain.undo(brain.log(action="reconcile")[0].id)
    assert vault.read("Diary.md") == "Day one\n\nBought sponges\n"
    with pytest.raises(GarnerError, match="forgot"):
        brain.remember("Gate", "code", "zebra-417")
