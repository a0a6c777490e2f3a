"""Small mails, calendars, contacts and PDFs for the tests of importing."""

from garner.index.evidence import Evidence
from garner.intake.reading import read_all


def mail(body="The kiln is mended.", subject="Kiln", sender="Ada Reed <ada@example.org>", headers=""):
    return (
        f"From: {sender}\nTo: sam@example.org\nSubject: {subject}\n"
        f"Date: Tue, 05 Jan 2027 23:30:00 -0800\n{headers}\n{body}\n"
    )


def mbox(*mails):
    return "".join(f"From ada@example.org Tue Jan  5 23:30:00 2027\n{one}\n" for one in mails)


def event(title="Swim", *lines, uid=None, start="DTSTART;TZID=Europe/Oslo:20270105T163000", stamp="20270101"):
    head = [f"UID:{uid or title}@example.org", f"DTSTAMP:{stamp}T090000Z", f"SUMMARY:{title}", start]
    return "\n".join(["BEGIN:VEVENT", *head, *lines, "END:VEVENT"])


def calendar(*parts, name="Family"):
    return "\n".join(["BEGIN:VCALENDAR", "VERSION:2.0", f"X-WR-CALNAME:{name}", *parts, "END:VCALENDAR", ""])


def card(*lines):
    return "\n".join(["BEGIN:VCARD", "VERSION:3.0", *lines, "END:VCARD", ""])


def pdf(text):
    stream = f"BT /F1 12 Tf 20 100 Td ({text}) Tj ET"
    objects = [
        "<</Type/Catalog/Pages 2 0 R>>",
        "<</Type/Pages/Kids[3 0 R]/Count 1>>",
        "<</Type/Page/Parent 2 0 R/MediaBox[0 0 400 200]/Contents 4 0 R/Resources<</Font<</F1 5 0 R>>>>>>",
        f"<</Length {len(stream)}>>stream\n{stream}\nendstream",
        "<</Type/Font/Subtype/Type1/BaseFont/Helvetica>>",
        "<</Author(Ada Reed)/CreationDate(D:20261104120000Z)>>",
    ]
    body = "".join(f"{number} 0 obj\n{one}\nendobj\n" for number, one in enumerate(objects, 1))
    return f"%PDF-1.4\n{body}trailer\n<</Root 1 0 R/Info 6 0 R>>\n%%EOF\n"


def read(file):
    """The file's items, and the cause for each part that gave none."""
    return [one if isinstance(one, Evidence) else one.cause for _, one in read_all([str(file)], None, None, None)]
