"""How the policy's topics, sources and signature are matched."""

import re
from fnmatch import fnmatchcase
from functools import lru_cache

from garner.rules.folding import folded, without_long_runs

_SPACED = "[0-9a-z\u00df-\u024f\u0370-\u06ff]"  # only scripts that put spaces between words have word edges
_PLACEHOLDERS = {"{date}": r"(?P<date>\d{4}-\d\d-\d\d)", "{agent}": "(?P<agent>.{1,80}?)"}
_LONGEST_SIGNATURE = 100


def names_topic(text: str, topics: tuple[str, ...]) -> bool:
    """As whole words or their plural, whatever the case, accents or spacing."""
    return _topics(topics).search(_folded(text)) is not None


@lru_cache(maxsize=16)
def _topics(topics: tuple[str, ...]) -> re.Pattern[str]:
    return re.compile("|".join(map(_topic, topics)))


def _topic(topic: str) -> str:
    words = re.findall(r"[^\s_*-]+", _folded(topic)) or [topic]
    start = f"(?<!{_SPACED})" if re.match(_SPACED, words[0]) else ""
    end = f"(?:e?s)?(?!{_SPACED})" if re.match(_SPACED, words[-1][-1]) and not topic.endswith("*") else ""
    return start + r"[\s_*-]*+".join(map(re.escape, words)) + end


def _folded(text: str) -> str:
    return folded(without_long_runs(text)).replace("’", "'")


def is_source(entry: str, name: str) -> bool:
    """Whether the entry is this name, a folder on its path, the domain of its address, or a pattern for it."""
    entry, name = _source_key(entry), _source_key(name)
    if "@" in name and f".{name.rpartition('@')[2]}".endswith(f".{entry.removeprefix('@')}"):
        return True
    return f"/{entry.removeprefix('~').strip('/')}/" in f"/{name}/" or fnmatchcase(name, entry)


def _source_key(name: str) -> str:
    return re.sub(r"[\s_-]+", "-", _folded(name.strip())).replace("\\", "/")


def check_signature(signature: str) -> None:
    rest = signature.replace("{date}", "", 1).replace("{agent}", "", 1)
    is_heading = re.fullmatch(r"#{2,6} [^\n{}<>%`\\#]*", rest) and len(signature) <= _LONGEST_SIGNATURE
    if not (is_heading and all(name in signature for name in _PLACEHOLDERS)):
        raise ValueError(
            "the signature must be a heading of level 2 to 6 that has {date} and {agent} once each, "
            'in quotes, such as "## {date} — {agent}"'
        )


@lru_cache(maxsize=16)
def signature_pattern(signature: str) -> re.Pattern[str]:
    """Matches a heading in this form at any level, and gives its `date` and `agent`."""
    parts = re.split(r"(\{date\}|\{agent\})", signature.lstrip("# "))
    return re.compile(r"\s*#+\s+" + "".join(_PLACEHOLDERS.get(part) or re.escape(part) for part in parts) + r"\s*")
