"""What one person or agent may have waiting or stored. The limits are lowered here, as filling them takes a while."""

import pytest
from node_support import machines
from seats import Crew

from garner.errors import RefusedError
from garner.upkeep.tend.rewriting import Edit

NOTE = "".join(f"Kiln {number} is fired with gas.\n\n" for number in range(3))
FILLING = {
    "garner.knowledge.proposing.MOST_UNDECIDED": lambda member, n: member.agent.propose(
        f"Kiln {n}", "fuel", "gas", evidence="Kilns.md", quote=f"Kiln {n} is fired with gas"
    ),
    "garner.learning.skills.proposals.MOST_UNDECIDED": lambda member, n: member.agent.propose_skill(
        f"---\nname: firing-{n}\ndescription: Fire the kiln.\n---\n\nOpen the vent.\n"
    ),
    "garner.learning.reports.shelf.MOST_FROM_AGENTS": lambda member, n: member.agent.write_report(f"# Firing {n}"),
    "garner.learning.sharing.records.MOST_WAITING": lambda member, n: member.share(member.capture(f"Shelf {n}").path),
    "garner.upkeep.tend.passes.MAX_OPEN_OFFERS": lambda member, n: member.agent.offer_rewrite(
        f"Wheel {n}.md", [Edit("is oiled", "is always oiled")]
    ),
}


@pytest.fixture(scope="module")
def crew(logins, tmp_path_factory):
    with machines(logins, tmp_path_factory.mktemp("nodes")) as start:
        made = Crew(start())
        made.tenant.file({"Kilns.md": NOTE} | {f"Wheel {n}.md": f"Wheel {n} is oiled weekly.\n" for n in range(3)})
        yield made


@pytest.mark.parametrize("limit", FILLING)
def test_one_more_is_refused(crew, monkeypatch, limit):
    monkeypatch.setattr(limit, 2)
    for number in range(2):
        FILLING[limit](crew.member, number)
    with pytest.raises(RefusedError, match=r"\b2\b"):
        FILLING[limit](crew.member, 2)
