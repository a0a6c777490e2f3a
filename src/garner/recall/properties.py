"""Properties that are no answer, though they hold a question's words."""

import re

from garner.knowledge.conventions.housekeeping import is_housekeeping

# A capital and one colon, as in "Date: 3 March", is more likely a line of the note itself.
_PROPERTY = re.compile(r"\s*(?:(?P<name>[a-z_][\w -]{0,30}):|(?P<field>\w[\w -]{0,30})::)(?=\s|$)(?P<value>.*)", re.S)
_ONLY_LINKS = re.compile(r"""(?:[\s,"'!\[\]-]*?\[\[[^\[\]]+\]\])+[\s,"'\]]*""")
_PROSE = ("summary", "description", "abstract", "excerpt")


def is_mute(text: str) -> bool:
    """Whether it is a property that keeps house, or one of links, whose words don't show what is said of whom."""
    if not (match := _PROPERTY.match(text)):
        return False
    name, value = match["name"] or match["field"], match["value"].strip()
    return bool(_ONLY_LINKS.fullmatch(value)) or (name.lower() not in _PROSE and is_housekeeping(name, value))


def name_of(text: str) -> str | None:
    match = _PROPERTY.match(text)
    return (match["name"] or match["field"]).lower() if match else None


def is_description(text: str) -> bool:
    return name_of(text) in _PROSE


def are_all(text: str) -> bool:
    """Whether the text is nothing but properties, as is true of no text."""
    lines = [line for line in text.splitlines() if line.strip("- ")]
    return not lines or (bool(name_of(lines[0])) and all(name_of(line) or line[0].isspace() for line in lines))
