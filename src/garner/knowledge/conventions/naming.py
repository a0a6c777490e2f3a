"""What a note is about: its name, its kind and its other names."""

import re
from collections.abc import Iterable, Sequence

from garner.knowledge.conventions.source import Source
from garner.knowledge.conventions.values import visible
from garner.knowledge.findings import ACTIVITY, CHILD, HOUSEHOLD, ORGANISATION, PERSON, TEAM, Naming, Stated
from garner.knowledge.names import name_key
from garner.knowledge.predicates import EMAIL, MEMBER, ROLE, canonical, singular
from garner.rules.constitution import CAPTURE_TYPES, CONTRACT_TYPES

_WORDS = {
    PERSON: ("person", "people", "contact", "member", "adult", "colleague", "employee", "friend"),
    CHILD: ("child", "children", "kid", "son", "daughter", "baby", "toddler", "teen", "teenager", "minor"),
    HOUSEHOLD: ("household", "family"),
    TEAM: ("team", "squad"),
    ORGANISATION: ("organisation", "organization", "org", "company", "business", "firm", "institution"),
    ACTIVITY: ("activity", "routine", "chore"),
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words}
# A tag or a folder is more often a topic than a kind, so only these count.
_FILED = (PERSON, ORGANISATION, "project", "meeting", "place", "book", "movie", "recipe", "product", "concept")
_NO_KIND = (*CONTRACT_TYPES, *CAPTURE_TYPES, "note", "page", "entity", "")
_ADDRESS = re.compile(r"[\w.+'-]++@[\w-]++(?:\.[\w-]++)++")
_LEADING_NUMBER = re.compile(r"^[\W\d_]+")


def name_note(source: Source, facts: Sequence[Stated]) -> Naming:
    said: dict[str, list[str]] = {}
    for fact in () if source.is_day else facts:
        said.setdefault(canonical(fact.predicate), []).append(fact.value)
    addresses = [address.lower() for value in said.get(EMAIL, ()) for address in _ADDRESS.findall(value)]
    aliases = dict.fromkeys(name for name in (*source.values("aliases"), *addresses) if "{{" not in name)
    return Naming(source.title, _kind(source, said), tuple(name for name in aliases if name != source.title))


def _kind(source: Source, said: dict[str, list[str]]) -> str:
    declared = _kinds(value for name in ("type", "kind", "categories", "category") for value in source.values(name))
    tags, folder = source.values("tags"), source.path.split("/")[-2:-1]
    kind = next((kind for kind in declared if kind in _WORDS), None) or next(iter(declared), "")
    kind = kind or _filed(tags, folder)
    # `#kids` is a topic, where `#kid` is a kind.
    singly = [tag for tag in tags if singular(tag.lower()) == tag.lower() != "children"]
    if kind in (PERSON, "") and CHILD in (*declared, *_kinds([*singly, *said.get(ROLE, ())])):
        return CHILD
    if not kind and MEMBER in said:
        hints = _kinds([*tags, *folder, *source.title.split()])
        return next((hint for hint in hints if hint in (HOUSEHOLD, TEAM)), "")
    return kind


def _filed(tags: Sequence[str], folder: Sequence[str]) -> str:
    # `Teams/` holds teams, where `Team/` holds anything.
    collections = [name for name in folder if name.lower().endswith(("s", "people"))]
    found = [kind for kind in _kinds(tags) if kind in _FILED]
    found += [kind for kind in _kinds(collections) if kind in (*_FILED, HOUSEHOLD, TEAM, ACTIVITY)]
    return next(iter(found), "")


def _kinds(values: Iterable[str]) -> list[str]:
    names = (visible(value).split(",")[0].rpartition("/")[2] for value in values if "{{" not in value)
    nouns = (singular(name_key(_LEADING_NUMBER.sub("", name))) for name in names)
    return [_KINDS.get(noun, noun) for noun in nouns if noun not in _NO_KIND]
