import pytest

from garner.knowledge.findings import Findings, Freshness, Naming
from garner.knowledge.noted import read_note
from garner.markdown.links import note_name
from garner.markdown.parse import parse


def read(text, path="Ada.md"):
    findings = read_note(path, note_name(path), [block for block in parse(text).blocks if not block.hold])
    for fact in findings.facts:
        assert fact.quote in "\n".join(text.split("\n")[fact.line - 1 :][: fact.quote.count("\n") + 1])
    return findings


def facts(text, path="Ada.md"):
    """Each as `subject/predicate = value -> link [since..until]`, or with `on day` for an occasion."""
    return [
        f"{f'{fact.subject}/' if fact.subject else ''}{fact.predicate} = {fact.value}"
        + (f" -> {fact.link.target}" if fact.link else "")
        + (f" on {fact.since}" if fact.occasion else "")
        + (f" [{fact.since or ''}..{fact.until or ''}]" if (fact.since or fact.until) and not fact.occasion else "")
        for fact in read(text, path).facts
    ]


def test_properties_are_facts_each_at_its_own_line():
    text = (
        '---\nShoeSize: 010\nfriends:\n  - "[[people/Bo|Bobby]]"\n  - Cy\ncity: Lima, Peru\nat: [1.2345, 6.7891]\n---\n'
    )
    assert facts(text) == [
        "ShoeSize = 010",
        "friends = Bobby -> people/Bo",
        "friends = Cy",
        "city = Lima, Peru",
        "at = 1.2345, 6.7891",
    ]
    assert [fact.line for fact in read(text).facts] == [2, 4, 5, 6, 7]


@pytest.mark.parametrize(
    "line",
    [
        "title: Ada",
        "aliases: [A]",
        "tags: [a]",
        "dateCreated: 2026-01-01",
        "updated-at: 1700000000",
        "cssclasses: wide",
        "uid: 12",
        "cover: https://example.org/a",
        "type: permanent\nsummary: So.\nsource: me\nauthor: Bo",
        "published: true",
        "kanban-plugin: basic",
        'born: "{{date}}"',
        "born: <% tp.date.now() %>",
        'portrait: "[[ada.png]]"',
        "phone:",
        "contact:\n  first: Ada\n  last: Park",
    ],
)
def test_housekeeping_is_no_fact(line):
    assert facts(f"---\n{line}\n---\n") == []


def test_logseq_page_properties_are_facts_and_a_bullets_are_not():
    text = "type:: [[Tool]]\nruns-on:: [[Linux]], [[BSD]]\n\n- A spare\n  price:: 10\n"
    assert facts(text) == ["runs-on = Linux -> Linux", "runs-on = BSD -> BSD"]


def test_dataview_fields():
    text = (
        "# Ada\n\n**Shoe Size**:: 38\n\nShe moved [lives in:: [[Lima]]] and (bike:: a red (old) one) came too.\n\n"
        "- locker:: `B-12`\n"
    )
    assert facts(text) == ["Shoe Size = 38", "lives in = Lima -> Lima", "bike = a red (old) one", "locker = B-12"]


@pytest.mark.parametrize(
    "text",
    [
        "```\nsize:: 3\nOwner: [[Bo]]\n```",
        "    size:: 3",
        "#+BEGIN_SRC\nsize:: 3\n#+END_SRC",
        "Write `[size:: 3]` or `it is 3 (as of 2026-01)`.",
        "std::vector is (std::move) fast",
        "- [ ] call [due:: 2026-01-01] [who:: Bo]",
        "See also: [[Bo]]",
        "Warning: [[Bo]] bites.",
        "- [idea] a list in an ordinary note\n- ask [[Bo]]",
        "- 2026-01-01 not under a timeline",
        "Previously at [[Acme]]. Former engineer at [[Acme]]. Met the CEO at [[Acme]].",
        "We stayed (until dark).",
        "| claim | verdict |\n|---|---|\n| flat | no |",
    ],
)
def test_what_only_looks_like_a_fact(text):
    assert facts(f"# Ada\n\n{text}\n") == []


def test_typed_links():
    assert facts(
        "A potter. Teachers: [[Bo]] and [Cy](Cy%20Oh.md).\n\nLives in [[Lima]]. Staff Engineer at [[Acme]]."
    ) == [
        "Teachers = Bo -> Bo",
        "Teachers = Cy -> Cy Oh.md",
        "Lives in = Lima -> Lima",
        "role = Staff Engineer",
        "employer = Acme -> Acme",
    ]


def test_the_labels_of_an_index_only_group_its_links():
    assert facts("- Teachers: [[Term dates]], [[Gifts]]", "School index.md") == []


def test_gbrain_timelines():
    text = (
        "- **2026-01-05** | call — Agreed to join [[Acme]]\n\n### 2026-02-01 — Moved\n\n"
        "## History\n\n- 2026-03-01 promoted\n- 2026-02-30 impossible\n"
    )
    assert facts(text) == [
        "event = Agreed to join Acme on 2026-01-05",
        "event = Moved on 2026-02-01",
        "event = promoted on 2026-03-01",
    ]


def test_gbrain_facts_tables_without_their_private_and_struck_rows():
    text = (
        "| # | claim | kind | confidence | visibility | notability | valid_from | valid_until | source | context |\n"
        + "|---" * 10
        + "|\n| 1 | Likes tea | preference | 1 | world | low | 2026-01-01 | 2026-06-30 | chat | |\n"
        "| 2 | Has a secret | fact | 1 | private | low | | | | |\n"
        "| 3 | ~~Likes coffee~~ | preference | 1 | world | low | | | | |\n\n"
        "| since | claim | metric | value | unit |\n|-|-|-|-|-|\n| 2026-02-01 | Nine kilns | kilns | 9 | |\n"
    )
    assert facts(text) == ["preference = Likes tea [2026-01-01..2026-06-30]", "kilns = 9 [2026-02-01..]"]


def test_basic_memory():
    text = (
        "---\npermalink: ada\n---\n## Observations\n- [habit] Fires on Fridays #kiln (mostly)\n- [x] done\n"
        "- [00:12] said\n> - [quote] no\n\n## Relations\n- studied_with [[Bo]] (in Lima)\n"
    )
    assert facts(text) == ["habit = Fires on Fridays", "studied_with = Bo -> Bo"]


def test_stamps_and_end_dates():
    text = (
        "# Ada\n\nHello. The shelf holds 13 jugs (as of 2026-07, count).\n\n- Studio: Dock 4 (until 2027-02)\n\n"
        "coach:: [[Bo]] (until 2027-03-01), [[Cy]] (from 2027-03-02)\n\n## 2026-05-01\n\nglaze:: blue\n"
    )
    assert facts(text) == [
        "fact = The shelf holds 13 jugs [2026-07-01..]",
        "Studio = Dock 4 [..2027-02-28]",
        "coach = Bo -> Bo [..2027-03-01]",
        "coach = Cy -> Cy [2027-03-02..]",
        "glaze = blue [2026-05-01..]",
    ]
    assert facts("glaze:: blue", "2026-05-01 Firing.md") == ["glaze = blue [2026-05-01..]"]


def test_pointers():
    found = read("# Ada\n\nticket:: linear:POT-12\n\nOrders: https://example.org/o\n\nopens:: 09:30\n").facts
    assert [(fact.value, fact.freshness) for fact in found] == [
        ("linear:POT-12", Freshness.POINTER),
        ("https://example.org/o", Freshness.POINTER),
        ("09:30", Freshness.TIMELESS),
    ]


def test_a_timeline_property_and_supersedes():
    text = (
        '---\ntimeline:\n  - fact: "Role: apprentice"\n    from: 2020-01-01\n    until: 2022-12-31\n'
        '  - from: 2023-01-01\n    fact: Runs the studio\n    until: present\nsupersedes: "[[Old Ada]]"\n---\n'
    )
    assert facts(text) == [
        "Role = apprentice [2020-01-01..2022-12-31]",
        "fact = Runs the studio [2023-01-01..]",
        "supersedes = Old Ada -> Old Ada",
    ]


@pytest.mark.parametrize("path", ["Log/2026-03-03.md", "2026/03/03.md", "Tuesday, March 3rd, 2026.md"])
def test_a_field_of_a_day_is_an_occasion_of_its_name(path):
    assert facts("pickup:: [[Sam]]\nBins:: Ada\nrun:: 5 km\nmood:: Calm\nweek:: [[2026-W10]]", path) == [
        "pickup/handled by = Sam -> Sam on 2026-03-03",
        "bins/handled by = Ada on 2026-03-03",
        "run/event = 5 km on 2026-03-03",
        "mood/event = Calm on 2026-03-03",
    ]


def test_what_someone_handles_is_an_activity():
    assert read("pickup:: Sam\nrun:: 5 km", "2026-03-03.md").namings[1:] == [Naming("pickup", "activity")]


def test_members_belong_to_their_household():
    assert facts('---\ntype: family\nmembers: ["[[People/Ada|Mum]]", "Bo, Cy"]\n---\n', "Parks.md") == [
        "Ada/member of = Parks -> Parks.md",
        "Bo/member of = Parks -> Parks.md",
        "Cy/member of = Parks -> Parks.md",
    ]


def test_a_company_is_an_employer_only_of_a_person():
    assert facts("company:: Acme", "People/Ada.md") == ["employer = Acme"]
    assert facts("company:: Acme", "Kiln.md") == ["company = Acme"]


@pytest.mark.parametrize(
    ("path", "properties", "kind"),
    [
        ("A.md", "type: Company", "organisation"),
        ("A.md", 'type: "[[Authors]]"\ncategories: ["[[People]]"]', "person"),
        ("A.md", 'categories: ["[[Board games]]"]', "board game"),
        ("03 People/A.md", "type: permanent", "person"),
        ("People/A.md", "type: meeting", "meeting"),
        ("A.md", "type: person\nrole: daughter", "child"),
        ("A.md", "tags: [child]", "child"),
        ("Kids/A.md", "tags: [kids, family]", ""),
        ("Team/A.md", "tags: [team]", ""),
        ("Our household.md", "members: [Ada]", "household"),
    ],
)
def test_kinds(path, properties, kind):
    assert read(f"---\n{properties}\n---\n", path).namings[0].kind == kind


def test_a_note_is_known_by_its_aliases_and_addresses():
    text = "---\naliases: [Addy]\nemail: Ada <Ada@example.org>\n---\n"
    assert read(text).namings == [Naming("Ada", "", ("Addy", "ada@example.org"))]


def test_an_exported_page_says_nothing():
    assert read("---\ngarner: page\nsize: 3\n---\nOwner: [[Bo]]\n") == Findings()
