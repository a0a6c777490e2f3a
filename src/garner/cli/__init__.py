"""The command line: read input, call the facade, present the result."""

import errno
import io
import sys
from collections.abc import Mapping
from importlib import import_module

import click

from garner.errors import GarnerError

# Each command and its module, in the order of the help. A module is imported only when one of its commands runs.
_GROUPS = {
    "Start here": {
        "init": "setup",
        "search": "recall",
        "ask": "recall",
        "read": "recall",
        "capture": "capture",
        "status": "status",
        "serve": "serve",
        "connect": "connect",
    },
    "Vet": {
        "adopt": "vetting",
        "harvest": "harvest",
        "promote": "vetting",
        "demote": "vetting",
        "why": "vetting",
        "review": "cards",
        "approve": "cards",
        "reject": "cards",
        "undo": "vetting",
    },
    "Bring in": {
        "ingest": "imports",
        "sources": "imports",
        "trust": "imports",
        "mirror": "mirror",
        "dream": "dream",
    },
    "Facts and pages": {
        "remember": "facts",
        "pages": "pages",
        "page": "pages",
        "merge": "facts",
        "rollback": "pages",
    },
    "Keep it true": {
        "lint": "lint",
        "tend": "tend",
        "check": "checks",
        "confirm": "checks",
        "gaps": "gaps",
        "feedback": "gaps",
    },
    "Look back": {
        "log": "history",
        "digest": "digest",
        "health": "health",
        "eval": "health",
        "spend": "spend",
        "report": "reports",
        "notify": "digest",
    },
    "Take out": {
        "export": "export",
        "forget": "leaving",
    },
    "This machine": {
        "sync": "upkeep",
        "nightly": "nightly",
        "doctor": "upkeep",
        "model": "models",
        "skills": "skills",
        "mcp": "agents",
    },
    "Teams": {
        "login": "login",
        "logout": "login",
        "share": "share",
        "server": "server",
    },
}
COMMANDS = {name: module for group in _GROUPS.values() for name, module in group.items()}


class LazyGroup(click.Group):
    """Imports a command's module only when the command is wanted."""

    modules: Mapping[str, str]

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.modules)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in self.modules:
            return None
        module = import_module(f"garner.cli.{self.modules[cmd_name]}")
        command: click.Command = getattr(module, "import_" if cmd_name == "import" else cmd_name)
        return command


class _Commands(LazyGroup):
    modules = COMMANDS

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """Under headings, and each first sentence whole."""
        width = max(map(len, COMMANDS))
        for heading, names in _GROUPS.items():
            commands = {name: command for name in names if (command := self.get_command(ctx, name))}
            with formatter.section(heading):
                formatter.write_dl([(name.ljust(width), one.get_short_help_str(200)) for name, one in commands.items()])

    def invoke(self, ctx: click.Context) -> object:
        try:
            return super().invoke(ctx)
        except GarnerError as error:
            from garner.cli.output import harmless

            raise click.ClickException(harmless(str(error))) from error
        except OSError as error:
            if error.errno != errno.ENOSPC:
                raise
            raise click.ClickException("The output couldn't be written, as the disk is full. Make room.") from error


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
