"""Whatever people write stays text. The `page` fixture also fails on a request to anywhere else."""

from support import CONTRACT

from garner.web.addresses import url

TAGS = "<script>window.ran=1</script><img src=x onerror=window.ran=1><b id=planted>"
LOOK = "(odd) => [document.body.innerText, document.querySelectorAll(odd).length, !!window.ran]"
INTRUDERS = "main :is(script, img, iframe, style, #planted, [onerror], [onclick], [style], a[href^='javascript' i])"


def test_a_note_a_mail_and_a_card_full_of_markup_stay_inert(site, page, vault, brain, tmp_path):
    picture = f"{site.url}/picture.png"
    body = (
        f"The zither is tuned weekly {TAGS}\n\n![a picture]({picture}) [press](javascript:window.ran=1)\n\n"
        f'[[x" onclick="window.ran=1|{TAGS}]] <iframe src="{picture}"></iframe> {{{{ 7 * 7 }}}}\n\n'
        f'```"><b id=planted>\n{TAGS}\n```\n\n| a |\n|--:|\n| {TAGS} |\n'
    )
    vault.write("Zither.md", CONTRACT + body)
    vault.write("Inbox/Scrap.md", body)
    mail = tmp_path / "mail.eml"
    mail.write_text(f"From: ada@example.org\nSubject: Oboe {TAGS}\nDate: 1 May 2026 09:00 +0000\n\nOboe. {body}")
    brain.ingest(mail, trust=True)
    brain.remember("Ada", "motto", TAGS)
    brain.propose("Ada", "says", TAGS, evidence="Inbox/Scrap.md", quote=f"The zither is tuned weekly {TAGS}", why=TAGS)
    imported = next(hit.path for hit in brain.search("oboe", keyword=True).hits)

    for address in (
        url("/source", path="Zither.md", first=6),
        url("/source", path=imported, first=1),
        url("/harvest/item", path="Inbox/Scrap.md"),
        url("/ask", q=f"When is the zither tuned? {TAGS}"),
        url("/search", q="zither", unvetted=1),
        url("/page", name="Ada"),
        url("/page/history", name="Ada"),
        "/review",
        "/review/all",
        "/",
    ):
        page.goto(address)
        shown, intruders, ran = page.evaluate(LOOK, INTRUDERS)
        assert ("<script>" in shown, intruders, ran) == (True, 0, False), address
