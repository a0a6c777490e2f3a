"""The command line: read input, call the facade, present the result."""

import io
import sys
from importlib import import_module

import click

from garner.errors import GarnerError

# Each command and its module, in the order of the help. A module is imported only when one of its commands runs.
COMMANDS = {
    "init": "setup",
    "search": "recall",
    "ask": "recall",
    "read": "recall",
    "capture": "capture",
    "ingest": "imports",
    "sources": "imports",
    "trust": "imports",
    "mirror": "mirror",
    "remember": "facts",
    "merge": "facts",
    "share": "share",
    "pages": "pages",
    "page": "pages",
    "rollback": "pages",
    "review": "cards",
    "approve": "cards",
    "reject": "cards",
    "adopt": "vetting",
    "promote": "vetting",
    "demote": "vetting",
    "why": "vetting",
    "undo": "vetting",
    "log": "history",
    "forget": "leaving",
    "export": "export",
    "sync": "upkeep",
    "nightly": "nightly",
    "doctor": "upkeep",
    "status": "status",
    "lint": "lint",
    "check": "checks",
    "confirm": "checks",
    "tend": "tend",
    "harvest": "harvest",
    "gaps": "gaps",
    "feedback": "gaps",
    "digest": "digest",
    "notify": "digest",
    "eval": "health",
    "health": "health",
    "skills": "skills",
    "spend": "spend",
    "report": "reports",
    "dream": "dream",
    "connect": "connect",
    "login": "login",
    "logout": "login",
    "model": "models",
    "serve": "serve",
    "mcp": "agents",
    "server": "server",
}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"garner.cli.{COMMANDS[cmd_name]}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except GarnerError as error:
            from garner.cli.output import harmless

            raise click.ClickException(harmless(str(error))) from error


@click.group(cls=_Commands, context_settings={"help_option_names": ["--help"], "max_content_width": 100})
@click.version_option(package_name="garner-brain")
def garner() -> None:
    """Capture everything; cite only what was vetted."""


def main() -> None:
    # Notes are UTF-8 whatever the console's code page, and a pipe must carry them unchanged.
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    garner(prog_name="garner", windows_expand_args=False)
