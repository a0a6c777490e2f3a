"""Text that holds a question's words and says nothing of them: links, signposts, sample code, stray properties."""

import re

from garner.index.passages import HEADING_SEPARATOR
from garner.index.prose import plain
from garner.knowledge.conventions.values import LINK
from garner.recall import properties
from garner.recall.coverage import Coverage
from garner.recall.expectations import Expectations
from garner.recall.means import asks_how
from garner.recall.reasons import asks_why
from garner.recall.results import Hit

_POINTERS = re.compile(rf"!?{LINK}(?:\{{[^{{}}]*\}})?|\([^()\[\]]*\)|(?<!\S)#[^\s#]+|^\W*see(?: also)?\b", re.I)
_SUBSTANCE = re.compile(r"[^\W\d_]|(?<!\d)\d++(?![.)] )")  # but not an item's number
_SIGNPOST = re.compile(
    r"\W*(?:(?:this|the following) (?:doc\w*|page|note|section|article|guide|tutorial|lesson) (?:will )?"
    r"(?:describe|explain|cover|show|document|discuss)|(?:in this \w+,? )?(?:you|we)(?:['’]ll| will) (?:learn|see)\b"
    r"|for (?:more|further) (?:info|detail)|(?:read|learn) more\b)"
    r"|[^.]{1,80} is an? (?:tutorial|guide|walkthrough) (?:to|on|for|about)\b",
    re.IGNORECASE,
)
_TO_DO = re.compile(r"[\s>]*(?:[-*+]|\d+[.)]) (?:\[ \]|TODO|LATER) ")
_ASKS_WHAT = re.compile(r"what(?:['’]s| is| are| was| were)\b", re.IGNORECASE)


class Mentions:
    def __init__(self, expectations: Expectations, coverage: Coverage, *, wants_description: bool) -> None:
        text = expectations.question.text
        self._coverage = coverage
        self.asks_how, self._asks_why = asks_how(text), asks_why(text)
        self._wants_a_kind = expectations.wants_a_kind or self.asks_how or self._asks_why
        self._asks_what = bool(_ASKS_WHAT.match(text))
        self._wants_prose = wants_description or self.asks_how or self._asks_why
        self._is_a_name = sum(map(self._has_content, set(text.split()))) == 1

    def is_mere(self, source: Hit, quote: str, is_code: bool) -> bool:
        if is_code:
            return self._asks_why or (self._is_a_name and not self.asks_how)
        if properties.is_description(quote):
            return False
        said = plain(quote)
        if _SIGNPOST.match(said) or ((self.asks_how or self._asks_why) and _TO_DO.match(quote)):
            return True
        if re.search(LINK, quote) and not _SUBSTANCE.search(_POINTERS.sub("", quote)):
            # A list of links does answer "Who is on the committee?", under a heading that says so.
            return self._wants_prose or "![" in quote or self._has_content(said) or self._is_in_other_section(source)
        if self._wants_a_kind or self._coverage.found_in(said):
            return False
        return bool(properties.name_of(quote)) or (self._asks_what and self._is_in_other_section(source))

    def _is_in_other_section(self, source: Hit) -> bool:
        """Whether it is under a heading about something else, so that only its note's title ties it to the question."""
        headings = [part for part in source.heading.split(HEADING_SEPARATOR) if part not in ("", source.title)]
        return bool(headings) and not self._coverage.found_in(plain(" ".join(headings)))

    def _has_content(self, text: str) -> bool:
        found = self._coverage.found_in(text)
        return any(term.is_content and term.phrase in found for term in self._coverage.terms)
