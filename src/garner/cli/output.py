"""What all commands share: their two options, and how results and progress are shown."""

import functools
import os
import re
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, cast

import click
import msgspec

from garner.home import is_url
from garner.rules.constitution import Actor, Surface

if TYPE_CHECKING:
    from garner.brain import Brain
    from garner.facade.base import Base

_LISTED = 10
_PROGRESS_DELAY_SECONDS = 0.3
_REDRAW_SECONDS = 0.1
_CONTROL_RANGES = ((0x00, 0x08), (0x0B, 0x1F), (0x7F, 0x9F), (0x202A, 0x202E), (0x2066, 0x2069))
_WITHOUT_CONTROL = {code: "\ufffd" for first, last in _CONTROL_RANGES for code in range(first, last + 1)}

type _Decorator = Callable[[Callable[..., None]], Callable[..., None]]

DIFF_COLOURS = {"+": "green", "-": "red"}


class Session:
    """One run of a command."""

    def __init__(self, vault: str | None, as_json: bool) -> None:
        self.vault = vault
        self.as_json = as_json
        self.actor = Actor(surface=Surface.CLI)

    @property
    def server(self) -> str | None:
        """The vault, if it is a server's URL."""
        named = self.vault or os.environ.get("GARNER_VAULT", "")
        return named if is_url(named) else None

    @functools.cached_property
    def brain(self) -> Brain:
        from garner.brain import Brain

        return self.open(Brain)

    def open[Part: Base](self, part: type[Part]) -> Part:
        """One part of the facade, for a command too brief to load the whole brain."""
        if url := self.server:
            from garner.cli.remote.address import Address
            from garner.cli.remote.brain import RemoteBrain

            opened = cast("Part", RemoteBrain(Address.of(url), self.actor))
        else:
            opened = part.open(self.vault, actor=self.actor)
        click.get_current_context().call_on_close(opened.close)
        return opened

    @property
    def may_prompt(self) -> bool:
        return not self.as_json and sys.stdin is not None and sys.stdin.isatty() and sys.stdout.isatty()

    def show[Result](self, result: Result, for_people: Callable[[Result], None]) -> None:
        if self.as_json:
            click.echo(as_json(result))
        else:
            for_people(result)


def as_json(result: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(result))


def command(*, takes_text: bool = False) -> Callable[[Callable[..., None]], click.Command]:
    """A command that is passed its Session first. Text may begin with a dash, as `-p` or `- [ ] call` do."""

    def decorate(run: Callable[..., None]) -> click.Command:
        @functools.wraps(run)
        def with_session(vault: str | None, as_json: bool, **arguments: Any) -> None:
            with progress_bar():
                run(Session(vault, as_json), **arguments)

        made = click.command(context_settings={"ignore_unknown_options": takes_text})(with_session)
        where = "The vault, or a server's URL. Default: GARNER_VAULT, else the nearest folder up that holds _garner/."
        made.params.append(click.Option(["--vault"], metavar="PATH", help=where))
        made.params.append(click.Option(["--json", "as_json"], is_flag=True, help="Print the result as JSON."))
        return made

    return decorate


def together(*parameters: _Decorator) -> _Decorator:
    """Arguments and options that several commands take, as one decorator."""
    return lambda run: functools.reduce(lambda decorated, add: add(decorated), reversed(parameters), run)


def joined(words: Sequence[str]) -> str:
    """Unquoted words as one text. A misspelt option among them is a mistake, not a word."""
    for word in words if len(words) > 1 else ():
        if word.startswith("--") and re.fullmatch(r"--[a-z][a-z-]*(=.*)?", word):
            raise click.UsageError(f"There is no option {word}. If it is part of the text, put all the text in quotes.")
    return " ".join(words)


def harmless(text: str) -> str:
    """Notes can hold escape codes, and a terminal would obey them."""
    return text.translate(_WITHOUT_CONTROL)


def say(text: str = "", *, err: bool = False, **style: Any) -> None:
    click.secho(harmless(text), err=err, **style)


def say_list(lines: Sequence[str], *, err: bool = False) -> None:
    for line in lines[:_LISTED]:
        say(f"  {line}", err=err)
    if len(lines) > _LISTED:
        say(f"  and {len(lines) - _LISTED:,} more (--json lists all)", err=err)


def say_undo(change: str | None) -> None:
    if change:
        say(f"To take it back: garner undo {change[:8]}", dim=True)


@contextmanager
def progress_bar() -> Iterator[Callable[[str, int, int], None] | None]:
    """A bar on stderr for each stage that takes long enough to need one. It is gone when its stage ends."""
    if not (sys.stderr and sys.stderr.isatty()):
        yield None
        return
    from garner.progress import reporting_to

    due = time.monotonic() + _PROGRESS_DELAY_SECONDS
    with ExitStack() as stack:

        @functools.cache
        def bar() -> Callable[..., None]:
            from rich.console import Console
            from rich.progress import Progress

            # Refreshing by itself would take a thread, and a process with threads can't fork.
            made = Progress(console=Console(stderr=True), transient=True, auto_refresh=False, redirect_stdout=False)
            return functools.partial(made.update, stack.enter_context(made).add_task(""), refresh=True)

        def report(doing: str, done: int, total: int) -> None:
            nonlocal due
            if done >= total:
                stack.close()
                bar.cache_clear()
                due = time.monotonic() + _PROGRESS_DELAY_SECONDS
            elif time.monotonic() > due:
                bar()(description=doing, completed=done, total=total)
                due = time.monotonic() + _REDRAW_SECONDS

        with reporting_to(report):
            yield report
