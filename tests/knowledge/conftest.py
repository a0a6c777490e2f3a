from itertools import count

import pytest


@pytest.fixture
def contact(brain, tmp_path):
    """Imports a vCard with these lines, trusted unless said otherwise, and returns its path as evidence."""
    serial = count()

    def add(name, *lines, trust=True):
        file = tmp_path / f"contact{next(serial)}.vcf"
        file.write_text("\r\n".join(["BEGIN:VCARD", "VERSION:3.0", f"FN:{name}", *lines, "END:VCARD", ""]))
        return brain.ingest(file, trust=trust).paths[0]

    return add


@pytest.fixture
def mail(brain, tmp_path):
    serial = count()

    def add(body, trust=False):
        number = next(serial)
        file = tmp_path / f"mail{number}.eml"
        head = f"From: Bo <bo@example.com>\nSubject: News\nMessage-ID: <{number}@example.com>\n"
        file.write_text(f"{head}Date: Mon, 7 Dec 2026 10:00:00 +0000\n\n{body}\n")
        return brain.ingest(file, trust=trust).paths[0]

    return add
