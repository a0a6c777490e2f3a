"""What is forgotten or withdrawn on a server leaves the database, each node's disk and people's questions."""

import psycopg
import pytest
from node_support import machines
from seats import Crew
from support import claims, found

from garner import Promotion
from garner.errors import NotFoundError, RefusedError

SAFE = "The quokka safe is behind the painting in the hall."


@pytest.fixture(scope="module")
def nodes(logins, tmp_path_factory):
    with machines(logins, tmp_path_factory.mktemp("nodes")) as start:
        yield start(), start()


@pytest.fixture
def crew(nodes):
    return Crew(nodes[0])


@pytest.fixture
def left(cluster, nodes, crew):
    """Where a word still is among the tenant's spaces, once the nodes have swept."""
    query = """SELECT kind, body FROM records WHERE space = ANY(%(spaces)s)
        UNION ALL SELECT 'file', convert_to(path, 'UTF8') || coalesce(data, '') FROM files WHERE space = ANY(%(spaces)s)
        UNION ALL SELECT 'question', line FROM questions WHERE space = ANY(%(spaces)s)"""

    def places(word, *callers):
        spaces = [caller._id for caller in callers]
        for node in nodes:
            node.sweep()
        with psycopg.connect(cluster.url(), options="-c search_path=garner") as db:
            held = {kind for kind, body in db.execute(query, {"spaces": spaces}) if word.encode() in body.lower()}
        files = (file for node in nodes for space in spaces for file in (node.home / "node" / space).rglob("*"))
        return held | {"disk" for file in files if file.is_file() and word.encode() in file.read_bytes().lower()}

    return places


@pytest.mark.parametrize("state", ["captured", "promoted", "deleted"])
def test_a_person_erases_their_own_note(crew, left, state):
    member = crew.member
    member.mine.file("Other.md", "The hall is painted green.\n")
    path = member.capture(SAFE).path
    if state == "promoted":
        path = member.mine.promote(path, Promotion(summary="Where the quokka safe is.", source="me")).path
        assert found(member, "safe painting")[0] == path
    elif state == "deleted":
        member.mine.harvest_delete(member.mine.harvest().items)
    assert {"file", "file-edit"} <= left("quokka", member.mine)
    with pytest.raises(RefusedError):
        member.agent.mine.forget(path)
    done = member.forget(path, shown=member.preview_forget(path))
    assert (done.kind, len(done.deleted), left("quokka", member.mine)) == ("note", 1, set())
    assert found(member, "hall") == ["Other.md"]
    with pytest.raises(NotFoundError):
        member.mine.forget(path)


def test_forgetting_a_subject_empties_the_trash_of_it(crew, left):
    mine = crew.member.mine
    mine.capture(SAFE), mine.capture("The wombat stays in the trash.")
    mine.harvest_delete(mine.harvest().items)
    mine.forget("quokka")
    assert left("quokka", mine) == set()
    assert "file" in left("wombat", mine)


def test_a_reviewer_erases_a_shared_note_with_its_offer_and_claims(crew, nodes, left):
    owner, member = crew.owner, crew.member
    member.mine.write("Quokka.md", f"---\ncolour: xanthic\n---\n{SAFE}\n")
    owner.approve(member.share("Quokka.md").card)
    owner.file("Hall.md", "The hall is painted green.\n")
    assert "colour: xanthic" in claims(owner, "Quokka")
    with nodes[1].visit(crew.reader.principal) as brain:
        assert found(brain, "safe") == ["Shared/Quokka.md"]
    assert {"file", "offer", "decision", "question", "disk"} <= left("quokka", owner, crew.reader.mine)
    with pytest.raises(RefusedError):
        member.forget("Shared/Quokka.md")
    owner.forget("Shared/Quokka.md")
    assert left("quokka", owner, crew.reader.mine) == left("xanthic", owner) == set()
    assert (found(owner, "hall"), owner.review().cards) == (["Hall.md"], [])
    assert "file" in left("quokka", member.mine)


def test_erasing_one_of_two_like_notes_leaves_the_other_as_it_was(crew):
    owner = crew.owner
    owner.file("One.md", SAFE), owner.file("Two.md", SAFE), owner.write("Raw.md", SAFE)
    owner.forget("One.md")
    assert found(owner, "quokka") == ["Two.md"]
    with pytest.raises(NotFoundError):
        owner.forget("_garner/policy.md")


@pytest.mark.parametrize("role", ["member", "reviewer"])
def test_a_withdrawn_offer_is_erased(crew, left, role):
    who = getattr(crew, role)
    fact = who.mine.remember("Ada", "rides", "a quokka").id
    offers = [who.share(what) for what in (who.capture(SAFE).path, fact, who.record_gap("Who has the quokka?").id)]
    assert len(crew.owner.review().cards) == 2
    assert left("quokka", crew.owner) == {"offer", "gap", "disk"}
    for offer in offers:
        who.undo(offer.id)
    assert (left("quokka", crew.owner), who.shares(), crew.owner.review().cards) == (set(), [], [])
    assert who.share(fact).status == "waiting"


def test_what_the_team_forgot_leaves_peoples_questions_and_stays_out(crew, left):
    owner, member = crew.owner, crew.member
    said = owner.remember("Ada", "rides", "a quokka")
    owner.remember("Zebulon", "lives in", "Lima")
    assert member.ask("Does Ada ride a quokka? What does Ada ride?", keyword=True).citations
    owner.forget(said.id)
    assert left("quokka", member.mine) == set()
    owner.forget("Zebulon")
    left("zebulon", member.mine)
    member.ask("Where does Zebulon live?", keyword=True)
    assert (member.mine.gaps().gaps, left("zebulon", member.mine)) == ([], set())


@pytest.mark.parametrize("by", ["name", "path"])
def test_gaps_and_feedback_go_with_the_questions_that_they_were_made_from(crew, left, by):
    owner, member, mine = crew.owner, crew.member, crew.member.mine
    owner.file("Quokka.md", SAFE), owner.file("Door.md", "The door is painted green.\n")
    for question in ("Where is the safe?", "Is the door painted green?"):
        member.feedback("helpful", on=member.ask(question, keyword=True).id)
    member.ask("Who insures the quokka safe?", keyword=True), member.ask("Who tunes pianos?", keyword=True)
    for gap in mine.gaps().gaps:
        mine.assign_gap(gap.id, owner="Bo")
    assert {"feedback", "gap", "gap-triage", "question"} <= left("quokka", mine)
    owner.forget("quokka" if by == "name" else "Quokka.md")
    left("quokka", mine)  # this sweep erases them, and the next one follows that on each disk
    assert left("quokka", mine) == set()
    assert [one.question for one in mine.feedback_given()] == ["Is the door painted green?"]
    assert {gap.question: gap.owner for gap in mine.gaps().gaps}["Who tunes pianos?"] == "Bo"


def test_the_teams_forgetting_leaves_what_a_person_wrote_for_themselves(crew, left):
    mine = crew.member.mine
    crew.owner.remember("Ada", "rides", "a quokka")
    mine.write_report("# Rides\n\nAda rides a quokka."), mine.remember("Bo", "feeds", "a quokka")
    mine.assign_gap(mine.record_gap("What does a quokka eat?").id, owner="Bo")
    before = mine.stored()
    crew.owner.forget("quokka")
    assert ("report" in left("quokka", mine), sorted(mine.stored()) == sorted(before)) == (True, True)


def test_ones_own_forgetting_keeps_the_questions_that_the_team_answered(crew):
    crew.owner.remember("Ada", "lives in", "Lima")
    crew.member.ask("Where does Ada live?", keyword=True)
    crew.member.forget(crew.member.mine.remember("Bo", "rides", "a mule").id)
    assert [one.question for one in crew.member.asked()] == ["Where does Ada live?"]


def test_a_note_is_forgotten_from_its_page(team):
    path, browser = team.member.call("capture", text=SAFE)["path"], team.member.browser()
    browser.cookies["garner-space"] = "mine"
    assert "/forget?path=" in browser.get("/harvest/item", params={"path": path}).text
    seen = browser.get("/forget", params={"path": path}).text.partition('name="seen" value="')[2][:64]
    assert "and the note" in browser.submit("/forget", id=path, seen=seen).text
    assert team.member.call("harvest", "mine")["items"] == []


def test_someone_whose_name_was_forgotten_loses_nothing_that_they_write(crew, left):
    crew.owner.forget("Rafi")
    crew.reviewer.remember("Ada", "likes", "rye")
    assert (claims(crew.owner, "Ada"), left("rafi", crew.owner)) == (["likes: rye"], set())


def test_a_section_cant_bring_back_what_the_team_forgot(crew):
    crew.owner.file("Hall.md", "The hall is painted green.\n")
    crew.owner.forget("quokka")
    with pytest.raises(RefusedError, match="forgotten"):
        crew.member.capture(SAFE, to="Hall.md")


def test_erasing_a_note_leaves_every_other_spaces_note_of_that_name(crew, nodes):
    other = Crew(nodes[0])
    keepers = (other.owner, other.owner.mine, crew.member.mine)
    for caller in (crew.owner, *keepers):
        caller.file("readme.md", SAFE)
    crew.owner.forget("readme.md")
    for node in nodes:
        node.sweep()
    assert (found(crew.owner, "quokka"), found(crew.owner, "quokka", unvetted=True)) == ([], [])
    assert [keeper.read("readme.md", space=keeper.space).parts[0].text for keeper in keepers] == [SAFE] * 3
