"""Garner's messages name commands. Where a page does the same job, the web app points to that instead."""

import re

from markupsafe import Markup, escape

# A command, as far as it is matched, and its page. The first that fits is used.
_PAGES = (
    (r"review", "Review", "/review"),
    (r"harvest|(?:adopt|promote)(?: (?!--).+)?", "Harvest", "/harvest"),
    (r"pages", "Pages", "/pages"),
    (r"search(?: --unvetted)?", "Search", "/search"),
    (r"undo \w+", "the Log", "/log"),
    (r"check", "Checks", "/upkeep/checks"),
    (r"confirm(?: .+)?", "Confirm", "/upkeep/confirm"),
    (r"lint(?: --mute \w+)?", "Upkeep", "/upkeep"),
    (r"digest", "Week", "/upkeep/week"),
    (r"gaps(?: --all)?", "Gaps", "/gaps"),
    (r"skills notices", "Changes", "/skills/notices"),
    (r"skills(?: (?:history|keep|restore) .+)?", "Skills", "/skills"),
    (r"eval list", "Evals", "/health/evals"),
    (r"report", "Reports", "/reports"),
    (r"(?:spend|model) --(?:daily|monthly) .+", "Spend", "/spend"),
)
_VERBS = {"Run ": "Open ", "run ": "open ", "with ": "in "}
_QUOTED = re.compile(r"\b([Rr]un |with |Give )`([^`\n]+)`|`([^`\n]+)`")


def directed(text: str) -> Markup:
    """A message as HTML. What it has in backticks becomes a link to a page, or else code."""
    return Markup(_QUOTED.sub(_shown, str(escape(text))))


def _shown(match: re.Match[str]) -> str:
    verb, quoted = match[1] or "", match[2] or match[3]
    page = next((page for page in _PAGES if re.fullmatch(f"garner (?:{page[0]})", quoted)), None)
    if not page or verb == "Give ":  # the sentence goes on with the command's arguments
        return f"{verb}<code>{quoted}</code>"
    _, name, address = page
    if match.string[: match.start()].rstrip()[-1:] in ("", ".") and not verb:
        name = name[0].upper() + name[1:]
    return f'{_VERBS.get(verb, "")}<a href="{address}">{name}</a>'
