"""`garner init`."""

import re

import click

from garner.brain import Brain
from garner.cli.output import Session, command, say
from garner.cli.vetting import adopt_and_index
from garner.intake.setup import FolderSummary, Survey
from garner.rules.constitution import GARNER_FOLDER, POLICY_PATH

_ADVICE = {
    "adopt": "adopt",
    "private": "adopt; cited to you, invisible to agents",
    "review": "look first: it may be old, or other people's words",
    "capture": "leave: a capture folder, never cited",
    "ignored": "leave: ignored",
}
_SUGGESTED = ("adopt", "private")


@command()
def init(session: Session) -> None:
    """Set Garner up in a folder of notes, and choose which to adopt. No note is changed."""
    if session.server:
        raise click.UsageError("`init` sets a folder up, and the vault that is named is a server. Give --vault FOLDER.")
    survey = Brain.init_and_survey(session.vault, actor=session.actor)
    session.show(survey, lambda found: _show_survey(found, str(session.brain.root)))
    if session.may_prompt and (paths := _choose(survey.folders)):
        adopt_and_index(session, paths)
    elif not session.as_json:
        say("\nThis adopted nothing. Next: `garner adopt FOLDER`, or `garner adopt .` for all but the capture folders.")


def _show_survey(survey: Survey, root: str) -> None:
    say(f"Garner is set up in {root}. All that it adds is in {GARNER_FOLDER}/.\n")
    names = [folder.path.replace("*.md", "(top level)") for folder in survey.folders]
    width = max(map(len, ["Folder", *names]))
    say(f"  #  {'Folder':{width}}   Notes  Suggestion" if names else "There are no notes yet.", bold=True)
    for number, (name, folder) in enumerate(zip(names, survey.folders, strict=True), 1):
        say(f"{number:3}  {name:{width}}  {folder.notes:6,}  {_ADVICE[folder.suggestion]}")
    say(f"\nCapture folders, never cited: {', '.join(survey.capture_folders) or 'none yet'}")
    say(f"Private folders, invisible to agents: {', '.join(survey.private_folders) or 'none yet'}")
    if survey.ignore:
        say(f"Ignored: {', '.join(survey.ignore)}")
    say(f"These go by name, as listed in {POLICY_PATH}. Edit it to change them.")
    say(f'With Obsidian Sync, turn on "Sync all other types" so that {GARNER_FOLDER}/ travels whole.', dim=True)


def _choose(folders: list[FolderSummary]) -> tuple[str, ...]:
    suggested = [folder for folder in folders if folder.suggestion in _SUGGESTED]

    def parse(answer: str) -> list[FolderSummary]:
        if answer.strip().casefold() in ("n", "no", "none"):
            return []
        if answer.strip().casefold() in ("s", "y", "yes", "suggested"):
            return suggested
        numbers = re.split(r"[\s,]+", answer.strip(" ,"))
        if not all(number.isdecimal() and 1 <= int(number) <= len(folders) for number in numbers):
            raise click.BadParameter(f"Give numbers from 1 to {len(folders)}, `s` or `none`.")
        return [folders[int(number) - 1] for number in numbers]

    question = "\nAdopt which? Numbers, `s` for those suggested, or `none`"
    chosen: list[FolderSummary] = click.prompt(question, default="none", value_proc=parse) if folders else []
    return tuple(folder.path for folder in chosen)
