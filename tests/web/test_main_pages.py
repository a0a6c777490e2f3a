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
