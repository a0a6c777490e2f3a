"""What a failed comparison shows."""

import pytest

from garner.upkeep.checks.difference import difference
from garner.upkeep.checks.machine import Content


@pytest.mark.parametrize(
    "line",
    [
        "machine a.invalid login ada password FAKEpw",
        'machine a.invalid\n  password\n  "FAKEpw and FAKEpw"',
        "db.invalid:5432:main:ada:FAKEpw",
        "_auth=FAKEpw",
        '{"auth": "FAKEpw"}',
    ],
)
def test_passwords_in_settings_files_are_not_shown(line):
    shown = difference(Content(name="a", data=b"kept\n"), Content(name="b", data=f"kept\n{line}\n".encode()))
    assert "[redacted]" in shown and "FAKEpw" not in shown
