"""The questions that `promote` asks in a terminal."""

import click
from msgspec.structs import replace

from garner.brain import Brain
from garner.cli.output import harmless, say
from garner.errors import InputError
from garner.markdown.links import note_name
from garner.upkeep.promotion import Promotion, Suggestion, check_summary


def interview(brain: Brain, note: str, given: Promotion) -> Promotion:
    """Shows the note, and asks for whatever wasn't given."""
    suggestion = brain.suggest_promotion(note)
    say(suggestion.path, fg="cyan", bold=True)
    say(suggestion.text.removeprefix("\ufeff").replace("\r\n", "\n").rstrip() + "\n")
    return ask_for_answers(brain, suggestion, given)


def ask_for_answers(brain: Brain, suggestion: Suggestion, given: Promotion) -> Promotion:
    default, name = suggestion.answers, note_name(suggestion.path)
    if suggestion.own_type:
        say(f"It uses `type` for something else ({suggestion.own_type}), so it will be adopted instead.")
    else:
        types = click.Choice(brain.policy().contract_types, case_sensitive=False)
        given = replace(
            given,
            type=given.type or click.prompt("Type", type=types, default=default.type),
            summary=given.summary or _summary(name, default.summary),
            source=given.source or _ask("Source (who or what says so)", default.source),
        )
    links = given.links or [path for path in default.links if click.confirm(harmless(f"Link it to {path}?"))]
    folder = given.folder or _ask("File it in", default.folder or ".")
    new_name = given.name or _ask("Name", name)
    return replace(given, links=links, folder=folder, name=None if new_name == name else new_name, hash=default.hash)


def _summary(name: str, default: str | None) -> str:
    while True:
        summary = _ask("Summary (one sentence that states the conclusion)", default)
        try:
            check_summary(summary, name)
        except InputError as error:
            say(str(error), fg="yellow")
        else:
            return summary


def _ask(question: str, default: str | None) -> str:
    while not (answer := str(click.prompt(question, default=harmless(default or ""), show_default=bool(default)))):
        say("A vetted note needs this. Type it, or press Ctrl-C to leave the note as it is.", fg="yellow")
    return answer
