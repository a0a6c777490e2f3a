"""Parts an event's title into the activity and who does it."""

import re
from collections.abc import Callable, Iterator

from msgspec import Struct

from garner.knowledge.names import name_key

_MAX_TITLE = 200
_BRACKETED = re.compile(r"(?P<what>.+?) ?[(\[](?P<who>[^()\[\]]+)[)\]]")
_BRACKETED_FIRST = re.compile(r"[(\[](?P<who>[^()\[\]]+)[)\]]:? ?(?P<what>.+)")
_DOES = re.compile(
    r"(?P<who>.+?)(?: is| are|'s| will| to)? "
    r"(?:do(?:es|ing)?|handl(?:es?|ing)|cover(?:s|ing)?|on|runs?|running|leads?|leading) (?:the )?(?P<what>.+)"
)
_BY = re.compile(r"(?P<what>.+?),? (?:done |handled |led |run )?by (?P<who>.+)")
_SEPARATOR = re.compile(r": | [-=|/]+>? | ?[–—→] ?|(?<=\D):(?=\D)")
_AND = re.compile(r" (?:and|&|\+) |, | ?/ ?")

# Where a stranger's name may be guessed: the activity is a turn that people take, and the word names nothing else.
_DUTY = re.compile(
    r"\b(?:pick ?up|drop ?off|car ?pool|school run|on ?call|duty|rota|shift|bins?|dishes|laundry|cooking|bedtime"
    r"|babysitting|dog walk|driver|driving|triage|cover)\b"
)
_NO_NAMES = re.compile(
    r"\b(?:school|nursery|daycare|work|office|home|airport|station|gym|pool|library|park|church|camp|club|class|town"
    r"|pharmacy|prescription|grocer(?:y|ies)|parcel|package|order|car|bus|train|taxi|food|lunch|dinner|kids|swim"
    r"|soccer|football|early|late|morning|afternoon|evening|night|today|tomorrow|(?:mon|tues|wednes|thurs|fri|satur"
    r"|sun)day|weekly|daily|weekend|cancell?ed|moved|changed|tentative|confirmed|optional|maybe|reminder|note|urgent"
    r"|important|done|new|no|none|nobody|someone|everyone|who|me|primary|secondary|backup|recycling|green|black|blue"
    r"|brown|paper|glass|garden|\w{3,}ing)\b"
)


class Title(Struct, frozen=True):
    activity: str
    handlers: tuple[str, ...] = ()


def read_title(title: str, is_person: Callable[[str], bool], rota: str | None = None) -> Title:
    """`rota` is an activity that other titles have shown people to take turns at."""
    splits = [(what.strip(), _AND.split(who.strip())) for what, who in _splits(title[:_MAX_TITLE].replace("’", "'"))]
    splits = [(what, names) for what, names in splits if what and not all(map(is_person, _AND.split(what)))]
    for what, names in splits:
        if all(map(is_person, names)):
            return Title(what, tuple(names))
    for what, names in splits:
        is_turn = _DUTY.search(name_key(what)) or (rota and name_key(what) == name_key(rota))
        if is_turn and all(is_person(name) or _may_be_name(name) for name in names):
            return Title(what, tuple(names))
    return Title(title)


def _splits(title: str) -> Iterator[tuple[str, str]]:
    for pattern in (_BRACKETED, _BRACKETED_FIRST, _DOES, _BY):
        if match := pattern.fullmatch(title):
            yield match["what"], match["who"]
    if separators := list(_SEPARATOR.finditer(title)):
        yield title[: separators[-1].start()], title[separators[-1].end() :]
        yield title[separators[0].end() :], title[: separators[0].start()]


def _may_be_name(text: str) -> bool:
    words, key = re.split(r"[ '-]", text), name_key(text)
    is_capitalised = all(word.isalpha() and word[0].isupper() for word in words) and not text.isupper()
    return is_capitalised and text.count(" ") < 2 and not _NO_NAMES.search(key) and not _DUTY.search(key)
