"""Who may do what in a team's space, and what never leaves a person's own."""

from concurrent.futures import ThreadPoolExecutor

import pytest
from node_support import machines
from seats import Crew
from support import CONTRACT, citable, claims, found

from garner import Promotion
from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.recall.citation import receipt
from garner.rules.policy import Policy


@pytest.fixture(scope="module")
def start(logins, tmp_path_factory):
    with machines(logins, tmp_path_factory.mktemp("nodes")) as started:
        yield started


@pytest.fixture(scope="module")
def node(start):
    return start()


@pytest.fixture
def crew(node):
    return Crew(node)


def cited(brain, query, **options):
    return sorted((hit.space, hit.path) for hit in brain.search(query, keyword=True, **options).hits)


def test_each_space_is_searched_with_the_tiers_of_the_role_in_it(crew):
    owner, member = crew.owner, crew.member
    for who in (owner, member.mine):
        who.file("Plan.md", f"The otter plan of {who.space}.\n")
        who.file("Private/Otter.md", "An otter secret.\n")
        who.write("Raw.md", "An otter rumour.\n")
    shared, own = [("team", "Plan.md")], [("mine", "Plan.md"), ("mine", "Private/Otter.md")]
    assert cited(member, "otter") == cited(member.mine, "otter") == own + shared
    assert cited(member.agent, "otter") == own[:1] + shared
    assert cited(owner, "otter") == cited(owner.mine, "otter") == [*shared, ("team", "Private/Otter.md")]
    assert cited(member, "otter", unvetted=True) == [("mine", "Raw.md")]
    assert cited(owner, "otter", unvetted=True) == [("team", "Raw.md")]
    assert (citable(member, "Plan"), citable(member.mine, "Plan")) == (
        "The otter plan of team.",
        "The otter plan of mine.",
    )
    assert member.read("Plan", space="mine").space == "mine"
    with pytest.raises(NotFoundError):
        member.mine.read("Private/Otter.md", space="team")
    with pytest.raises(RefusedError):
        member.agent.search("otter", unvetted=True)


def test_pages_pool_both_spaces_and_hide_the_teams_private_claims(crew):
    owner, member = crew.owner, crew.member
    owner.remember("Ada", "employer", "Tarnwick")
    owner.file("Private/Ada.md", "---\nhobby: falconry\n---\nShe knows [[Zed]].\n")
    owner.file("Private/Zed.md", "---\nhobby: chess\n---\n")
    member.remember("Ada", "likes", "tulips", private=True)
    assert claims(member, "Ada") == ["employer: Tarnwick", "likes: tulips"]
    assert claims(member.mine, "Ada") == ["likes: tulips", "employer: Tarnwick"]
    assert claims(member.agent, "Ada") == ["employer: Tarnwick"]
    assert claims(owner, "Ada") == ["employer: Tarnwick", "hobby: falconry"]
    assert [(one.name, one.claims, one.note) for one in member.pages(stubs=True)] == [("Ada", 2, None)]
    assert [one.name for one in owner.pages(stubs=True)] == ["Ada", "Zed"]
    assert "tulips" in member.ask("What does Ada like?", keyword=True).answer
    assert "falconry" not in repr(member.mine.ask("What is Ada's hobby?", keyword=True))


def test_an_answer_gives_both_spaces_word_where_they_differ(crew):
    crew.owner.remember("Ada", "lives in", "Lima")
    crew.member.mine.remember("Ada", "lives in", "Quito")
    answer = crew.member.ask("Where does Ada live?", keyword=True)
    assert {(hit.space, hit.text) for hit in answer.citations} == {
        ("team", "Ada: lives in Lima"),
        ("mine", "Ada: lives in Quito"),
    }


def test_threads_that_work_in_either_space_take_turns(crew):
    callers = [one for person in (crew.owner, crew.reviewer) for one in (person, person.mine)]
    with ThreadPoolExecutor(len(callers)) as pool:
        list(pool.map(lambda n: callers[n % 4].remember("Ada", "likes", f"game {n}"), range(8), timeout=120))
    assert sorted(claims(crew.owner, "Ada")) == [f"likes: game {n}" for n in (0, 1, 2, 4, 5, 6)]


def test_what_is_raw_or_private_stays_in_ones_own_space(crew):
    owner, reviewer = crew.owner, crew.reviewer
    owner.file("House.md", "The boiler is serviced each October.\n")
    for who in (reviewer, reviewer.agent):
        who.capture("A thought on zebras.")
        who.record_gap("Who feeds the zebras?")
        who.write_report("# On zebras")
        who.ask("Where do zebras sleep?", keyword=True)
        answer = who.ask("When is the boiler serviced?", keyword=True)
        noted = who.feedback("wrong", "The zebras told me.", on=answer.id)
    kept = reviewer.remember("Rafi", "keeps", "zebras", private=True)
    sensitive = reviewer.remember("Rafi", "allergy", "zebras")
    assert (kept.space, sensitive.space, sensitive.private) == ("mine", "mine", True)
    reviewer.reconfirm("Rafi", reviewer.page("Rafi").claims[0].id)
    assert (reviewer.gaps().gaps, len(reviewer.mine.gaps().gaps), len(reviewer.asked())) == ([], 2, 4)
    [card] = owner.review().cards
    assert card.id == noted.cards[0]
    assert card.why in ("Rafi called this wrong.", "Scout called this wrong.")
    assert "zebra" in reviewer.mine.stored()
    assert "zebra" not in owner.stored()
    assert (owner.asked(), claims(owner, "Rafi")) == ([], [])
    reviewer.forget(kept.id)
    assert claims(reviewer, "Rafi") == ["allergy: zebras"]


def test_a_teams_gap_is_not_closed_by_a_reviewers_own_note(crew):
    owner = crew.owner
    owner.share(owner.record_gap("When is the boiler serviced?").id)
    owner.mine.file("House.md", "The boiler is serviced each October.\n")
    assert [gap.status for gap in owner.gaps().gaps] == ["open"]
    assert [gap.status for gap in owner.mine.gaps().gaps] == ["closed"]


def test_a_teams_evals_are_not_passed_by_a_reviewers_own_note(crew):
    owner = crew.owner
    owner.mine.file("House.md", "The boiler is serviced each October.\n")
    owner.add_eval_case("When is the boiler serviced?", holds="October")
    run = owner.evaluate(keyword=True)
    assert [one.compiled.right for one in run.cases] == [False]
    assert {one.held for one in run.negatives} == {True}


def test_a_members_fact_waits_and_its_receipt_names_both_people(crew):
    owner, member = crew.owner, crew.member
    owner.remember("Ada", "lives in", "Lima")
    assert member.remember("Ada", "lives in", "Lima").known
    offered = member.remember("Ada", "lives in", "Quito")
    assert member.remember("Ada", "lives in", "Quito").id == offered.id
    assert claims(member, "Ada") == ["lives in: Lima"]
    assert found(owner, "Quito") == []
    [card] = owner.review().cards
    assert (card.id, card.producer, card.text) == (offered.card, "Mina", "- Ada: lives in Lima\n+ Ada: lives in Quito")
    crew.reviewer.approve(card)
    [claim] = crew.reader.page("Ada").claims
    assert (claim.value, claim.evidence[0].author, claim.evidence[0].vetted_by) == ("Quito", "Mina", "Rafi")
    assert "by Rafi" in receipt(claim.evidence[0])
    assert [entry.actor for entry in owner.log(action="decide")] == ["Rafi"]
    assert [one.status for one in member.shares()] == ["approved"]
    with pytest.raises(StaleError, match="decided"):
        member.undo(offered.id)
    owner.reject(member.remember("Ada", "lives in", "Oslo").card)
    with pytest.raises(RefusedError, match="turned that down"):
        member.remember("Ada", "lives in", "Oslo")


def test_a_members_correction_replaces_only_that_claim(crew):
    owner, member = crew.owner, crew.member
    for value in ("chess", "sailing"):
        owner.remember("Ada", "likes", value)
    chess = next(claim for claim in member.page("Ada").claims if claim.value == "chess")
    owner.approve(member.mine.correct("Ada", chess.id, "go").card)
    assert sorted(claims(member, "Ada")) == ["likes: go", "likes: sailing"]


def test_an_approval_is_of_what_the_card_showed(crew):
    owner = crew.owner
    crew.member.remember("Ada", "lives in", "Quito")
    [card] = owner.review().cards
    owner.remember("Ada", "lives in", "Lima")
    with pytest.raises(StaleError):
        owner.approve(card)


def test_a_shared_note_goes_without_comments_and_is_cited_once_approved(crew):
    owner, member = crew.owner, crew.member
    text = "---\ntype: inbox\nvisibility: private\n---\nThe gate code changes monthly. %% ask zebra %%\n"
    member.mine.write("Private/Divorce/Gate.md", text)
    shared = member.share("Private/Divorce/Gate.md")
    assert (shared.kind, shared.status, found(owner, "gate")) == ("note", "waiting", [])
    assert not any(word in owner.stored() for word in ("zebra", "Divorce"))
    for path in ("Inbox/Gate.md", "_garner/policy.md", "Private/Gate.md", "../Gate.md"):
        with pytest.raises(InputError):
            owner.approve(shared.card, edit=path)
    owner.approve(shared.card)
    hit = crew.reader.search("gate code", keyword=True).hits[0]
    assert (hit.path, hit.author, hit.vetted_by) == ("Shared/Gate.md", "Mina", "Olive")
    owner.undo(shared.card)
    assert found(owner, "gate") == []
    owner.approve(shared.card, edit="Site/Gate")
    assert found(owner, "gate") == ["Site/Gate.md"]


def test_a_memory_and_a_gap_are_shared_by_their_ids(crew):
    owner, member = crew.owner, crew.member
    memory = member.remember("Mina", "allergy", "peanuts")
    member.mine.remember("Mina", "desk", "by the window")
    desk = next(claim for claim in member.page("Mina").claims if claim.predicate == "desk")
    gap = member.record_gap("Who has the spare key?", detail="I lost mine at the zebra house.")
    assert [member.share(what).kind for what in (memory.id, desk.id, gap.id, gap.id)] == ["memory"] * 2 + ["gap"] * 2
    waiting = owner.review().cards
    assert ["sensitive" in card.why for card in sorted(waiting, key=lambda card: card.title)] == [True, False]
    owner.approve(waiting)
    assert claims(owner.agent, "Mina") == ["allergy: peanuts", "desk: by the window"]
    [asked] = owner.gaps().gaps
    owner.answer_gap(asked.id, "The caretaker.")
    assert member.ask("Who has the spare key?", keyword=True).answer == "The caretaker."
    assert [one.status for one in member.shares()] == ["approved"] * 3
    assert "zebra" not in owner.stored()
    assert owner.shares() == []
    with pytest.raises(NotFoundError):
        owner.share(memory.id)


def test_only_its_maker_withdraws_an_offer_and_a_reviewer_can_erase_it(crew):
    owner, member = crew.owner, crew.member
    note = member.share(member.capture("The zebra is in the car park.").path)
    fact = member.remember("Ada", "rides", "a quagga")
    for other in (crew.add("Max", "member"), member.agent):
        with pytest.raises(RefusedError):
            other.undo(note.id)
    member.undo(note.id)
    assert [card.id for card in owner.review().cards] == [fact.card]
    owner.forget(fact.card)
    assert owner.review().cards == []
    assert not any(word in owner.stored() for word in ("zebra", "quagga"))


def test_forgetting_an_approved_fact_takes_its_offer_and_decision(crew):
    owner = crew.owner
    owner.approve(crew.member.remember("Ada", "rides", "a quagga").card)
    owner.forget(owner.page("Ada").claims[0].id)
    assert "quagga" not in owner.stored()
    assert owner.review().cards == []


def test_agents_are_served_the_skills_of_both_spaces(crew):
    skill = "---\nname: {}\ndescription: As {} does it.\n---\n\nOpen the vent.\n"
    for who, names in ((crew.owner, ("firing", "glazing")), (crew.member.mine, ("firing", "packing"))):
        who.approve([who.propose_skill(skill.format(name, who.space)).card for name in names])
    agent = crew.member.agent
    assert [one.name for one in agent.skills()] == ["firing", "glazing", "packing"]
    loaded = [who.skill(name).description for who in (agent, agent.mine) for name in ("firing", "glazing", "packing")]
    assert [said.split()[1] for said in loaded] == ["team", "team", "mine", "mine", "team", "mine"]
    assert [one.name for one in crew.owner.skills()] == ["firing", "glazing"]
    ours, own = (agent.propose_skill(skill.format(name, "Scout")).card for name in ("firing", "packing"))
    assert [[card.id for card in who.review().cards] for who in (crew.owner, crew.member.mine)] == [[ours], [own]]


def test_the_teams_health_counts_what_was_asked_of_it_and_nothing_of_ones_own(crew):
    owner, member = crew.owner, crew.member
    owner.remember("Ada", "lives in", "Lima")
    member.mine.remember("Bo", "lives in", "Quito")
    for who in (member, member.agent, member.mine):
        for name in ("Ada", "Bo", "Cy"):
            asked = who.ask(f"Where does {name} live?", keyword=True).id
            who.feedback("helpful", on=asked), who.feedback("helpful", on=asked)
    member.feedback("wrong", on=member.search("Lima", keyword=True).id)
    counted = {one.key: one.counted for area in owner.health().areas.values() for one in area}
    assert [counted[key] for key in ("answer_rate", "hit_rate", "helpful_rate")] == [(2, 4), (1, 1), (2, 3)]
    assert (owner.asked(), owner.gaps().gaps) == ([], [])


def test_ones_own_gap_is_answered_from_either_space_and_stays_ones_own(crew):
    for who in (crew.member, crew.reviewer):
        who.answer_gap(who.record_gap("Who feeds the zebras?").id, "Ada feeds the zebras.")
        assert [hit.space for hit in who.ask("Who feeds the zebras?", keyword=True).citations] == ["mine"]
    assert "zebra" not in crew.owner.stored()


def test_undoing_feedback_closes_the_teams_card(crew):
    owner, member = crew.owner, crew.member
    owner.remember("Ada", "lives in", "Lima")
    noted = member.feedback("wrong", on=member.ask("Where does Ada live?", keyword=True).id)
    assert (noted.space, [card.id for card in owner.review().cards]) == ("team", noted.cards)
    member.undo(noted.id)
    assert (owner.review().cards, member.mine.feedback_given()) == ([], [])


def test_in_a_team_a_contract_only_opens_a_card(crew):
    owner = crew.owner
    owner.mine.write("Own.md", CONTRACT + "The heron flies at dawn.\n")
    owner.write("Rule.md", CONTRACT + "The heron is fed at noon.\n")
    assert found(owner, "heron") == ["Own.md"]
    assert "opens a card" in owner.why("Rule.md").reason
    owner.approve(owner.review().cards)
    owner.write("Rule.md", CONTRACT + "The heron is fed at noon.\n\nThe stork is not.\n")
    assert (found(owner, "heron"), found(owner, "stork")) == (["Own.md", "Rule.md"], [])
    assert [card.text for card in owner.review().cards] == ["+ The stork is not."]
    owner.rule("ways: [contract]")
    owner.write("Inbox/Egret.md", "The egret is shy.\n")
    owner.promote("Inbox/Egret.md", Promotion(summary="The egret is a shy bird.", source="the keeper"))
    assert (found(owner, "egret"), found(owner, "fed")) == (["Notes/Egret.md"], ["Rule.md"])


def test_a_section_and_a_proposal_go_where_their_note_is(crew):
    owner, member = crew.owner, crew.member
    owner.file("House.md", "The boiler is old.\n")
    owner.write("Raw.md", "Nobody has vetted this.\n")
    member.capture("It was serviced in May.", to="House")
    with pytest.raises(NotFoundError):
        member.capture("A guess.", to="Raw")
    with pytest.raises(NotFoundError):
        member.mine.capture("Not from here.", to="House")
    own = member.agent.capture("Bo joined Kestrane today.")
    proposed = member.agent.propose("Bo", "employer", "Kestrane", evidence=own.path, quote="Bo joined Kestrane")
    assert [(card.kind, card.producer) for card in owner.review().cards] == [("section", "Mina")]
    assert [card.id for card in member.mine.review().cards] == [proposed.card]


def test_only_those_who_decide_do(crew):
    owner = crew.owner
    owner.file("House.md", "The boiler is old.\n")
    said = owner.remember("Ada", "lives in", "Lima")
    card, claim = crew.member.remember("Ada", "likes", "chess").card, owner.page("Ada").claims[0].id
    calls = [
        ("review",), ("approve", card), ("reject", card), ("adopt", "."), ("demote", "."), ("undo", said.id),
        ("forget", "Ada"), ("forget", said.id), ("rollback", "Ada", "1"), ("reconfirm", "Ada", claim), ("harvest",),
        ("gaps",), ("log",), ("lint",), ("status",), ("why", "House.md"), ("page_history", "Ada"), ("policy_file",),
    ]  # fmt: skip
    for who in (crew.member, crew.reader, owner.agent):
        for name, *arguments in calls:
            with pytest.raises(RefusedError):
                getattr(who, name)(*arguments)
    for who in (crew.reader, owner.agent):
        path = who.capture("A thought.").path
        for name, *arguments in [
            ("share", path),
            ("remember", "Ada", "likes", "go"),
            ("correct", "Ada", claim, "Rome"),
        ]:
            with pytest.raises(RefusedError):
                getattr(who, name)(*arguments)
    assert [one.id for one in owner.review().cards] == [card]


def test_no_call_reaches_the_servers_own_machine(crew, tmp_path):
    owner, file = crew.owner.mine, tmp_path / "letter.md"
    file.write_text("A letter.\n")
    calls = [
        ("ingest", file), ("stage", file), ("dream", file), ("export", tmp_path / "out"), ("check",), ("checks",),
        ("add_check", "House.md", "a exists"), ("accept_checks", "all"), ("allow_check", "0000"), ("sources",),
        ("read_sources",), ("connect", "codex"), ("schedule",), ("use_model", "all", "claude"), ("set_budgets",),
        ("use_embedding_model", str(tmp_path)), ("add_destination", "a", "none://"), ("test_destination",),
        ("install_skills",), ("doctor",), ("watch",),
    ]  # fmt: skip
    for name, *arguments in calls:
        with pytest.raises(RefusedError, match="your own machine"):
            getattr(owner, name)(*arguments)
    with pytest.raises(RefusedError, match="your own machine"):
        owner.report("spend", out=tmp_path / "spend.html")
    with pytest.raises(NotFoundError):
        owner.report(file)
    assert owner.write_report("# A report").path == ""


def test_a_notes_checks_do_not_run_on_a_server(crew, brain, vault, tmp_path):
    note = f"The backup is there. <!-- check: {tmp_path / 'missing'} exists -->\n"
    vault.write("Machine.md", note)
    brain.adopt(".")
    crew.owner.file("Machine.md", note)
    assert [one.status().counts["failing_checks"] for one in (brain, crew.owner)] == [1, 0]


def test_the_tenants_policy_binds_a_private_space_at_once(crew):
    member = crew.member
    member.mine.file("Jottings/Heron.md", "The heron flies at dawn.\n")
    assert found(member, "heron") == ["Jottings/Heron.md"]
    crew.owner.rule("capture_folders: [Jottings]\nagents_may_capture: false\nretention_days: 30")
    with pytest.raises(RefusedError, match="agents_may_capture"):
        member.agent.capture("A thought.")
    assert (found(member, "heron"), member.mine.policy().retention_days) == ([], 30)
    crew.owner.rule("version: 2")
    assert found(member.mine, "heron") == ["Jottings/Heron.md"]


def test_the_operators_policy_narrows_an_index_made_before_it(crew, logins):
    owner = crew.owner
    owner.rule("agents_may_write: [health]\nretention_days: 400")
    owner.file("Jottings/Heron.md", "The heron flies at dawn.\n")
    assert found(owner, "heron") == ["Jottings/Heron.md"]
    restarted = type(crew.node)(logins, crew.node.home, ceiling=Policy(capture_folders=("Jottings",)))
    try:
        with restarted.visit(owner.principal) as brain:
            assert found(brain, "heron") == []
            assert (brain.policy().agents_may_write, brain.policy().retention_days) == ((), 180)
    finally:
        restarted.close()


def test_a_vault_has_no_team(brain):
    with pytest.raises(InputError, match="no team"):
        brain.share("Note.md")
