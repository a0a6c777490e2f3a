"""`garner adopt`, `promote`, `demote`, `why` and `undo`."""

from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from garner.cli.output import Session, command, progress_bar, say, say_list, say_undo
from garner.cli.upkeep import offer_vectors
from garner.rules.constitution import CONTRACT_TYPES, Way
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.review.adoption import Adopted
    from garner.review.demotion import Demoted
    from garner.review.explain import Explanation
    from garner.review.undo import Undone
    from garner.upkeep.promotion import Promoted

_NAMED_ONE_BY_ONE = 3


@command()
@click.argument("paths", nargs=-1, required=True)
@click.option("--standing", is_flag=True, help="Trust these folders: whatever is filed there is vetted, now or later.")
def adopt(session: Session, paths: tuple[str, ...], standing: bool) -> None:
    """Vet notes or folders as they stand, changing no file. `.` is the whole vault."""
    root = session.brain.root
    if "." in paths and root in Path.cwd().resolve().parents:
        say(f"`.` is the whole vault, {root}, and not only this folder.", err=True, fg="yellow")
        if session.may_prompt:
            click.confirm("Adopt all of it?", abort=True)
    adopt_and_index(session, paths, standing)


def adopt_and_index(session: Session, paths: tuple[str, ...], standing: bool = False) -> None:
    with progress_bar() as progress:
        adopted = session.brain.adopt(paths, standing=standing, progress=progress)
    session.show(adopted, _show_adopted)
    if session.may_prompt and adopted.adopted and not session.server:
        offer_vectors(session)


@command()
@click.argument("note")
@click.option("--type", type=click.Choice(CONTRACT_TYPES, case_sensitive=False), help="Default: permanent.")
@click.option("--summary", metavar="TEXT", help="One sentence that states what the note concludes.")
@click.option("--source", metavar="TEXT", help="Where it comes from: a person, a document, a URL.")
@click.option("--link", "links", metavar="NOTE", multiple=True, help="A related note to link to. May be repeated.")
@click.option("--to", "folder", metavar="FOLDER", help="Where to file it. Default for a capture: Notes.")
@click.option("--name", metavar="NAME", help="A new name for the note.")
def promote(session: Session, note: str, **given: Any) -> None:
    """Vet a note by giving it a type, a summary and a source, file it, and mend the links to it."""
    from garner.cli.interview import interview
    from garner.upkeep.promotion import Promotion

    answers = Promotion(**given)
    if session.may_prompt and not (answers.summary and answers.source):
        answers = interview(session.brain, note, answers)
    session.show(session.brain.promote(note, answers), _show_promoted)


@command()
@click.argument("paths", nargs=-1, required=True)
def demote(session: Session, paths: tuple[str, ...]) -> None:
    """Keep notes, or all that are now in a folder, from being cited, changing no file."""
    session.show(session.brain.demote(paths), _show_demoted)


@command()
@click.argument("note")
def why(session: Session, note: str) -> None:
    """Explain why a note can or can't be cited, and the way across."""
    session.show(session.brain.why(note), _show_explanation)


@command()
@click.argument("change", metavar="ID")
def undo(session: Session, change: str) -> None:
    """Take back a change, by the id that it printed."""
    session.show(session.brain.undo(change), _show_undone)


def _show_adopted(result: Adopted) -> None:
    for folder in result.standing:
        say(f"Whatever is filed in {'the vault' if folder == '.' else folder} is vetted from now on.")
    already = f" ({result.already:,} needed nothing)" if result.already else ""
    say(f"Adopted {count(len(result.adopted), 'note')}{already}. No file was changed.")
    if result.passed_over:
        say(f"Passed over {len(result.passed_over):,}:")
        alike = Counter(skipped.reason for skipped in result.passed_over)
        lines = [f"{count(n, 'note')}: {reason}" for reason, n in alike.most_common() if n > _NAMED_ONE_BY_ONE]
        lines += [
            f"{note.path}: {note.reason}" for note in result.passed_over if alike[note.reason] <= _NAMED_ONE_BY_ONE
        ]
        say_list(lines)
    say_undo(result.id)


def _show_promoted(result: Promoted) -> None:
    how = "meets the contract" if result.way is Way.CONTRACT else "keeps its own `type` and was adopted"
    say(f"{result.path} {how}, and can now be cited.")
    if result.repaired:
        say(f"Mended the links in {count(len(result.repaired), 'note')}:")
        say_list(result.repaired)
    say_undo(result.id)


def _show_demoted(result: Demoted) -> None:
    already = f" ({result.already:,} already had been)" if result.already else ""
    say(f"Demoted {count(len(result.demoted), 'note')}{already}. No file was changed.")
    say_undo(result.id)


def _show_explanation(state: Explanation) -> None:
    verdict = "can be cited" if state.vetted else "can't be cited"
    say(f"{state.path} {verdict}.", fg="green" if state.vetted else "yellow", bold=True)
    say(state.reason + " It is private: agents can't see it." * state.private)
    if state.left_out:
        say("These parts stay out:")
        say_list([f"line {part.lines[0]}, {part.reason}: {part.text}" for part in state.left_out])
    for problem in state.problems:
        say(problem, fg="yellow")
    if state.remedy:
        say(state.remedy)


def _show_undone(result: Undone) -> None:
    say(f"Took back the {result.action}.")
    say_list(result.files)
    say_undo(result.id)
