import pkgutil
import re
from pathlib import Path

import pytest

ROWS = {
    "A note": "rules.constitution:MAX_NOTE_MB",
    "Its frontmatter": "markdown.yaml_entries:MAX_CHARACTERS,MAX_DEPTH",
    "Its tables": "markdown.layout:MAX_MISSING_CELLS",
    "A query": "recall.question:MAX_QUERY_CHARS recall.search:MAX_LIMIT",
    "An imported item": "intake.formats.common:MAX_ITEM_CHARACTERS",
    "A mail": "intake.formats.eml:MAX_MAIL_MB,MAX_HEADERS_MB,MAX_PARTS,MAX_NESTING",
    "HTML in a mail or an event": "intake.formats.html_limits:MAX_TAGS,MAX_DEPTH,MAX_ATTRIBUTES",
    "A calendar": "intake.formats.ics:MAX_CALENDAR_MB intake.fetch:MAX_SECONDS",
    "An event": "intake.formats.ics_schedule:MAX_RULES,MAX_A_DAY,MAX_REPEATS",
    "A file of contacts": "intake.formats.vcf:MAX_CONTACTS_MB",
    "A PDF": "intake.formats.pdf:MAX_PDF_MB,MAX_PAGES",
    "A text file": "intake.formats.text:MAX_TEXT_MB",
    "A transcript": "intake.transcripts.files:MAX_LINE_MB,MAX_DEPTH",
    "A git mirror": "intake.mirror.reading:MAX_FILES,MAX_MB intake.mirror.git:MAX_SECONDS",
    "An agent's section": "intake.sections:MAX_SECTION_CHARACTERS",
    "A check": "upkeep.checks.language:MAX_LENGTH upkeep.checks.machine:MAX_MB,MAX_SECONDS",
    "Tending": "upkeep.tend.visit:MAX_LINES,MAX_CHANGES upkeep.tend.rewriting:MAX_EDITS,MAX_CHARACTERS",
    "A report": "learning.reports.limits:MAX_PAGES,MAX_MIB,MAX_CHARACTERS,MAX_CHARTS,MAX_COLUMNS",
    "A model call": "llm.seam:MAX_PROMPT_CHARACTERS llm.replies:MAX_REPLY_BYTES",
    "A host's settings file": "hosts.files:MAX_MB",
    "A web or API request": "web.guards:LARGEST_BODY",
}


@pytest.mark.parametrize("subject", ROWS)
def test_the_table_of_limits_gives_the_figures_in_force(subject):
    page = (Path(__file__).parents[2] / "docs" / "limits.md").read_text(encoding="utf-8")
    [row] = [line for line in page.splitlines() if line.startswith(f"| {subject} |")]
    for module, names in (place.split(":") for place in ROWS[subject].split()):
        for name in names.split(","):
            assert f"{pkgutil.resolve_name(f'garner.{module}:{name}'):,}" in re.findall(r"\d+(?:,\d+)*", row), name
