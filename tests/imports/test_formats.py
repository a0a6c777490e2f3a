import os

import pytest
from import_samples import card, mail, mbox, pdf, read

from garner.knowledge.contacts import read_contact
from garner.knowledge.findings import Naming
from garner.knowledge.imported import read_import

HEAD = "Subject: Kiln\nFrom: Ada Reed <ada@example.org>\nTo: sam@example.org\nDate: 2027-01-05\n\n"


def findings(item):
    return read_contact(item) if item.form == "contact" else read_import(item, None, lambda name: False, None)


def test_a_mail_has_its_headers_and_the_senders_own_day(files):
    [item] = read(files.write("a.eml", mail()))
    assert item.text == HEAD + "The kiln is mended."
    assert (item.title, item.author, item.sender) == ("Kiln", "Ada Reed", "ada@example.org")
    assert (item.date, item.date_from) == ("2027-01-05", "mail sent")
    assert findings(item).namings == [Naming("Ada Reed", aliases=("ada@example.org",))]


def test_a_name_cannot_pass_for_an_address(files):
    [item] = read(files.write("a.eml", mail(sender="=?utf-8?q?=3Cada=40example.org=3E=2C?= <eve@example.net>")))
    assert item.sender == "eve@example.net"


@pytest.mark.parametrize(
    "body",
    [
        "Yes.\n\nOn Mon, 4 Jan 2027 at 09:00, Sam\n<sam@example.org> wrote:\n\n> Is it?\n>> Older",
        "Am 04.01.2027 um 09:00 schrieb Sam:\n> Is it?\nYes.",
        "Yes.\n\n-----Original Message-----\nIs it?",
        "Yes.\n\n--- On Mon, 1/4/27, Sam wrote:\n\nIs it?",
        "Yes.\n\n________\nFrom: Sam\nSent: Monday\nTo: Ada\nSubject: Kiln\n\nIs it?",
    ],
)
def test_what_a_reply_quotes_is_dropped(files, body):
    assert read(files.write("a.eml", mail(body)))[0].text == HEAD + "Yes."


def test_what_is_forwarded_stays(files):
    body = "See this.\n\n---------- Forwarded message ---------\nFrom: Sam\nTo: Ada\nSubject: Glaze\n\nIt cracked."
    assert read(files.write("a.eml", mail(body)))[0].text == HEAD + body


def test_html_gives_only_what_a_reader_sees(files):
    html = """<style>.aside { display: none } @media print { p { display: none } }</style>
        <p>Fired to <b>1,200</b>&nbsp;&deg;C.<br>Cone 6.</p><!-- one --><script>two</script>
        <p class="aside">three</p><p hidden>four</p><p style="OPACITY: 0 !important">five</p>
        <p style="color: white">six</p><div style="font-size:0">seven<p style="font-size:14px">Come by.</p></div>
        <table bgcolor="#003"><tr><td style="color:#fff">Fee</td><td>12</td></tr></table>
        <div>On Monday, Sam wrote:</div><blockquote type="cite">eight</blockquote>"""
    [item] = read(files.write("a.eml", mail(html, headers="Content-Type: text/html\n")))
    assert item.text == HEAD + "Fired to 1,200 °C.\nCone 6.\n\nCome by.\n\nFee 12"


def test_parts_are_decoded_and_attachments_named(files):
    body = (
        "--=_b\nContent-Type: text/plain; charset=iso-8859-1\nContent-Transfer-Encoding: quoted-printable\n\nCaf=E9\n"
        '--=_b\nContent-Type: text/plain\nContent-Disposition: attachment; filename="prix é.txt"\n\nunread\n--=_b--'
    )
    [item] = read(files.write("a.eml", mail(body, headers="Content-Type: multipart/mixed; boundary==_b\n")))
    assert item.text == HEAD[:-1] + "Attached: prix é.txt\n\nCafé"


def test_a_bad_message_costs_no_other_in_its_mailbox(files):
    box = mbox(mail("One.\n\nFrom here on, two."), mail(headers="Content-Type: text/plain; charset=runes\n"), mail())
    first, bad, last = read(files.write("a.mbox", box))
    assert (first.text, last.text) == (HEAD + "One.\n\nFrom here on, two.", HEAD + "The kiln is mended.")
    assert bad == "message 2: its character set, runes, is unknown. Save the mail as UTF-8."


def test_a_contact_states_facts_by_its_own_lines(files):
    lines = [
        "N:Reed;Ada;;Dr.;", "FN:Dr. Ada Reed", "NICKNAME:Addy", "EMAIL;TYPE=work:ada@example.org",
        "ORG:Kiln\\, Ltd", "ORG:The Guild", "TITLE;ENCODING=QUOTED-PRINTABLE;CHARSET=UTF-8:Potti=C3=A8re",
        "ADR;HOME:;;1 Quay;Oslo;;;", "BDAY:--0203", "item1.X-ABRELATEDNAMES:Sam", "item1.X-ABLabel:_$!<Spouse>!$_",
        "PHOTO;ENCODING=b:A", "NOTE:Met at\\nthe fair", "REV:20261104T120000Z",
    ]  # fmt: skip
    [item] = read(files.write("a.vcf", card(*lines)))
    said = findings(item)
    assert said.namings == [Naming("Dr. Ada Reed", "person", ("Ada Reed", "Addy", "ada@example.org"))]
    assert [(fact.predicate, fact.value, fact.quote) for fact in said.facts] == [
        ("nickname", "Addy", "Nickname: Addy"),
        ("work email", "ada@example.org", "Email (work): ada@example.org"),
        ("employer", "Kiln, Ltd", "Employer: Kiln, Ltd"),
        ("also works at", "The Guild", "Also works at: The Guild"),
        ("job title", "Pottière", "Job title: Pottière"),
        ("address", "1 Quay, Oslo", "Address (home): 1 Quay, Oslo"),
        ("lives in", "Oslo", "Lives in: Oslo"),
        ("birthday", "3 February", "Birthday: 3 February"),
        ("spouse", "Sam", "Spouse: Sam"),
    ]
    assert all(item.text.split("\n")[fact.line - 1] == fact.quote for fact in said.facts)
    assert item.text.endswith("\n\nMet at\nthe fair")
    assert (item.date, item.date_from, item.series) == ("2026-11-04", "contact revised", None)


def test_a_company_is_not_its_own_employer(files):
    said = findings(read(files.write("a.vcf", card("ORG:Kiln Ltd;", "TEL:555 0100")))[0])
    assert (said.namings, [fact.predicate for fact in said.facts]) == ([Naming("Kiln Ltd", "organisation")], ["phone"])


def test_documents_say_where_their_date_is_from(files):
    os.utime(files.write("plain.txt", "Glaze."), (0, 1_781_524_800))
    files.write("2026-03-04 firing.md", "# Firing")
    files.write("manual.pdf", pdf("Fire to cone six."))
    assert [(item.title, item.text, item.date, item.date_from, item.author) for item in read(files.path)] == [
        ("2026-03-04 firing", "# Firing", "2026-03-04", "file name", None),
        ("manual", "Fire to cone six.", "2026-11-04", "PDF created", "Ada Reed"),
        ("plain", "Glaze.", "2026-06-15", "modified", None),
    ]


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.txt", b"caf\xe9", "it isn't UTF-8 text. Save it as UTF-8."),
        ("a.txt", " \n", "it is empty."),
        ("a.txt", 1_000_001, "its text is over the limit of 1,000,000 characters. Import it in parts."),
        ("a.txt", 5_000_000, "it is over the limit of 4 MB for its kind. Import it in parts."),
        ("a.pdf", "no", "it is damaged, or no PDF. Save it again."),
        ("a.pdf", pdf(""), "it has no text, as a scan hasn't. Run it through OCR first."),
        ("a.eml", "Hello", "it has no From, To or Subject header, or a broken line above them. Save the mail again."),
        ("a.vcf", "BEGIN:VCARD\nFN:A", "card 1: it has no END:VCARD line, so it may be cut off. Export it again."),
        ("a.ics", "BEGIN:VCALENDAR\n", "it lacks an END line, so it may be cut off. Export it again."),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(files, name, content, cause):
    assert read(files.write(name, "a" * content if isinstance(content, int) else content)) == [cause]
