"""Telling a name in running text from a word that is spelled like it."""

import re
from collections.abc import Iterable, Iterator, Sequence

from garner.index.analysis import is_stop_word
from garner.knowledge.conventions.source import is_only_date
from garner.knowledge.conventions.values import LINK
from garner.knowledge.findings import ACTIVITY, CHILD, ORGANISATION, PERSON
from garner.knowledge.names import name_key

_PROPER_KINDS = (PERSON, CHILD, ORGANISATION)
# A link's words are its target's, which may be another thing of the same name.
_NOT_TEXT = rf"{LINK}|`[^`\n]*+`|#(?<!\S#)\S++"
_MARKUP, _MARKUP_OR_ADDRESS = re.compile(_NOT_TEXT), re.compile(rf"{_NOT_TEXT}|(?<!\w)\w++://\S++")
_OPENS, _GAP, _CLOSES = re.compile(r"(?<![\w@./-])"), re.compile(r"[\s_-]+"), re.compile(r"(?![\w@/+#]|[.-]\w)")
_SPAN = re.compile(".*", re.DOTALL)
_LAST_PLAIN_LETTER = "ÿ"  # up to here, with these few aside, `lower` agrees with a pattern that ignores case
_ODDLY_CASED = re.compile("[µİıſ]")
_MID_SENTENCE = re.compile(r"(?:^|\s)[a-z]\w*+,? \Z")
_AFTER_CAPITAL = re.compile(r"\w\W{1,3}\b[A-Z]\w*+ \Z")
_BEFORE_CAPITAL = re.compile(r" [A-Z][a-z]")
_LOOK_BACK = 40
_LOOK_AHEAD = 120
_VAGUE = ("all", "any", "every", "some", "my", "our", "your", "how", "what", "new", "first", "next", "last")


class Name:
    """One of an entity's names, and how it has to be written to mean the entity."""

    def __init__(self, name: str, kind: str, has_note: bool, longer: Sequence[str]) -> None:
        """`longer` are the keys of other things' names that begin with this one."""
        self.name = name
        self._kind = kind
        self._longer = longer
        self._has_note = has_note
        self._words = name.replace("-", " ").replace("_", " ").split()
        self._lowered = [word.lower() for word in self._words]
        # Scripts without case have no spaces to bound a name either, or join particles to it.
        self._is_cased = name.lower() != name.upper()
        self._is_plain = self._is_cased and max(name) <= _LAST_PLAIN_LETTER and not _ODDLY_CASED.search(name)
        self._any_case = kind == ACTIVITY or len(self._words) > 1 or not self._is_cased
        self._may_open = True

    def is_findable(self, language: str) -> bool:
        if len(self.name) < 2 or not any(map(str.isalpha, self.name)) or is_only_date(self.name):
            return False
        telling = [word for word in map(str.lower, self._words) if not (word in _VAGUE or is_stop_word(word, language))]
        if len(self._words) > 1 and len(telling) < 2 and self._kind != ACTIVITY:
            self._any_case = False  # `The Plan`, `All pages`
        return self._any_case or self.name != self.name.lower() or not self.name.isalpha()

    def learn(self, texts: Iterable[str]) -> bool:
        """See how the vault uses the word. Returns False if it is a common one, which only a link can mean."""
        if self._any_case or len(self._words) > 1 or self.name[1:] != self.name[1:].lower():
            return True
        lower = capital = 0
        for text in texts:
            for found in self._occurrences(text):
                lower += found[0].islower()
                capital += self._is_exact(found) and _is_mid_sentence(found) and not _is_in_title(found)
        is_proper = self._kind in _PROPER_KINDS
        # Any word has a capital at the start of a sentence.
        self._may_open = capital > lower or (not lower and (is_proper or not self._has_note))
        return is_proper or self._may_open

    def is_in(self, text: str) -> bool:
        return any(self._is_meant(found) and not self._starts_another(found) for found in self._occurrences(text))

    def _starts_another(self, found: re.Match[str]) -> bool:
        rest = name_key(found.string[found.start() : found.end() + _LOOK_AHEAD]) if self._longer else ""
        return any(rest.startswith(key) and not rest[len(key) : len(key) + 1].isalnum() for key in self._longer)

    def _is_meant(self, found: re.Match[str]) -> bool:
        if self._any_case:
            return True
        if not self._is_exact(found) or (self._kind not in _PROPER_KINDS and _is_in_title(found)):
            return False
        return self._may_open or _is_mid_sentence(found)

    def _is_exact(self, found: re.Match[str]) -> bool:
        return found[0].split() == self.name.split()

    def _occurrences(self, text: str) -> Iterator[re.Match[str]]:
        lowered = text.lower()
        if not self._words or any(word not in lowered for word in self._lowered):
            return iter(())
        text = (_MARKUP_OR_ADDRESS if "://" in text else _MARKUP).sub("_ _", text)
        if self._is_plain and (text.isascii() or not _ODDLY_CASED.search(text)):
            return self._found_plainly(text)
        return self._found_by_pattern(text)

    def _found_by_pattern(self, text: str) -> Iterator[re.Match[str]]:
        spelled = _GAP.pattern.join(map(re.escape, self._words))
        return re.finditer(f"{_OPENS.pattern}(?i:{spelled}){_CLOSES.pattern}" if self._is_cased else spelled, text)

    def _found_plainly(self, text: str) -> Iterator[re.Match[str]]:
        """The same. Compiling a pattern for each of a vault's names would take longer than all the looking."""
        lowered, position = text.lower(), 0
        while (start := lowered.find(self._lowered[0], position)) >= 0:
            end = _OPENS.match(text, start) and self._end(lowered, start)
            if end and _CLOSES.match(text, end) and (found := _SPAN.match(text, start, end)):
                yield found
                position = end
            else:
                position = start + 1

    def _end(self, lowered: str, start: int) -> int | None:
        end = start + len(self._lowered[0])
        for word in self._lowered[1:]:
            if not ((gap := _GAP.match(lowered, end)) and lowered.startswith(word, gap.end())):
                return None
            end = gap.end() + len(word)
        return end


def _is_mid_sentence(found: re.Match[str]) -> bool:
    return bool(_MID_SENTENCE.search(_before(found)))


def _is_in_title(found: re.Match[str]) -> bool:
    """As `Time` is in `the New York Time Capsule`."""
    return bool(_AFTER_CAPITAL.search(_before(found)) or _BEFORE_CAPITAL.match(found.string, found.end()))


def _before(found: re.Match[str]) -> str:
    return found.string[max(found.start() - _LOOK_BACK, 0) : found.start()]
