"""Limits and awkward shapes, in a process whose memory and CPU time are capped far above what linear work takes."""

import json
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from import_samples import calendar, event, mail
from support import needs

CAPS = """
import resource
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (30, 30))
"""


def capped(code, *arguments):
    needs(sys.platform == "linux", "only Linux enforces RLIMIT_AS")
    command = [sys.executable, "-c", CAPS + code, *map(str, arguments)]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stderr
    return done.stdout


def huge(file, start="", size=4 << 30):
    """It is sparse, so it takes no room."""
    file.parent.mkdir(parents=True, exist_ok=True)
    with file.open("w") as opened:
        opened.write(start)
        opened.truncate(size)


def html(markup):
    return mail(markup, headers="Content-Type: text/html\n")


def test_each_import_over_a_limit_is_refused_by_name(vault, tmp_path):
    folder, nested = tmp_path / "downloads", "Content-Type: multipart/mixed; boundary=b{0}.\n\n--b{0}.\n"
    too_big = {"a.eml": "50 MB", "a.ics": "25 MB", "a.vcf": "100 MB", "a.pdf": "100 MB", "a.txt": "4 MB"}
    shapes = {
        "headers.eml": ("1 MB", mail(headers="To: a@example.org\n" * 100_000)),
        "nested.eml": ("nested 20 deep", mail(headers="".join(map(nested.format, range(5000))))),
        "parts.eml": ("1,000 parts", mail("a\n--b0.\n\n" * 5000, headers=nested.format(0))),
        "tags.eml": ("50,000 tags", html("<br>" * 60_000)),
        "deep.eml": ("2,000 nested", html("<div>" * 40_000)),
        "attributes.eml": ("200 attributes", html(f"<p {' '.join(f'a{n}' for n in range(100_000))}>")),
        "open.eml": ("left open", html("".join(f"<p><b a={n}></p>" for n in range(10_000)))),
        "styles.eml": ("style rules", html("<style>:is(p i i i i i i i){top:0}</style>" + "<i>" * 200)),
        "rules.ics": ("12 rules", calendar(event("Swim", *["RRULE:FREQ=DAILY;BYSETPOS=2"] * 500))),
        "deep.json": ("200 levels", '[{"chat_messages": ' + "[" * 100_000),
    }
    for name in too_big:
        huge(folder / name)
    for name, (_, text) in shapes.items():
        (folder / name).write_text(text)
    huge(folder / "line.jsonl", '{"type": "summary"}\n')
    with zipfile.ZipFile(folder / "export.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("conversations.json", b'[{"chat_messages": ' + b" " * 70_000_000)
    code = """import json, sys
from garner import Brain
print(json.dumps([(one.path, one.cause) for one in Brain.open(sys.argv[1]).ingest(sys.argv[2:]).failed]))"""
    causes = {Path(path).name: cause for path, cause in json.loads(capped(code, vault.path, folder))}
    limits = too_big | {name: limit for name, (limit, _) in shapes.items()}
    for name, limit in (limits | {"line.jsonl": "64 MB", "export.zip": "64 MB"}).items():
        assert limit in causes[name], name


@pytest.mark.parametrize(
    ("path", "call", "limit"),
    [
        ("Huge.md", "sync(keyword=True)", "10 MB"),
        ("_garner/policy.md", "capture('a')", "64 KB"),
        ("_garner/skills/firing/SKILL.md", "skill_overview()", "64 KB"),
        ("_garner/policy.md", "search('a')", "10 MB"),
        ("_garner/skills/firing/SKILL.md", "skill_overview()", "10 MB"),
    ],
)
def test_a_huge_file_of_the_vault_is_refused_by_name(vault, path, call, limit):
    huge(vault.path / path, size=4 << 30 if limit == "10 MB" else 9 << 20)
    code = f"""import sys
from garner import Brain
from garner.errors import GarnerError
try:
    print(Brain.open(sys.argv[1]).{call})
except GarnerError as error:
    print(error)"""
    assert limit in capped(code, vault.path)


def test_awkward_text_takes_linear_work():
    capped(r"""
from garner.intake.formats.html import visible_text
from garner.intake.formats.vcf import _Field
from garner.intake.transcripts.adapters import hermes, openclaw
from garner.markdown.parse import parse

for unit in ("[[", "![", "[[a]] ", "> ", "%% a %%", "<!--", "(", "`a ``b ", "# a\n", "a"):
    assert parse(unit * (200_000 // len(unit)) + "\n\nkiln").blocks or unit == "<!--"
table = "|a" * 500 + "\n" + "|-" * 500 + "\n" + "a\n" * 500 + "\n"
assert "1,000,000 cells" in parse(table * 300).problems[0].message
assert visible_text("<style>p" + " div" * 12 + "{display:none}</style>" + "<div>" * 500 + "kiln").strip() == "kiln"
assert visible_text(f"<font style='font-size:{'0' * 100_000}1'>a</font>kiln").endswith("kiln")
assert len(_Field("N", None, [], "a" * 500_000 + "\\").parts(";")) == 1
assert not openclaw._CONTEXT.search("(untrusted " * 300_000)
assert hermes._NOTE.sub("", "[System note:" + "]" * 1_000_000 + "kiln") == "kiln"
""")


def test_a_pass_of_tending_stops_at_its_limit_and_says_so(vault, brain, monkeypatch):
    monkeypatch.setattr("garner.upkeep.tend.visit.MAX_CHANGES", 2)
    vault.write("Kiln.md", "".join(f"Ada will fire kiln {n} on 2020-01-05.\n\n" for n in range(5)))
    brain.adopt(["Kiln.md"])
    tended = repr(brain.tend("Kiln.md"))
    assert ("kiln 1" in tended, "line 3 in the past" in tended, "line 5 in the past" in tended) == (True, True, False)
    assert "tend the note again" in tended


def test_a_note_may_have_thousands_of_aliases(vault):
    vault.write(
        "Kiln.md", "---\naliases:\n" + "".join(f"- Oven {n}\n" for n in range(5000)) + "maker: Acme\n---\nIt is hot."
    )
    code = """import sys
from garner import Brain
brain = Brain.open(sys.argv[1])
brain.adopt(["Kiln.md"])
print(brain.page("Oven 4999").name)"""
    assert capped(code, vault.path) == "Kiln\n"


def test_a_character_that_stands_for_a_phrase_costs_what_others_do(vault):
    phrase = "\ufdfa"
    vault.write("Link.md", f"[[{phrase * 300_000}]]")
    vault.write("Title.md", f"---\ntitle: {phrase * 100_000}\n---\n{phrase * 300_000}")
    vault.write("Kiln.md", f"The kiln is fired in May {phrase}.")
    code = """import sys, tracemalloc, unicodedata
from garner import Brain
brain = Brain.open(sys.argv[1])
brain.adopt(["."])
tracemalloc.start()
brain.forget("\\u062e\\u062f\\u064a\\u062c\\u0629")
print(brain.ask("When is the kiln fired?", keyword=True).status, tracemalloc.get_traced_memory()[1] >> 20)
print(brain.search(unicodedata.normalize("NFKC", "\\ufdfa"), keyword=True).hits[0].text.count("\\ufdfa") > 0)"""
    status, peak_mb, found = capped(code, vault.path).split()
    assert (status, found) == ("answered", "True")
    assert int(peak_mb) < 50


def test_a_long_title_is_not_repeated_whole_with_each_passage(vault, tmp_path):
    title, body = "kiln " * 80_000, "".join(f"{'Clay is soft. ' * 25}{n}\n\n" for n in range(2500))
    vault.write("Kiln.md", f"---\ntitle: {title}\n---\n{body}")
    (tmp_path / "a.eml").write_text(f"From: ada@example.org\nSubject: {'k' * 400_000}\n\n{body[:500_000]}")
    code = """import sys
from garner import Brain
brain = Brain.open(sys.argv[1])
brain.adopt(["Kiln.md"])
brain.ingest(sys.argv[2:], trust=True)
print(sorted({(hit.title[:2], len(hit.title)) for hit in brain.search("clay", keyword=True).hits}))"""
    assert capped(code, vault.path, tmp_path / "a.eml") == "[('ki', 255), ('kk', 255)]\n"
