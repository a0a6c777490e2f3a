"""What a failed comparison shows its owner. It is never stored."""

import difflib
import re
from itertools import islice

from garner.markdown.lines import clean
from garner.rules.secrets import REDACTED, redact
from garner.upkeep.checks.machine import Content

_COMPARED_LINES = 1000  # difflib takes quadratic time
_SHOWN_LINES = 40
_LONGEST_LINE = 200
# How settings files hold passwords: .netrc, .msmtprc, .pgpass, .npmrc and Docker's. In prose these would take too much.
_CREDENTIAL = re.compile(
    r"""((?<!\S)(?:password|passwd|account)\s++)(?![=:]\s)(?:"(?:[^"\\\n]|\\.)*+"|\S++)"""
    r"|(^[^\s:]++:(?:\d++|\*):[^\s:]++:[^\s:]++:).++"
    r"""|((?:\b_auth|"auth") ?[=:] ?)\S++""",
    re.IGNORECASE | re.MULTILINE,
)


def difference(expected: Content, found: Content) -> str:
    if b"\0" in expected.data or b"\0" in found.data:
        return f"Binary content: {len(found.data):,} bytes, against {len(expected.data):,}."
    texts = [clean(side.data.decode(errors="replace")).removesuffix("\n") for side in (expected, found)]
    if texts[0] == texts[1]:
        return "They differ only in line ends or encoding."
    # Whole texts are redacted, since a few lines from the middle of a key don't look like one.
    old, new = (_CREDENTIAL.sub(rf"\1\2\3{REDACTED}", redact(text)).split("\n") for text in texts)
    if old == new:
        return "They differ only in secrets, which aren't shown."
    start = next(
        (n for n, pair in enumerate(zip(old, new, strict=False)) if pair[0] != pair[1]), min(len(old), len(new))
    )
    lines = difflib.unified_diff(old[start:][:_COMPARED_LINES], new[start:][:_COMPARED_LINES], lineterm="", n=0)
    changed = [line[:_LONGEST_LINE] for line in islice(lines, 2, None) if not line.startswith("@@")]
    more = ["…"] * (len(changed) > _SHOWN_LINES)
    head = [f"--- {expected.name}", f"+++ {found.name}", f"@@ from line {start + 1} @@"]
    return "\n".join([*map(redact, head), *changed[:_SHOWN_LINES], *more])
