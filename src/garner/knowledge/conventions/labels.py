"""`Label: value`, the way in which prose names a predicate."""

import re

from garner.knowledge.conventions.housekeeping import is_housekeeping

LABEL = r"[*_]{0,2}+(?P<label>[^\W\d_][\w'-]*+(?: [\w'-]++){0,2}?)[*_]{0,2}+:[*_]{0,2}+ ++"

# These lead the reader somewhere, or start a sentence. They name no relation.
_SIGNPOST = re.compile(
    r"\b(?:see|also|read|more|here|this|these|that|notes?|nb|ps|tips?|hints?|examples?|eg|links?|references?|back|up"
    r"|home|index|contents|via|like|use|try|check|go|visit|including|following|is|are|was|i|we|you|it|the|an?)\b",
    re.IGNORECASE,
)


def names_predicate(label: str) -> bool:
    return not (_SIGNPOST.search(label) or is_housekeeping(label, ""))
