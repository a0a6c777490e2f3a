"""Finds keys, tokens and passwords by their shape or their label.

Each pattern starts at a literal or at a word's edge and scans a bounded way on, so any text takes linear time.
"""

import re

REDACTED = "[redacted]"

# A key that was cut off has no END line, so it ends where its base64 does.
_PRIVATE_KEY = re.compile(
    r"-----BEGIN [A-Z0-9 ]{0,30}PRIVATE KEY(?: BLOCK)?-----"
    r"(?:(?:(?!-----)[\s\S]){0,20000}+-----END [A-Z0-9 ]{0,40}-----|(?:(?:\s|\\n)*+[A-Za-z0-9+/=]{16,}+)*+)"
)
_TOKEN = re.compile(
    r"""(?<![\w-])(?:
        (?:sk|rk)[-_](?=[\w-]{0,60}\d)(?=[\w-]{0,60}[A-Za-z0-9]{12})[\w-]{16,}+
        | (?:gh[pousr]|github_pat|npm|hf|shpat|whsec|gsk|dop_v1)_(?=\w{0,60}[A-Za-z0-9]{16})\w{20,}+
        | (?:glpat|pypi|GOCSPX|xapp|xox[abeprs])-(?=[\w-]{0,60}\d)[\w-]{16,}+
        | (?:AKIA|ASIA)[A-Z0-9]{16}\b
        | AIza[\w-]{30,}+
        | ya29\.[\w.-]{20,}+
        | SG\.[\w-]{16,}+\.[\w-]{16,}+
        | AGE-SECRET-KEY-\w{20,}+
        | eyJ[\w-]{8,}+\.eyJ[\w-]{4,}+\.[\w-]*+
    )""",
    re.VERBOSE | re.ASCII,
)
# In these the first group is the label, which stays.
_LABELLED = tuple(
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"(://[^\s:/@]{0,200}+:)(?!\d+[?#])[^\s/]{1,200}(?=@[\w\[])",
        r"(\bauthorization[\"']?: {0,3}[\"']?(?:basic|bearer|token) )[\w.~+/=-]{8,}+",
        r"""(\bcurl\b[^\n]{0,200}? (?:-u|--user)[ =]?["']?[^\s:]{1,100}+:)(?![$<{])[^\s"']++""",
        r"""(\b(?:mysql|mariadb)\w{0,8} (?:[^\n]{0,200}? )?(?-i:-p)["']?)(?![$<{])[^\s"']++""",
        r"(\bbearer )(?=[\w.~+/-]{0,60}\d)[\w.~+/=-]{16,}+",
        r"([?&](?:key|sig|signature|auth|x-amz-signature)=)[\w.~%+/=-]{12,}+",
        r"(hooks\.slack\.com/services/|discord\.com/api/webhooks/|/private-(?=[0-9a-f]{20}))[\w/-]{16,}+",
    )
)
_ASSIGNMENT = re.compile(
    r"""(?P<label>
        (?P<name>pass(?:word|wd|phrase|code)|(?<=[_?&;])(?:pwd|pass)|secret|token
            |(?:api|access|secret|private|account)[ _-]?key|(?<=_)(?-i:KEY)(?==["']?(?=[\w+/-]{0,60}\d)[\w+/-]{16}))
        (?P<sign>["'*]{0,2}[ \t]{0,8}(?:=>|:=|::?|=)\*{0,2}[ \t]{0,8}|[ ]is:?[ ]
            |[ ]for(?:[ ][\w.@'-]{1,40}+){1,4}?[ ]is:?[ ](?=\S{0,60}\d)(?=\S{6})
            |(?:(?<=--password)|(?<=--token)|(?<=--secret)|(?<=-api-key))[ ](?!-)(?=\S{0,60}\d))
    )(?P<value>"[^"\n]{1,200}+"|'[^'\n]{1,200}+'|`[^`\n]{1,200}+`|[^\s"'`=](?:(?!&\w{1,40}=)[^\s"'`])*+)""",
    re.VERBOSE | re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\[redacted|\[\[|https?://|\$\{|\$[A-Z_]+$|\{\{|<\w|\W+$|(?:none|null|true|false)$|[\w.]+[(\[]"
)
_WORD = re.compile(r"[^\W\d_]+(?:[-/][^\W\d_]+)*|\d{1,3}|\d{1,3}-[a-z]+")
_LINE_END = re.compile(r"[ \t\r]{0,8}(?:\n|$)")
_PUNCTUATION = ".,;:)]}"
_SHORTEST_TOKEN = 8


def redact(text: str) -> str:
    """Replaces each secret and keeps what labels it. Redacting again changes nothing."""
    text = _TOKEN.sub(REDACTED, _PRIVATE_KEY.sub(REDACTED, text))
    for pattern in _LABELLED:
        text = pattern.sub(rf"\1{REDACTED}", text)
    return _ASSIGNMENT.sub(_without_value, text)


def _without_value(match: re.Match[str]) -> str:
    written = match["value"]
    value = written.strip("\"'`").rstrip(_PUNCTUATION)
    if not value or _PLACEHOLDER.match(value) or not _is_secret(value, match):
        return match[0]
    return match["label"] + written.replace(value, REDACTED, 1)


def _is_secret(value: str, match: re.Match[str]) -> bool:
    """A plain word may begin a sentence, as in "the password is required" and "the secret: patience"."""
    quoted, sign = match["value"][0] in "\"'`", match["sign"].strip()
    is_password = match["name"].lower().startswith(("pass", "pwd"))
    if not _WORD.fullmatch(value.rstrip("!?")):
        return is_password or len(value) >= _SHORTEST_TOKEN
    if is_password:
        ends_line = not sign.startswith("is") and _LINE_END.match(match.string, match.end())
        return quoted or "=" in sign or bool(ends_line)
    return len(value) >= _SHORTEST_TOKEN * (1 if "=" in sign or quoted else 3)
