"""What the command line tells a new user to do next can be typed as it stands."""

import shlex
import sys

import pytest
from support import at_a_terminal

from garner import extras


def test_the_way_to_unvetted_matches_can_be_pasted(vault, garner):
    vault.write("Inbox/Kiln.md", "Ada's kiln is hot.\n")
    advice = garner("search", "Ada's kiln", "--keyword").stdout.partition("To see it: garner ")[2]
    assert "Inbox/Kiln.md" in garner(*shlex.split(advice)).stdout


def test_the_help_groups_commands_and_cuts_no_summary_short(garner):
    shown = garner("--help").stdout
    assert "Start here:\n  init " in shown and "..." not in shown.partition("\n")[2]


@pytest.mark.parametrize("pipx", [False, True])
def test_a_missing_extra_is_installed_where_garner_runs(pipx, tmp_path, monkeypatch):
    monkeypatch.setattr(sys, "prefix", str(tmp_path))
    if pipx:
        (tmp_path / "pipx_metadata.json").write_text("{}")
    *install, package = shlex.split(extras.missing("A PDF", "pdf").split("`")[3])
    assert install == (["pipx", "inject", "garner-brain"] if pipx else [sys.executable, "-m", "pip", "install"])
    assert package.startswith("weasyprint")


def test_promote_says_why_it_asks_again(vault):
    vault.write("Inbox/Gutters.md", "gutters?\n")
    given = ["--type", "permanent", "--summary", "Gutters are cleared each November."]
    at_a_terminal(
        vault,
        ["promote", "Inbox/Gutters.md", *given],
        [("Source", "\n"), ("needs this", "the roofer\n"), ("File it in", "\n"), ("Name", "\n")],
    )


def test_a_first_digest_points_to_the_week(vault, garner):
    advice = garner("digest").stdout.partition("up to now: garner ")[2]
    assert garner(*advice.split()).stdout.startswith("The week")
