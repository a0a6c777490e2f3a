"""Properties and fields that are about the file, or instruct a tool."""

import re
from functools import lru_cache

from garner.knowledge.predicates import words_of

# Matched without separators: the parser folds case, so `dateCreated` arrives as one word.
_NAMES = re.compile(
    # What the note is called, and the contract
    r"(?:full|short|display|link|sort)?title|name|alias(?:es)?|tags?|keywords|slug|permalink|id|uu?id|guid|zettelid"
    r"|type|kind|notetype|summary|description|excerpt|abstract|sources?|draft|visibility|garner"
    # Stamps
    r"|date|timestamp|lastmod|[cm]time|(?:date|last|file)?(?:creat(?:ed|ion)|modifi(?:ed|cation)|updated?|edited"
    r"|captured|clipped|curated|tended|reviewed|synced|imported|ingested|saved|added|accessed|vetted)(?:at|on|by|date|time)?"
    # Looks and navigation
    r"|css(?:class(?:es)?)?|icon|emoji|(?:cover|banner|background|thumbnail|featured?|header)(?:image|url|color|[xy])?"
    r"|image|img|avatar|photo|layout|toc|heading|collapsed|pinned|starred|order|navorder|next|prev|previous"
    # Publishing and plugins
    r"|publish|public|share|sharelink|noindex|sitemap|comments|lang|redirectfrom|canonicalurl|filters|wordcount"
    r"|template(?:includingparent)?|excludefromgraphview|freshnesswindow|aifirst|schema|policyversion"
    r"|obsidian(?:ui|editing)mode|card(?:repeats|nextschedule|easefactor|last(?:score|reviewed|interval))"
    # Task metadata
    r"|completion|oncompletion|scheduled|repeat|todo|doing|done|now|later"
)
_PLUGINS = re.compile(
    r"(?:tq|kanban|linter|excalidraw|dg|sr|bc|hl|ls|query|logseq|dataview|templater|sidebar|og|seo|mindmap)[ .]"
)
# With one of these as its value, a name such as `published` is a setting rather than a date.
_SWITCHES = ("published", "private", "hidden", "archived", "favorite", "favourite")
_ON_OR_OFF = ("true", "false", "yes", "no")


def is_housekeeping(name: str, value: str) -> bool:
    return _is_always(name) or (name.lower() in _SWITCHES and value.lower() in _ON_OR_OFF)


@lru_cache(maxsize=4096)
def _is_always(name: str) -> bool:
    words = words_of(name)
    is_word = any(map(str.isalpha, words)) and not name.startswith(("_", "$")) and "{{" not in name
    return not is_word or bool(_NAMES.fullmatch(words.replace(" ", "")) or _PLUGINS.match(words))
