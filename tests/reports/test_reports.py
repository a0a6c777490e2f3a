import json
import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path

import anyio
import pytest
from mcp import Client
from selectolax.lexbor import LexborHTMLParser
from support import found, needs_program, stored

from garner.errors import InputError, NotFoundError, RefusedError
from garner.learning.reports import pdf, writing
from garner.mcp.server import build_server

CHART = "```chart\ntitle: Firings\nlabels: [no, 1.10, 预算]\nseries: {Bowls: [3, null, 5]}\n```\n"
TEXT = f"# Kiln year\n\nThe zebra glaze held.\n\n{CHART}"


def page(made):
    return LexborHTMLParser(Path(made.path).read_text("utf-8"))


def pdf_text(path):
    needs_program("pdftotext")
    return subprocess.run(["pdftotext", path, "-"], capture_output=True, encoding="utf-8", check=True).stdout


def test_an_agents_report_is_listed_opened_and_deleted_and_never_cited(brain, agent, garner, tmp_path):
    async def write():
        async with Client(build_server(agent, keyword=True)) as client:
            [tool] = [tool for tool in (await client.list_tools()).tools if tool.name == "report"]
            assert len(tool.model_dump_json(exclude_none=True)) <= 600
            return json.loads((await client.call_tool("report", {"markdown": TEXT})).content[0].text)

    made = anyio.run(write)
    [listed] = garner("report", json=True)["reports"]
    assert (listed["id"], listed["title"], listed["owner"], listed["agent"]) == (
        made["id"],
        "Kiln year",
        "agent",
        "Scout",
    )
    garner("report", made["id"][:8], "--out", str(tmp_path / "year.pdf"), json=True)
    shown = pdf_text(tmp_path / "year.pdf")
    assert "Written by Scout, and not vetted" in shown and "1.10" in shown
    brain.adopt(".")
    assert found(brain, "zebra") == found(agent, "zebra") == []
    deleted = garner("report", made["id"], "--delete", json=True)
    assert brain.reports() == [] and not os.path.exists(made["path"])
    brain.undo(deleted["id"])
    assert len(brain.reports()) == 1


def test_an_agent_reaches_only_its_own_text(vault, brain, agent):
    vault.write("Year.md", TEXT)
    key = brain.report("Year.md").id
    assert agent.reports() == []
    vault.set_policy("off_limits: [divorce]")
    for subject in ("spend", "Year.md", key):
        with pytest.raises(RefusedError):
            agent.report(subject)
    for refused in (lambda: agent.delete_report(key), lambda: agent.write_report("On the divorce")):
        with pytest.raises(RefusedError):
            refused()


def test_a_file_reads_the_same_however_it_was_saved(vault, brain):
    text = "---\ntags: [kiln]\n---\n" + TEXT
    vault.write("A.md", text)
    vault.write("B.md", "\ufeff" + text.replace("\n", "\r\n"))
    vault.write("C.md", text.encode("utf-16"))
    [made] = {brain.report(name) for name in ("A.md", "B.md", "C.md")}
    assert {"no", "1.10", "预算"} <= {label.text() for label in page(made).css("svg text")}
    assert "tags" not in page(made).css_first("main").text()


def test_wikilinks_read_as_their_words(brain):
    made = brain.write_report("[[Kiln]], [[Glazes/Ash|<ash>]] and `[[code]]`")
    assert page(made).css_first("p").text() == "Kiln, <ash> and [[code]]"


def test_no_file_is_replaced_unasked(vault, brain):
    note, old = vault.write("Year.md", "# Year"), vault.write("old.html", "mine")
    for options in ({"out": old}, {"out": note, "force": True}, {"out": old, "force": True, "pdf": True}):
        with pytest.raises(InputError):
            brain.report(note, **options)
    assert (old.read_text(), note.read_text(), brain.reports()) == ("mine", "# Year", [])
    assert page(brain.report(note, out=old, force=True)).css_first("h1").text() == "Year"
    with pytest.raises(NotFoundError, match="a Markdown file"):
        brain.report("spent")


@pytest.fixture
def server():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            listening.requests.append(self.path)
            self.send_error(404)

    with HTTPServer(("127.0.0.1", 0), Handler) as listening:
        listening.requests, listening.url = [], f"http://127.0.0.1:{listening.server_port}"
        threading.Thread(target=listening.serve_forever, args=(0.01,), daemon=True).start()
        yield listening
        listening.shutdown()


def test_text_stays_text_and_nothing_is_loaded(brain, server, tmp_path):
    picture = tmp_path / "picture.svg"
    picture.write_text(
        '<svg xmlns="http://www.w3.org/2000/svg" width="99" height="40"><text y="20">canary</text></svg>'
    )
    markup = "".join(
        f'<img src="{url}"><link rel="stylesheet" href="{url}"><a rel="attachment" href="{url}">a</a>\n\n'
        for url in (server.url, picture.as_uri())
    )
    label = "<script>$\\a$</script>"
    charts = [writing.chart(shape, label, [label], {label: [1], "_b": [2]}, unit="<b>") for shape in ("hbar", "line")]
    links = f"![a]({server.url}/a.png) ![b]({picture}) [c]({picture}) [d](javascript:go) [e]({server.url})"
    text = "\n\n".join([f"# </title>{label}", markup, links, *charts])
    shown = page(brain.write_report(text))
    assert shown.css("script, img, link, b, [src]") == []
    assert [link.attributes["href"] for link in shown.css("a[href]")] == [server.url]
    assert {label, "_b"} <= {node.text() for node in shown.css("svg text")}
    assert "canary" not in pdf_text(brain.write_report(text, pdf=True).path)
    (tmp_path / "raw.pdf").write_bytes(pdf.pdf_of(markup))  # the second guard, by itself
    assert "canary" not in pdf_text(tmp_path / "raw.pdf") and server.requests == []


def test_a_views_names_are_never_read_as_markdown(brain):
    names = ["a|b", "*c* `d` [e](f)", "1. g", "- h", "# i", "&amp; \\", "---", "2027-01-02"]
    parts = [writing.table(["Name"], [[name] for name in names]), *map(writing.text, names)]
    assert [node.text() for node in page(brain.write_report("\n\n".join(parts))).css("td, p")] == names * 2


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("x" * 6_000_000, "5 MiB. To fit"),
        ("word " * 40_000, "characters.* To fit"),
        ("A line.\n\n" * 3000, "at least 58 pages.* To fit"),
        ("# A\n" * 500, r"takes \d+ pages.* To fit"),
        (CHART * 25, "25 charts"),
        (writing.table("abcdefghijklm", []), "12 columns"),
        (" \n", "empty"),
        ("\n\n" + CHART.replace("3, ", ""), "line 3.*a value for each of the 3"),
        (CHART.replace("3", "nan"), "can't be drawn"),
        (CHART.replace("title", "url"), "unknown field `url`"),
        ("```chart\n" + "[" * 5000, "can't be drawn"),
    ],
    ids=lambda value: value[:12],
)
def test_what_does_not_fit_says_why_and_is_not_stored(brain, text, told):
    with pytest.raises(InputError, match=told):
        brain.write_report(text, pdf=True)
    assert brain.reports() == []


def test_without_the_extra_only_a_pdf_fails(brain, monkeypatch):
    monkeypatch.setitem(sys.modules, "weasyprint", None)
    with pytest.raises(InputError, match="weasyprint"):
        brain.report("spend", pdf=True)
    assert brain.report("spend").id


@pytest.mark.parametrize("by_subject", [True, False])
def test_forgetting_erases_reports_and_their_files(vault, brain, agent, by_subject):
    fact = brain.remember("Ada Quill", "lives in", "Zanzibar")
    agent.write_report("# Moves\n\nAda Quill is off to Zanzibar.")
    kept = brain.write_report("# Other")
    brain.forget("Ada Quill" if by_subject else fact.id)
    assert [report.id for report in brain.reports()] == [kept.id]
    local = [file.read_bytes() for file in Path(os.environ["GARNER_HOME"]).rglob("*") if file.is_file()]
    assert not any(b"Zanzibar" in data for data in [*local, *stored(vault).values()])
    if by_subject:
        assert brain.write_report("Ada Quill again").id is None
        with pytest.raises(RefusedError):
            agent.write_report("Ada Quill again")
