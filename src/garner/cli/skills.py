"""`garner skills`."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import click

from garner.brain import Brain
from garner.cli.output import Session, command, say, say_undo

if TYPE_CHECKING:
    from garner.hosts.skills import Installed
    from garner.learning.skills import Notice
    from garner.learning.skills.acts import SkillChange
    from garner.learning.skills.views import Overview, Past


def _show_overview(overview: Overview) -> None:
    if not overview.skills:
        say("No skills yet. Write _garner/skills/NAME/SKILL.md, then run `garner review`.")
    for skill in overview.skills:
        say(f"{skill.name}  {f'revision {skill.revision}' if skill.state == 'approved' else skill.state}", bold=True)
        if skill.description:
            say(f"  {' '.join(skill.description.split())}")
        if skill.cards:
            say(f"  Waiting in `garner review`: {', '.join(skill.cards)}", fg="yellow")
    if overview.notices:
        say("\nChanged (`garner skills ack` once you have seen these):")
        _show_notices(overview.notices)
    for finding in overview.findings:
        say(f"{finding.path}:{finding.line}  {finding.rule}  {finding.message}", fg="yellow")
    if overview.hosts:
        say(f"Kept current in: {', '.join(overview.hosts)}", dim=True)
    for problem in overview.problems:
        say(problem, err=True, fg="yellow")


def _show_notices(notices: list[Notice]) -> None:
    for notice in notices:
        say(f"  {notice.id[:8]}  {notice.at[:10]}  {notice.text}", dim=notice.acknowledged)
    if not notices:
        say("No skill has changed.")


def _show_history(revisions: list[Past]) -> None:
    for past in revisions:
        now = "  (current)" * past.current
        say(f"{past.revision:>3}  {past.hash}  {past.at[:10]}  {past.act}, from {past.proposer}{now}")


def _show_diff(diff: str) -> None:
    for line in (diff or "No difference.").split("\n"):
        say(line, fg={"-": "red", "+": "green"}.get(line[:1]))


def _show_change(change: SkillChange) -> None:
    say(change.told)
    say_undo(change.id)


def _show_installed(done: Installed) -> None:
    for line in [*(f"Wrote {file}" for file in done.written), *(f"Removed {file}" for file in done.removed)]:
        say(line)
    say(f"Kept current in: {', '.join(done.folders) or 'no host'}")
    if done.problems:
        raise click.ClickException("\n".join(done.problems))


# Each action's arguments, its call, how its result is shown, and its key in JSON if it is no object.
_ACTIONS: dict[str, tuple[str, Callable[..., Any], Callable[[Any], None], str | None]] = {
    "list": ("", Brain.skill_overview, _show_overview, None),
    "show": ("NAME", Brain.skill, lambda skill: say(skill.text.rstrip()), None),
    "history": ("NAME", Brain.skill_history, _show_history, "revisions"),
    "diff": ("NAME [OLD] [NEW]", Brain.skill_diff, _show_diff, "diff"),
    "restore": ("NAME [REVISION]", Brain.restore_skill, _show_change, None),
    "delete": ("NAME", Brain.delete_skill, _show_change, None),
    "keep": ("NAME", Brain.keep_skill, _show_change, None),
    "notices": ("", Brain.skill_notices, _show_notices, "notices"),
    "ack": ("[NOTICE|NAME]", Brain.acknowledge_skills, _show_change, None),
    "install": ("HOST", Brain.install_skills, _show_installed, None),
    "uninstall": ("HOST", Brain.uninstall_skills, _show_installed, None),
}


@command()
@click.argument("action", type=click.Choice(list(_ACTIONS)), default="list", metavar="[ACTION]")
@click.argument("arguments", nargs=-1)
def skills(session: Session, action: str, arguments: tuple[str, ...]) -> None:
    """List the playbooks that agents are served, with what waits, changed or is stale.

    \b
    show NAME, history NAME    The approved text, and its revisions
    diff NAME [OLD] [NEW]      Between revisions; by default, to the file
    restore NAME [REVISION]    Serve an earlier text, or bring a skill back
    delete NAME                Stop serving it; its revisions stay
    keep NAME                  Say that an old or unused skill still holds
    notices, ack [NOTICE|NAME] List the changes, and mark them as seen
    install HOST               Keep them in claude-code, codex, hermes or openclaw
    uninstall HOST             Take them out again
    """
    usage, call, show, key = _ACTIONS[action]
    if not len(usage.split()) - usage.count("[") <= len(arguments) <= len(usage.split()):
        raise click.UsageError(f"Write it as: garner skills {action} {usage}".rstrip())
    result = getattr(session.brain, call.__name__)(*arguments)  # by name, as the brain may be a server's
    session.show({key: result} if key else result, lambda _: show(result))
