"""The main pages over HTTP: stale forms, bad input, and citations that lead somewhere unusual."""

import html
import re

from support import CONTRACT, claims, found

from garner.web.addresses import source_url
from garner.web.notes import quotation, source_html


def field(response, name):
    return html.unescape(re.search(f'name="{name}" value="([^"]*)"', response.text)[1])


def propose(vault, brain, path="Daily/2026-05-01.md"):
    vault.write(path, "Ada moved to Lima.\n\nShe owes me a ladder.\n")
    return brain.propose("Ada", "lives in", "Lima", evidence=path, quote="Ada moved to Lima.").card


def test_the_citation_of_an_approved_quote_opens_that_quote_only(site, vault, brain):
    brain.approve(propose(vault, brain))
    opened = site.client.get(source_url(brain.page("Ada").claims[0].evidence[0])).text
    assert 'quoted">Ada moved to Lima.' in opened
    assert "Quote approved" in opened
    assert "ladder" not in opened


def test_a_card_decided_elsewhere_is_not_decided_again(site, vault, brain):
    card = propose(vault, brain)
    shown = field(site.client.get("/review"), "card")
    assert "Muted: " in site.post("/review/decide", card=shown, do="mute", back="/review").text
    assert "Nothing was decided" in site.post("/review/decide", card=shown, do="approve", back="/review").text
    assert (shown.split()[0], claims(brain, "Ada")) == (card, [])


def test_harvest_vets_only_the_text_that_was_listed(site, vault, brain):
    vault.write("Kiln.md", "The kiln fires on Mondays.\n")
    listed = field(site.client.get("/harvest"), "item")
    vault.append("Kiln.md", "\nThe kiln is for sale.\n")
    assert 'class="message warn"' in site.post("/harvest/decide", item=listed, do="Adopted", back="/harvest").text
    assert found(brain, "kiln") == []
    site.post("/harvest/decide", item=field(site.client.get("/harvest"), "item"), do="Adopted", back="/harvest")
    assert found(brain, "kiln") == ["Kiln.md"]


def test_calling_an_answer_wrong_leads_to_its_card(site, vault, brain):
    vault.write("Kiln.md", f"{CONTRACT}The kiln fires on Mondays.\n")
    asked = site.client.get("/ask", params={"q": "When does the kiln fire?"})
    opened = site.post("/feedback", id=field(asked, "id"), verdict="wrong", text="It is Tuesdays now.", back="/ask")
    assert opened.url.params["card"] == brain.review().cards[0].id


def test_a_changed_source_marks_nothing(site, vault, brain):
    vault.write("Kiln.md", f"{CONTRACT}The kiln fires on Mondays.\n")
    address = source_url(brain.search("kiln fires", keyword=True).hits[0])
    vault.write("Kiln.md", f"{CONTRACT}The kiln is sold.\n")
    opened = site.client.get(address).text
    assert "changed since it was cited" in opened
    assert 'id="quoted"' not in opened


def test_bad_input_is_an_error_and_not_an_empty_result(site):
    searched = site.client.get("/search", params={"q": "kiln", "since": "soon"})
    assert (searched.status_code, "is not a date" in searched.text) == (400, True)
    assert [site.post(path).status_code for path in ("/capture", "/undo", "/feedback")] == [400, 400, 400]


def test_notes_read_as_their_writer_meant():
    wrapped = "word " * 16 + "and\nthe rest\nA new line"
    assert quotation(wrapped, "a.md").endswith("and\nthe rest<br>\nA new line</p>\n")
    assert quotation("    - nested", "a.md") == "<ul>\n<li>nested</li>\n</ul>\n"
    marked = source_html("kind: pot\nglaze: ash\n\nFirst.\n\nSecond.", "a.md", 2, (7, 7))
    assert re.findall('id="quoted"[^>]*>([^<]*)', marked) == ["Second."]


def test_a_logseq_note_reads_as_it_does_in_logseq(site, vault, brain):
    assert quotation("\t  A later line.", "a.md") == "<p>A later line.</p>\n"
    assert quotation("\t  | kiln | hot |\n\t  | wheel | cold |", "a.md") == "<p>kiln · hot<br>\nwheel · cold</p>\n"
    page = source_html("- Kiln\n  collapsed:: true\n- Wheel", "a.md", 1, (3, 3))
    assert page == '<ul>\n<li>Kiln</li>\n<li id="quoted" class="quoted">Wheel</li>\n</ul>\n'
    vault.write("Shed.md", "# Shed\n\n## Tools\n\n### The [[Kiln]]\n\nIt is fired on Mondays.\n")
    brain.adopt(".")
    assert ">› Tools › The Kiln<" in site.client.get("/search?q=fired").text


def test_properties_and_a_mails_headers_are_set_apart_from_the_text():
    note = source_html("ms.date: 2026\naliases:\n  - kill\n\n# Stop", "a.md", 2, (0, 0))
    assert note.endswith("  - kill</div></div><h2>Stop</h2>\n")
    mail = source_html("Subject: Pool\nFrom: Noor\n\nDear all,\nIt is shut.", "_garner/evidence/1", 1, (5, 5))
    assert 'From: Noor</div></div><div class="typed">Dear all,\n<mark id="quoted" class="quoted">It is shut.' in mail


def test_all_new_notes_of_a_folder_are_adopted_at_once_but_only_as_they_were_counted(site, vault, brain):
    for path in ("Pots/A.md", "Pots/B.md", "Other/C.md", "Inbox/D.md"):
        vault.write(path, f"The kiln is in {path}.\n")

    def adopt(seen):
        return site.post("/harvest/decide", do="Adopted", folder="Pots", all=seen, back="/harvest")

    seen = field(site.client.get("/harvest?folder=Pots"), "all")
    vault.write("Pots/E.md", "The kiln is new.\n")
    assert "none was adopted" in adopt(seen).text
    assert found(brain, "kiln") == []
    adopted = adopt(field(site.client.get("/harvest?folder=Pots"), "all"))
    assert sorted(found(brain, "kiln")) == ["Pots/A.md", "Pots/B.md", "Pots/E.md"]
    site.post("/undo", id=field(adopted, "id"))
    assert found(brain, "kiln") == []


def test_an_answer_that_several_notes_give_is_quoted_once_and_cites_each(site, vault):
    for path in ("2025/Kiln.md", "2026/Kiln.md"):
        vault.write(path, f"{CONTRACT}The kiln fires on Mondays.\n")
    page = site.client.get("/ask", params={"q": "When does the kiln fire?"}).text
    assert (page.count("fires on Mondays"), page.count('aria-label="Source ')) == (1, 2)


def test_a_link_to_a_folder_makes_no_nameless_page(vault, brain):
    for number in range(4):
        vault.write(f"Note {number}.md", f"{CONTRACT}The kiln is described in [the manual](/docs/kiln/).\n")
    assert [entry.name for entry in brain.pages(stubs=True)] == [f"Note {number}" for number in range(4)]


def test_loading_an_answer_again_is_one_question_until_the_answer_changes(site, vault, brain):
    address = "/ask?q=When does the kiln fire?"
    site.client.get(address)
    site.client.get(address)
    vault.write("Kiln.md", f"{CONTRACT}The kiln fires on Mondays.\n")
    site.client.get(address)
    assert [one.status for one in brain.asked()] == ["answered", "none"]


def test_a_claim_that_only_a_note_holds_is_not_offered_for_erasing(site, vault, brain):
    vault.write("Ada.md", "---\nemployer: Acme\n---\n")
    brain.adopt(".")
    page = site.client.get("/forget", params={"name": "Ada", "id": brain.page("Ada").claims[0].id}).text
    assert "no record of it to erase" in page and "Ada.md" in page and "Forget it for good" not in page
