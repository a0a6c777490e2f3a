"""`garner connect`."""

import shutil
from typing import TYPE_CHECKING

import click
import msgspec

from garner.cli.output import DIFF_COLOURS, Session, command, progress_bar, say, say_list
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.hosts.connecting import Connection
    from garner.intake.transcripts.staging import Staged


@command()
@click.argument("host")
@click.option("--remove", is_flag=True, help="Take out what Garner added.")
@click.option("--dry-run", is_flag=True, help="Only show the change.")
@click.option("--backlog", is_flag=True, help="Also stage the host's earlier conversations.")
def connect(session: Session, host: str, remove: bool, dry_run: bool, backlog: bool) -> None:
    """Add this vault to HOST: claude-code, claude-desktop, codex, cursor, openclaw or hermes.

    Shows the change, and asks first at a terminal. The rest of the host's settings stay as they are.
    """
    if remove and backlog:
        raise click.UsageError("--backlog reads from a host that is being connected, so it can't go with --remove.")

    def confirm(planned: Connection) -> bool:
        if not session.as_json:
            _show_plan(planned)
        asks = session.may_prompt and planned.changes
        return not dry_run and (not asks or click.confirm("Make this change?", default=True))

    done = session.brain.connect(host, remove=remove, confirm=confirm)
    if not session.as_json:
        say(_outcome(done, remove, _where(session)), bold=True)
    staged = _follow_up(session, done, backlog) if done.applied and not remove else None
    if session.as_json:
        session.show({**msgspec.structs.asdict(done), "backlog": staged}, print)


def _show_plan(planned: Connection) -> None:
    file = None
    for change in planned.changes:
        if file != (file := change.file):
            say(f"--- {file}\n+++ {file}", bold=True)
        say(f"@@ {change.place or 'the whole file'} @@", fg="cyan")
        for line in change.lines:
            say(line, fg=DIFF_COLOURS[line[0]])
    for note in planned.notes:
        say(note)


def _where(session: Session) -> str:
    return f" --vault {session.server}" if session.server else ""


def _outcome(done: Connection, remove: bool, where: str) -> str:
    if not done.changes:
        return f"Nothing to change in {done.title}."
    if not done.applied:
        return "Nothing was changed."
    if remove:
        return f"Disconnected {done.title}. Restart it. What was staged from it stays."
    return f"Connected {done.title}. Restart it. To take it back: garner connect {done.host} --remove{where}"


def _follow_up(session: Session, done: Connection, backlog: bool) -> Staged | None:
    staged = None
    if backlog and not done.keeps_logs:
        say(f"{done.title} keeps no logs that Garner reads. `garner ingest` takes an export of chats.", err=True)
    elif done.keeps_logs and (backlog or _wants_backlog(session, done)):
        with progress_bar() as progress:
            staged = session.brain.stage(hosts=[done.host], backlog=True, progress=progress)
        if not session.as_json:
            _show_staged(staged, bool(session.server))
    if done.host == "claude-code":
        if done.changes and not (session.as_json or session.server):
            _offer_model(session)
        session.brain.status()  # for the first session's hook
    return staged


def _show_staged(staged: Staged, on_server: bool) -> None:
    then = " Next: garner dream" if staged.added and not on_server else ""
    say(f"Read {count(staged.read, 'log')} and staged {count(staged.added, 'conversation')}.{then}")
    if problems := [*staged.failed, *staged.skipped]:
        say(f"Left out {len(problems):,}:", err=True, fg="yellow")
        say_list([f"{problem.path}: {problem.cause}" for problem in problems], err=True)


def _wants_backlog(session: Session, done: Connection) -> bool:
    if not done.changes or session.as_json:
        return False
    if session.server:
        say(f"{done.title}'s conversations can be sent to your own space on the server, unvetted and without secrets.")
    else:
        say(f"`garner dream` will now stage {done.title}'s conversations in the vault, unvetted and without secrets.")
    if session.may_prompt:
        return click.confirm("Stage all its earlier conversations too?", default=False)
    say(f"For all its earlier ones too: garner connect {done.host} --backlog{_where(session)}")
    return False


def _offer_model(session: Session) -> None:
    from garner.llm.choice import CLAUDE_MODEL

    overview = session.brain.models()
    if not (program := shutil.which("claude")) or any(named.purpose == "dream" for named in overview.models):
        return
    say(
        f"\n`garner dream` makes better cards with a model, and can use your own Claude Code, with no key. It would "
        f"run `{program} -p` with {CLAUDE_MODEL}, and so send staged conversations, new imports and notes to "
        f"Anthropic. That counts against your Claude plan or credit, within Garner's budget of "
        f"${overview.today.budget:.2f} a day at list prices. Secrets, sensitive text and private text are kept back."
    )
    if not session.may_prompt:
        say("To use it: garner model dream claude")
    elif click.confirm("Use it for dreaming?", default=False):
        session.brain.use_model("dream", "claude")
        say("To stop: garner model dream --remove", dim=True)
