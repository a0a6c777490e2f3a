"""The docs are true of the code. Run this file to rewrite the command reference."""

import re
from pathlib import Path

import click

from garner import Brain
from garner.cli import garner
from garner.rules.policy import Policy

ROOT = Path(__file__).parent.parent
REFERENCE = ROOT / "docs/commands.md"
INTRODUCTION = """\
# Commands

This page is generated from `garner COMMAND --help`.

Every command takes `--vault PATH` (else `GARNER_VAULT`, else the nearest folder up that holds `_garner/`) and `--json`,
except that those under `server` take no vault.
Each sees the vault as it is now, with no `sync` first. Paths start at the vault's root. Results go to standard output,
progress and errors to standard error. Finding nothing exits 0. Nothing prompts without a terminal.
"""


def command_reference():
    sections = [INTRODUCTION]
    root = click.Context(garner, info_name="garner", terminal_width=100)
    for name in garner.list_commands(root):
        command = garner.get_command(root, name)
        text = command.get_help(click.Context(command, info_name=name, parent=root))
        text = re.sub(r"(\n\nOptions:)?\n  --vault PATH.*--help [^\n]*", "", text, flags=re.DOTALL)
        sections.append(f"## {name}\n\n```text\n{text}\n```\n")
        group = click.Context(command, info_name=name, parent=root)
        for inner in command.list_commands(group) if name == "server" else ():
            one = command.get_command(group, inner)
            text = one.get_help(click.Context(one, info_name=inner, parent=group))
            text = re.sub(r"(\n\nOptions:)?(\n  --json [^\n]*)?\n  --help [^\n]*", "", text)
            sections.append(f"### {name} {inner}\n\n```text\n{text}\n```\n")
    return "\n".join(sections)


def test_the_command_reference_is_current():
    assert REFERENCE.read_text(encoding="utf-8") == command_reference()


def test_every_setting_and_method_is_documented():
    policy, python = ((ROOT / "docs" / name).read_text(encoding="utf-8") for name in ("policy.md", "python.md"))
    assert [name for name in Policy.__struct_fields__ if f"`{name}`" not in policy] == []
    methods = [name for name in dir(Brain) if not name.startswith("_") and name not in ("close", "locate", "spaces")]
    assert [name for name in methods if f"{name}(" not in python] == []


def test_links_between_pages_lead_somewhere():
    for page in [ROOT / "README.md", *(ROOT / "docs").glob("*.md")]:
        for target in re.findall(r"\]\(([\w/.-]+\.(?:md|png))(?:#[\w-]+)?\)", page.read_text(encoding="utf-8")):
            assert (page.parent / target).exists(), f"{page.name} links to {target}"


if __name__ == "__main__":
    REFERENCE.write_text(command_reference(), encoding="utf-8")
