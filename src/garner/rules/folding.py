"""Text without the differences that a reader would overlook."""

import re
import unicodedata

_UNSEEN = "[\u00ad\u0300-\u036f\u200b-\u200d\u2060\ufeff]"


def folded(text: str) -> str:
    """Without case, accents or invisible characters. Tombstones hold hashes of this, so it can never change."""
    if text.isascii():
        return text.lower()
    return unicodedata.normalize("NFC", re.sub(_UNSEEN, "", unicodedata.normalize("NFKD", text).casefold()))
