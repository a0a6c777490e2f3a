from datetime import date, timedelta

import pytest
import time_machine
from support import CONTRACT, claims, found, stored

from garner.errors import InputError, NotFoundError, RefusedError


@pytest.mark.parametrize("order", [1, -1])
def test_valid_time_decides_in_either_order_of_entry(brain, order):
    for city, since in [("Oslo", "2026-03-01"), ("Lima", "2026-06-01")][::order]:
        brain.remember("Ada", "lives in", city, since=since)
    assert claims(brain, "Ada") == ["lives in: Lima"]
    assert claims(brain, "Ada", as_of="2026-04-01") == ["lives in: Oslo"]
    [history] = brain.page("Ada").timeline
    assert (history.date, history.text) == ("2026-03-01", "was lives in: Oslo (until 2026-05-31)")
    assert (history.evidence.way, history.evidence.author) == ("asserted", "owner")
    assert brain.review().cards == []


def test_assertions_form_a_chain_and_the_last_word_holds(vault, brain):
    for city in ("Oslo", "Lima", "Oslo", "Rome"):
        last = brain.remember("Ada", "lives_in", city)
        assert claims(brain, "ada") == [f"lives_in: {city}"]
    assert last.replaced == ["Oslo"]
    before = stored(vault)
    again = brain.remember("Ada", "Lives In", "rome")
    assert (again.known, again.id, stored(vault)) == (True, last.id, before)
    assert len(found(brain, "Lima")) == 1
    brain.undo(last.id)
    assert claims(brain, "Ada") == ["lives_in: Oslo"]


def test_other_predicates_hold_many_until_said_otherwise(vault, brain):
    for subject in ("Ada", "Bo"):
        brain.remember(subject, "drives", "a van")
    brain.remember("Ada", "drives", "a bus", one=True)
    brain.remember("Bo", "drives", "a bus")
    assert (claims(brain, "Ada"), claims(brain, "Bo")) == (["drives: a bus"], ["drives: a bus", "drives: a van"])
    vault.set_policy("single_valued: [Drives]")
    assert len(claims(brain, "Bo")) == len(brain.review().cards) == 1


def test_a_fact_starts_and_expires_with_the_calendar(brain):
    today = date.today()
    brain.remember("Ada", "pass", "summer", until=today)
    brain.remember("Ada", "pass", "winter", since=today + timedelta(2))
    for days, served in [(0, ["pass: summer"]), (1, []), (2, ["pass: winter"])]:
        with time_machine.travel(timedelta(days)):
            assert claims(brain, "Ada") == served
            assert [entry.claims for entry in brain.pages()] == [len(served)]


def test_an_end_date_can_be_added_later_and_the_past_filled_in(brain):
    brain.remember("Ada", "club", "chess")
    brain.remember("Ada", "lives in", "Lima")
    brain.remember("Ada", "club", "chess", until="2020-01-01")
    brain.remember("Ada", "lives in", "Oslo", since="2010-01-01", until="2015-01-01")
    assert claims(brain, "Ada") == ["lives in: Lima"]


def test_nobody_confirms_their_own_act_twice(vault, brain):
    vault.write("Ada.md", "---\nemployer: Acme\n---\n")
    brain.adopt(".")
    vault.write("Ada.md", "---\nemployer: Globex\n---\n")
    assert claims(brain, "Ada") == []
    brain.adopt(".")
    assert claims(brain, "Ada") == ["employer: Globex"]
    brain.remember("Ada", "works at", "Initech")
    assert (claims(brain, "Ada"), brain.review().cards) == (["works at: Initech"], [])


def test_repeated_dated_facts_make_a_pattern_with_its_count(brain):
    for week, who in enumerate(["Mara", "Mara", "Sam", "Sam", "Mara", "Sam", "Sam", "Sam", "Mara", "Sam"]):
        day = date(2026, 10, 6) + timedelta(weeks=week)
        brain.remember("Pickup", "handled by", who, since=day, until=day)
    page = brain.page("Pickup", as_of="2026-12-10")
    assert claims(brain, "Pickup", as_of="2026-12-10") == ["handled by: Sam (usually, 6 of the last 8)"]
    assert (page.type, len(page.claims[0].evidence)) == ("responsibility", 6)
    assert claims(brain, "Pickup", as_of="2026-10-28") == []


def test_names_aliases_and_links_meet_in_one_entity(vault, brain, contact):
    vault.write("People/Ada Quill.md", "---\ntype: person\naliases: [Ada]\nemployer: '[[Acme Ltd|Acme]]'\n---\n")
    vault.write("Acme Ltd.md", "---\naliases: [Acme]\n---\nAcme makes anvils for the whole county.")
    brain.adopt(".")
    contact("Ada Quill", "ORG:Acme", "TEL:555-0100")
    brain.remember("ada", "likes", "tea")
    page = brain.page("People/Ada Quill.md")
    assert claims(brain, "Ada") == ["employer: Acme Ltd", "likes: tea", "phone: 555-0100"]
    assert (page.name, page.kind, page.aliases, page.links) == ("Ada Quill", "person", ["Ada"], ["Acme Ltd"])
    assert (len(page.claims[0].evidence), brain.review().cards) == (2, [])
    assert [(claim.subject, claim.predicate) for claim in brain.page("Acme").incoming] == [("Ada Quill", "employer")]


def test_two_notes_with_one_name_stay_two_entities(vault, brain):
    vault.write("Planets/Mercury.md", "status:: hot")
    vault.write("Metals/Mercury.md", "status:: liquid")
    vault.write("Thermometer.md", "contains:: [[Metals/Mercury]]")
    brain.adopt(".")
    with pytest.raises(InputError, match="Metals/Mercury or Planets/Mercury"):
        brain.page("Mercury")
    assert [len(brain.page(name).incoming) for name in ("Metals/Mercury", "Planets/Mercury")] == [1, 0]
    assert brain.review().cards == []


def test_a_merge_can_be_undone(brain):
    brain.remember("Bob", "likes", "tea")
    brain.remember("Robert", "likes", "jazz")
    brain.remember("Ada", "friend", "Bob")
    merged = brain.merge("Bob", "Robert")
    assert claims(brain, "Bob") == claims(brain, "Robert") == ["likes: jazz", "likes: tea"]
    assert [entry.name for entry in brain.pages()] == ["Ada", "Robert"]
    assert (brain.page("Robert").aliases, len(brain.page("Robert").incoming)) == (["Bob"], 1)
    brain.undo(merged.id)
    assert (claims(brain, "Bob"), claims(brain, "Robert")) == (["likes: tea"], ["likes: jazz"])


def test_salience_counts_sources_and_nothing_to_show_is_no_page(vault, brain):
    vault.write("Empty.md", "")
    for number in range(8):
        named = "We met [[Often]]" + " and [[Thrice]]" * (number < 3) + " and [[Once]] and [[Once]]" * (number < 1)
        vault.write(f"Visit {number}.md", f"{named} at the market on day {number} of the fair.")
    brain.adopt(".")
    assert [(entry.name, entry.salience) for entry in brain.pages()] == [("Often", "profile"), ("Thrice", "page")]
    assert brain.page("Once").salience == "stub"
    assert "Empty" not in [entry.name for entry in brain.pages(stubs=True)]
    with pytest.raises(NotFoundError):
        brain.page("Empty")


def test_revisions_diffs_and_rollback(vault, brain):
    brain.remember("Ada", "lives in", "Oslo")
    first = brain.page("Ada")
    brain.remember("Ada", "likes", "tea")
    brain.remember("Ada", "lives in", "Lima")
    assert [(step.removed, step.added) for step in brain.page_history("Ada").history] == [
        (["lives in: Oslo"], ["lives in: Lima"]),
        ([], ["likes: tea"]),
        ([], ["lives in: Oslo"]),
    ]
    brain.rollback("Ada", first.revision[:6])
    page = brain.page("Ada")
    assert (page.revision, page.pinned, page.claims[0].id) == (first.revision, True, first.claims[0].id)
    assert (claims(brain, "Ada"), len(brain.page_history("Ada").history)) == (["lives in: Oslo"], 3)
    brain.remember("Ada", "likes", "jazz")
    assert claims(brain, "Ada") == ["likes: jazz", "likes: tea", "lives in: Lima"]


def test_unchanged_inputs_write_nothing_on_any_machine(vault, brain, contact, monkeypatch, tmp_path):
    vault.write("Ada.md", "employer:: Acme")
    brain.adopt(".")
    contact("Ada", "ORG:Globex")
    brain.remember("Bo", "likes", "tea")
    here, before = (brain.page("Ada"), brain.review()), stored(vault)
    monkeypatch.setenv("GARNER_HOME", str(tmp_path / "elsewhere"))
    with vault.open() as there:
        assert there.compile().revisions == 0
        assert (there.page("Ada"), there.review()) == here
    assert stored(vault) == before


def test_one_new_fact_compiles_one_page(vault, brain):
    for number in range(20):
        vault.write(f"N{number}.md", f"size:: {number}")
    brain.adopt(".", standing=True)
    assert brain.compile().revisions == 20
    vault.append("N3.md", "\ncolour:: red")
    compiled = brain.compile()
    assert (compiled.pages, compiled.revisions, brain.compile().pages) == (1, 1, 0)


@pytest.mark.parametrize(
    ("arguments", "options", "error"),
    [
        (("", "likes", "tea"), {}, InputError),
        (("Ada", "likes", "x" * 3000), {}, InputError),
        (("Ada", "likes", "tea"), {"since": "01/02/2027"}, InputError),
        (("Ada", "likes", "tea"), {"since": "2027-02-01", "until": "2027-01-01"}, InputError),
        (("Ada", "database", "postgres://u:FAKEpw1@db.invalid/x"), {}, RefusedError),
    ],
)
def test_a_bad_assertion_writes_nothing(vault, brain, arguments, options, error):
    before = stored(vault)
    with pytest.raises(error):
        brain.remember(*arguments, **options)
    assert stored(vault) == before


def test_values_that_look_like_names_stay_apart(brain, contact):
    contact("Lu", "EMAIL:lu@home.example", "EMAIL:lu@work.example")
    brain.remember("Lu", "blood type", "A")
    brain.remember("Lu", "blood type", "A-")
    assert claims(brain, "Lu") == ["blood type: A-", "email: lu@home.example", "email: lu@work.example"]


def test_agents_are_not_served_a_value_that_was_privately_replaced(brain, agent):
    brain.remember("Ada", "employer", "Acme", since="2026-01-01")
    brain.remember("Ada", "employer", "Globex", since="2026-06-01", private=True)
    assert (claims(agent, "Ada"), claims(agent, "Ada", as_of="2026-02-01")) == ([], ["employer: Acme"])


def test_history_shows_a_return_to_an_earlier_state(brain):
    for city in ("Oslo", "Lima", "Oslo"):
        brain.remember("Ada", "lives in", city)
    steps = [(step.added, step.served) for step in brain.page_history("Ada").history]
    assert steps == [(["lives in: Oslo"], True), (["lives in: Lima"], False), (["lives in: Oslo"], False)]


def test_an_attachment_is_not_listed_as_a_page(vault, brain):
    for name in ("One", "Two", "Three"):
        vault.write(f"{name}.md", CONTRACT + "We drew ![[Floor plan.PNG]] with a tool made in [[Node.js]].\n")
    names = [entry.name for entry in brain.pages(stubs=True)]
    assert "Node.js" in names and "Floor plan.PNG" not in names


def test_a_note_without_facts_is_not_called_unknown(vault, brain):
    vault.write("Rice.md", "```\nboil 3\n```\n")
    brain.adopt("Rice.md")
    with pytest.raises(NotFoundError, match="Read its note"):
        brain.page("Rice")
