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
