import json
from datetime import UTC, datetime

import pytest
from model_server import ModelServer

from garner.intake.transcripts.conversation import Turn
from garner.learning.gaps.detecting import by_rule

ASKED = "When does the Okafor lease end?"
LACKING = "I don't have any record of that lease."


@pytest.fixture
def said(brain, tmp_path):
    def stage(name, *texts):
        at = datetime.now(UTC).isoformat()
        lines = [
            {
                "type": role,
                "uuid": f"{name}{n}",
                "parentUuid": f"{name}{n - 1}" if n else None,
                "sessionId": name,
                "timestamp": at,
                "message": {"role": role, "content": [{"type": "text", "text": text}]},
            }
            for n, (role, text) in enumerate(zip(("user", "assistant") * len(texts), texts, strict=False))
        ]
        (file := tmp_path / f"{name}.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines))
        brain.stage(file)

    return stage


@pytest.mark.parametrize(
    ("replies", "needs"),
    [
        ([LACKING], ["knowledge"]),
        (["I don’t have access to your calendar."], ["permission"]),
        (["I have no tool for that."], ["tool"]),
        (["I can't find it here, so I'll look in the mail.", "It ends in May."], []),
        (["It ends in May.\n```\nI don't know\n```"], []),
    ],
)
def test_rules(replies, needs):
    turns = [Turn("person", ASKED, ""), *(Turn("agent", reply, "") for reply in replies)]
    assert [found.need for found in by_rule(turns)] == needs


def test_mining_again_replaces_only_what_it_mined(brain, agent, said):
    said("a", ASKED, LACKING)
    said("b", "Could you book the Tuesday ferry?", "I have no tool for that.")
    agent.record_gap("Book the Tuesday ferry", kind="tool")
    for _ in range(2):
        mined = brain.mine_gaps()
        assert (mined.conversations, mined.reported, len(mined.gaps)) == (2, 1, 1)
        assert sorted((gap.origins, gap.count) for gap in brain.gaps().gaps) == [(["mined"], 1), (["report"], 1)]
    agent.record_gap(ASKED)
    brain.mine_gaps()
    assert [(gap.origins, gap.count) for gap in brain.gaps().gaps] == [(["report"], 1)] * 2


def test_a_model_is_checked_and_paid_once(brain, said):
    said("a", "We rent from Okafor. When does it end?", "You would have to ask the landlord.")
    true = {"asked": "When does it end?", "quote": "ask the landlord", "question": ASKED, "kind": "knowledge"}
    invented = {**true, "quote": "I have never heard of it", "question": "Who owns the flat?"}
    with ModelServer(json.dumps({"gaps": [true, invented]})) as server:
        server.name_for(brain, "dream")
        assert (brain.mine_gaps().gaps, server.prompts) == ([], [])
        server.name_for(brain, "gaps")
        assert brain.mine_gaps() == brain.mine_gaps()
        assert ([gap.question for gap in brain.gaps().gaps], len(server.prompts)) == ([ASKED], 1)
