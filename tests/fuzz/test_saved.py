"""Files as people and their programs save them give what clean ones do, or a message that names the cause."""

import unicodedata

import pytest
from import_samples import card, mail, read
from saved_samples import IMPORTS, POLICY, SKILL, TRANSCRIPTS, heard, imported
from transcript_logs import assistant, claude_log, put, user

from garner.errors import InputError, PolicyError
from garner.intake.formats.html import visible_text
from garner.learning.skills import format as skills
from garner.markdown.edits import retarget_links, set_properties
from garner.rules.policy_file import parse_policy

SAVED = {
    "bom and crlf": lambda text: ("\ufeff" + text.replace("\n", "\r\n")).encode(),
    "decomposed": lambda text: unicodedata.normalize("NFD", text).encode(),
    "blank lines around": lambda text: f"\n{text}\n\n".encode(),
    "no last line end": lambda text: text.rstrip("\n").encode(),
}


def said(file):
    return [turn for talk in heard(file) for exchange in getattr(talk, "exchanges", ()) for turn in exchange.turns]


@pytest.mark.parametrize("way", SAVED)
def test_each_kind_reads_the_same(tmp_path, way):
    for samples, result in ((IMPORTS, imported), (TRANSCRIPTS, said)):
        for name, text in samples.items():
            stem, suffix = name.split(".")
            clean = result(put(tmp_path / name, text.encode()))
            assert clean and not any(isinstance(item, str) for item in clean)
            assert result(put(tmp_path / "saved" / f"{stem}.{suffix.upper()}", SAVED[way](text))) == clean, name
    assert parse_policy(SAVED[way](POLICY)) == parse_policy(POLICY.encode())
    assert skills.cleaned(SAVED[way](SKILL).decode()) == SKILL


@pytest.mark.parametrize("encoding", ["utf-16", "cp1252"])
@pytest.mark.parametrize("name", IMPORTS)
def test_another_encoding_reads_the_same_or_is_named(tmp_path, name, encoding):
    text = IMPORTS[name]
    clean = imported(put(tmp_path / name, text.encode()))
    saved = imported(put(tmp_path / "saved" / name, text.replace("=utf-8", "=cp1252").encode(encoding)))
    assert saved == clean or saved[0].endswith("Save it as UTF-8.")


def test_mail_that_wrongly_says_ascii_keeps_its_accents(tmp_path):
    text = mail("Envoyé.", "Été", headers="Content-Type: text/plain; charset=us-ascii\n")
    for encoding in ("utf-8", "cp1252"):
        [item] = read(put(tmp_path / "a.eml", text.encode(encoding)))
        assert (item.title, item.text.splitlines()[-1]) == ("Été", "Envoyé.")


def test_an_old_macs_mailbox_is_named(tmp_path):
    [cause] = read(put(tmp_path / "a.mbox", IMPORTS["box.mbox"].replace("\n", "\r").encode()))
    assert "CR alone" in cause


def test_a_contacts_last_part_may_end_in_a_backslash(tmp_path):
    [item] = read(put(tmp_path / "a.vcf", card("FN:Ada", "ORG:Kiln Ltd\\").encode()))
    assert item.text == "Ada\nEmployer: Kiln Ltd\\"


@pytest.mark.parametrize(
    "written",
    [" [“salary”, ‘health’]", " salary; health", " [salary，health]", "\xa0salary,\xa0health",
     "\n\xa0\xa0-\xa0salary\n\xa0\xa0-\xa0health", ' ["[[Salary]]", health]', " [salar*, my *health*]"],
)  # fmt: skip
def test_a_list_keeps_out_what_its_writer_meant(written):
    policy = parse_policy(f"---\noff_limits:{written}\n---\n".encode())
    assert [policy.off_limits_in(text) for text in ("my salary", "my health", "my kiln")] == [True, True, False]


@pytest.mark.parametrize(
    ("written", "cause"),
    [("\n  - #random", "line 3: an entry that starts with #"), ("\n  -codex\n  -hermes", "a hyphen and a space")],
)
def test_a_list_that_would_keep_nothing_out_is_refused(written, cause):
    with pytest.raises(PolicyError, match=cause):
        parse_policy(f"---\nsuppressed_sources:{written}\n---\n".encode())


def test_a_skill_with_no_break_spaces_says_so():
    with pytest.raises(InputError, match="no-break spaces"):
        skills.parse(SKILL.replace("description: ", "description:\xa0"))


def test_token_counts_may_have_a_point_and_absurd_ones_are_let_go(tmp_path):
    reply = assistant("Yes.", usage={"input_tokens": 9.0, "output_tokens": 10**30})
    used = heard(claude_log(tmp_path / "a.jsonl", user("Mended?"), reply))[0].used
    assert (used.input, used.output) == (9, 0)


@pytest.mark.parametrize(
    ("selector", "left"),
    [("div i", "a d"), ("div > i", "a c d"), ("b + i, div ~ i", "a c"), ("b ~ * i", "a b d"), ("i:nth-child(2)", "a c"),
     ("!!", "a b c d"), ("u{color:red}" * 600 + "b", "b c d")],
    ids=range(7),
)  # fmt: skip
def test_a_style_rule_hides_what_it_selects(selector, left):
    html = f"<style>{selector}{{display:none}}</style><div><b>a</b> <i>b</i> <span><i>c</i></span></div> <i>d</i>"
    assert visible_text(html).split() == left.split()


def test_a_property_with_a_comment_in_its_name_is_set_and_not_doubled():
    assert set_properties("---\ntype%%old%%: a\n---\n", {"type": "b"}) == "---\ntype%%old%%: b\n---\n"


def test_links_that_share_a_line_are_each_retargeted():
    text = '---\r\na: ["[[A]]", "x\r\n  [[A]]", [[A]]]\r\nb: "[[A]]"\r\n---\r\n'
    assert retarget_links(text, lambda link: "Kiln") == text.replace("[[A]]", "[[Kiln]]")
