"""Whether a conversation got work done, thought something through, or both. Its length plays no part."""

import re
from collections.abc import Iterable

from garner.intake.transcripts.conversation import Mode

_REASONING = re.compile(
    r"\b(?:because|why|instead|rather than|trade-?offs?|pros and cons|alternatives?|should (?:we|i)|do you think"
    r"|i think|i prefer|changed my mind|what if|the reason)\b",
    re.IGNORECASE,
)
_NUDGE = re.compile(
    r"(?:\W*\b(?:y|yes|yep|no|ok|okay|sure|good|great|perfect|looks|lgtm|thanks|thank you|please|go|on|ahead|do|it"
    r"|continue|proceed|now|and|then|commit|push|run|the|tests?|this|that|try|again|done)\b)*+\W*",
    re.IGNORECASE,
)
_OWN_WORDS = 600  # what follows these characters is mostly pasted output


def has_reasons(typed: str) -> bool:
    """Whether it gives reasons, or asks for them."""
    return bool(_REASONING.search(typed, 0, _OWN_WORDS))


def mode_of(exchanges: Iterable[tuple[str, bool]]) -> Mode:
    """Each exchange is what the person typed, and whether the agent then edited a file.

    A turn that led to no edit counts as dialogue unless it only nudges the agent on, so doubt keeps more.
    """
    edits = dialogue = False
    for typed, edited in exchanges:
        edits |= edited
        dialogue = dialogue or has_reasons(typed) or not (edited or _NUDGE.fullmatch(typed))
    if not edits:
        return Mode.DISCUSSION
    return Mode.MIXED if dialogue else Mode.EXECUTION
