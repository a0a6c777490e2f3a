"""A message in the web app points to a page where one does the job of the command that it names."""

import pytest

from garner.web import directions


@pytest.mark.parametrize(
    ("message", "shown"),
    [
        ("It changed. Run `garner review`.", 'It changed. Open <a href="/review">Review</a>.'),
        ("Done. `garner undo 1f` reopens it.", 'Done. <a href="/log">The Log</a> reopens it.'),
        ("Mute it with `garner lint --mute 1f`.", 'Mute it in <a href="/upkeep">Upkeep</a>.'),
        ("Run `garner doctor --write-off`.", "Run <code>garner doctor --write-off</code>."),
        ("Give `garner check` this note.", "Give <code>garner check</code> this note."),
        ("<b> `<i>`", "&lt;b&gt; <code>&lt;i&gt;</code>"),
    ],
)
def test_wording(message, shown):
    assert directions.directed(message) == shown


def test_an_error_links_to_its_page(site):
    shown = site.client.get("/page", params={"name": "Nobody"})
    assert shown.status_code == 404 and '<a href="/pages">Pages</a> lists them' in shown.text
    assert "garner pages" not in shown.text


def test_every_page_that_is_pointed_to_opens(site):
    assert {site.client.get(address).status_code for _, _, address in directions._PAGES} == {200}
