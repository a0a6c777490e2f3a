import pkgutil
import re
from pathlib import Path

import pytest
from msgspec.structs import asdict

from garner.server.settings import Limits

DOCS = Path(__file__).parents[2] / "docs"

ROWS = {
    "A note": "rules.constitution:MAX_NOTE_MB",
    "Its frontmatter": "markdown.yaml_entries:MAX_CHARACTERS,MAX_DEPTH",
    "A title, of a note or an imported item": "index.receipts:LONGEST_TITLE",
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
    "A web or API request": "web.guards:LARGEST_BODY,LARGEST_FROM_A_STRANGER,MOST_FIELDS",
    "A name to look up or forget": "knowledge.names:LONGEST_ASKED",
    "A gap": "learning.gaps.records:LONGEST_FIELD",
    "An eval case": "learning.evals.cases:_MOST_PHRASES,_LONGEST",
    "The reason for a release decision": "learning.health.release:_LONGEST",
    "What a dream pass is handed back": "intake.dream.curating:_MOST_FINDINGS intake.dream.checking:_LONGEST",
    "A digest": "learning.digest.weekly:_MOST_DAYS learning.delivery:_LONGEST_URL",
    "A skill": "learning.skills.format:_DEEPEST learning.skills.proposals:_LONGEST_REASON",
    "What one agent has waiting": "knowledge.proposing:MOST_UNDECIDED learning.skills.proposals:MOST_UNDECIDED "
    "upkeep.tend.passes:MAX_OPEN_OFFERS",
    "A chart": "learning.reports.charts:_MOST_CHARACTERS,_MOST_ROWS",
    "Sharing with a team": "learning.sharing.finding:MAX_NOTE_CHARACTERS learning.sharing.records:MOST_WAITING",
    "A person's tokens": "server.identity.tokens:_MOST server.pages.account:_LONGEST_DAYS",
    "The name of a tenant, a person or a token": "server.identity.tenants:LONGEST_NAME",
}


@pytest.mark.parametrize("subject", ROWS)
def test_the_table_of_limits_gives_the_figures_in_force(subject):
    page = (DOCS / "limits.md").read_text(encoding="utf-8")
    [row] = [line for line in page.splitlines() if line.startswith(f"| {subject} |")]
    for module, names in (place.split(":") for place in ROWS[subject].split()):
        for name in names.split(","):
            assert f"{pkgutil.resolve_name(f'garner.{module}:{name}'):,}" in re.findall(r"\d+(?:,\d+)*", row), name


def test_a_servers_defaults_are_those_in_force():
    table = (DOCS / "server.md").read_text(encoding="utf-8").partition("### Limits")[2].partition("###")[0]
    stated = {name: int(figure.replace(",", "")) for name, figure in re.findall(r"\| `(\w+)` \| ([\d,]+) \|", table)}
    assert stated == asdict(Limits())
