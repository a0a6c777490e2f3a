"""Analysing many texts. Stemming is most of that work, and a vault says each word some forty times."""

from garner.index import analysis

_MOST_WORDS = 200_000
_LONGEST_WORD_BYTES = 60  # a longer one is a digest, or a clause in a script without spaces, and won't recur
_BEAR_ON_NEIGHBOURS = b"#+_"  # in `analysis.prepare`
_SPACE = ord(" ")
_WORDS_APART = bytes(
    byte if byte > 127 or chr(byte).isalnum() or byte in _BEAR_ON_NEIGHBOURS else _SPACE for byte in range(256)
)


class Glossary(dict[bytes, str]):
    """The terms of each word met so far."""

    def __init__(self, language: str) -> None:
        self._language = language

    def spaced_terms(self, text: str) -> str:
        """What `analysis.terms` gives, with one or more spaces between."""
        return " ".join(map(self.__getitem__, text.encode().translate(_WORDS_APART).split()))

    def __missing__(self, word: bytes) -> str:
        terms = " ".join(analysis.terms(word.decode(), self._language))
        if len(word) <= _LONGEST_WORD_BYTES:
            if len(self) == _MOST_WORDS:
                self.clear()
            self[word] = terms
        return terms
