from datetime import date

import pytest

from garner.knowledge import mentions
from garner.knowledge.library import Library


def library_of(brain):
    space = brain._spaces[0]
    space.expire()
    space.refresh()
    return Library(space, brain.actor, date.today())


@pytest.fixture
def adopted(vault, brain):
    def adopt(notes):
        for path, text in notes.items():
            vault.write(path, text)
        brain.adopt(list(notes))
        return library_of(brain)

    return adopt


def said(library, name, limit=10):
    return [(hit.path, hit.lines, hit.text) for hit in mentions.sentences(library, library.named(name), limit)]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("---\nsize: 3\nsummary: Where we fire.\n---\nIt is hot in there.\n", ("Where we fire.", (3, 3))),
        (
            "# Kiln\n\n![[kiln.png]]\n\n[[Home]] | [[Up]]\n\n```\nnot this one\n```\n\nIt is hot. We fire\nweekly.\n",
            ("It is hot. We fire\nweekly.", (11, 12)),
        ),
        ("- [ ] buy more clay\n- It may crack soon (speculation)\n- It burns pine.\n", ("It burns pine.", (3, 3))),
        ("- It burns pine. Since 2020.\n  size:: 3\n", ("It burns pine. Since 2020.", (1, 1))),
        ("- [Go on to the next page]([[Clay]])\n", None),
        ("# Kiln\n\n- [[Clay]]\n", None),
    ],
)
def test_a_lead(adopted, text, expected):
    library = adopted({"Kiln.md": text})
    hit = library.lead("Kiln.md")
    assert (hit and (hit.text, hit.lines)) == expected


def test_sentences_that_link_or_name_newest_first(adopted):
    library = adopted(
        {
            "People/Ada.md": "---\naliases: [Addy]\n---\nAda throws pots all day.\n",
            "2026-01-01 Clay.md": "It rained. We asked [[Ada|her]] about\nclay. It dried.\n",
            "2026-02-01 Glaze.md": "# Glaze\n\n- Addy mixed the blue.\n- Adam mixed the red.\n",
            "2026-03-01 List.md": "- [[Ada]]\n\nSee also [[Ada]].\n\n```\nAda runs this code\n```\n",
            "2025-01-01 Copy.md": "Addy mixed the blue.\n",
        }
    )
    assert said(library, "Ada") == [
        ("2026-02-01 Glaze.md", (3, 3), "Addy mixed the blue."),
        ("2026-01-01 Clay.md", (1, 2), "We asked [[Ada|her]] about\nclay."),
    ]
    assert [len(mentions.Mentions(library, library.named("Ada")).sources(most)) for most in (2, 8)] == [2, 3]


def test_each_source_is_heard_before_any_is_heard_twice(adopted):
    library = adopted(
        {"2026-02-01 A.md": "We met [[Bo]] once. We met [[Bo]] twice.", "2026-01-01 B.md": "We paid [[Bo]] well."}
    )
    assert [text for _, _, text in said(library, "Bo", 2)] == ["We met [[Bo]] once.", "We paid [[Bo]] well."]


def test_a_common_word_is_a_mention_only_when_linked(adopted):
    library = adopted(
        {
            "Time.md": "",
            "Quillon.md": "",
            "Log.md": "Time flies by here. We lost time with Quillon today. Guard your [[Time]] well.",
        }
    )
    assert [text for _, _, text in said(library, "Time")] == ["Guard your [[Time]] well."]
    assert [text for _, _, text in said(library, "Quillon")] == ["We lost time with Quillon today."]


def test_only_what_the_actor_may_cite(adopted, vault, agent):
    vault.write("Unvetted.md", "We saw [[Ada]] and Ada saw us.\n")
    owners = adopted(
        {"People/Ada.md": "", "Diary.md": "---\nvisibility: private\n---\nI told [[Ada]] off. Ada told me off."}
    )
    assert {path for path, _, _ in said(owners, "Ada")} == {"Diary.md"}
    agents = library_of(agent)
    assert said(agents, "Ada") == []
    assert not mentions.Mentions(agents, agents.named("Ada")).sources(8)
    assert agents.lead("Diary.md") is None


def test_a_name_within_a_longer_one_in_a_property_or_in_code_is_no_mention(adopted):
    library = adopted(
        {
            "Blue Kiln.md": "",
            "Blue Kiln 2.md": "---\naliases:\n  - the spare for the Blue Kiln at home\n---\n",
            "Log.md": "- We lit the blue kiln 2 today.\n- We lit the blue kiln too.\n"
            "  #+BEGIN_SRC\n  light the blue kiln now.\n  #+END_SRC\n",
        }
    )
    assert said(library, "Blue Kiln") == [("Log.md", (2, 2), "We lit the blue kiln too.")]


def test_trusted_mail_is_quoted_and_assertions_are_not(adopted, brain, tmp_path):
    adopted({"People/Ada.md": ""})
    mail = tmp_path / "kiln.eml"
    mail.write_text(
        "From: bo@example.org\nDate: 3 Mar 2026 10:00 +0000\nSubject: Kiln\n\nHello. Ada fires on Friday.\n"
    )
    brain.ingest(mail, trust=True)
    brain.remember("Bo", "says", "that Ada is always late.")
    assert [text for _, _, text in said(library_of(brain), "Ada")] == ["Ada fires on Friday."]


def test_the_content_index_follows_each_change_as_a_new_index_would(vault, brain):
    def counts():
        kept = {entry.name: entry.mentions for entry in brain.pages(stubs=True)}
        brain._spaces[0].db.execute("DELETE FROM meta WHERE name = 'listing terms'")
        brain._spaces[0].cache.clear()
        assert kept == {entry.name: entry.mentions for entry in brain.pages(stubs=True)}
        return kept.get("Ada Quill")

    def adopt(path, text):
        vault.write(path, text)
        brain.adopt(path)

    adopt("Ada Quill.md", "A potter who fires on Mondays.\n")
    assert counts() == 1
    adopt("Kiln.md", "The kiln was built by Ada Quill in the spring.\n")
    assert counts() == 2
    adopt("Glaze.md", "We mixed the blue glaze with [[Ada Quill|her]] today.\n")
    assert counts() == 3
    brain.demote("Kiln.md")
    assert counts() == 2


def test_a_count_that_no_change_touches_is_not_worked_out_again(vault, brain, adopted, monkeypatch):
    adopted({"Ada Quill.md": "A potter who fires on Mondays.\n", "Kiln.md": "It was built by Ada Quill in May.\n"})
    brain.pages(stubs=True)
    adopted({"Glaze.md": "The blue one runs when it is too hot.\n"})
    counted, sources = [], mentions.Mentions.sources
    monkeypatch.setattr(
        mentions.Mentions, "sources", lambda self, n: counted.append(self.entity.name) or sources(self, n)
    )
    assert {entry.name: entry.mentions for entry in brain.pages(stubs=True)} == {"Ada Quill": 2, "Glaze": 1, "Kiln": 1}
    assert set(counted) == {"Glaze"}


def test_a_name_that_very_many_notes_have_stands_for_none_of_them(adopted):
    library = adopted({f"Glaze {number}/index.md": f"Recipe number {number}.\n" for number in range(30)})
    assert library.entities.handle("index") == "index"
    assert len(library.entities.candidates("index")) == 30
    assert "index" not in library.named("Glaze 7/index").keys
