"""Naming language models, and seeing what they cost."""

import shlex
from typing import Any

import click
from msgspec.structs import asdict

from garner.cli.output import Session, command, say, together
from garner.llm.choice import Choice
from garner.llm.overview import Named, Overview, Spend
from garner.llm.prices import Pricing
from garner.llm.settings import Provider, Purpose
from garner.rules.wording import count

_SENT = {
    Purpose.DREAM: "staged conversations, new imports and notes",
    Purpose.SUMMARY: "the claims of each page that is opened",
    Purpose.ANSWER: "each question, yours or an agent's, with what answers it",
    Purpose.GAPS: "each day's staged conversations, to find what went unanswered",
    Purpose.TEND: "the vetted text of each note that you tend with --rewrite",
    Purpose.JUDGE: "the question and answer of each eval case",
}
_PRICED = {
    Pricing.LOCAL: "local, so free",
    Pricing.LISTED: "charged at its list price",
    Pricing.STATED: "charged at the price that you gave",
    Pricing.UNKNOWN: "no known price, so charged at the dearest known rate; --price gives the real one",
}
naming_options = together(
    click.argument("purposes", required=False),
    click.argument("provider", required=False),
    click.argument("words", nargs=-1, metavar="[NAME | -- PROGRAM ARGUMENTS...]"),
    click.option("--url", help="The endpoint, such as http://localhost:11434/v1."),
    click.option("--key-env", metavar="VARIABLE", help="The name of the environment variable that holds the key."),
    click.option("--local/--hosted", default=None, help="Free or charged. Default: commands and localhost are free."),
    click.option("--price", nargs=2, type=float, metavar="IN OUT", help="Dollars for a million tokens, if not listed."),
    click.option("--timeout", type=float, metavar="SECONDS", help="How long to wait for a reply. Default: 120."),
    click.option("--allow-sensitive", is_flag=True, default=None, help="Send it health, money and the like too."),
    click.option("--allow-private", is_flag=True, default=None, help="Send it private notes and facts too."),
    click.option("--remove", is_flag=True, help="Stop using a model for these purposes."),
)


def chosen(
    purposes: str | None, provider: str | None, words: tuple[str, ...], remove: bool, **options: Any
) -> tuple[str, Choice | None] | None:
    """The purposes, with their model or None to remove it. None if the command only lists."""
    given = {name: value for name, value in options.items() if value is not None}
    if purposes and provider and not remove:
        if provider == Provider.COMMAND:
            given["command"], words = words, ()
        if len(words) > 1:
            raise click.UsageError(f"Give {provider} the name of one model.")
        return purposes, Choice(provider, "".join(words), **given)
    if purposes and remove and not (provider or given):
        return purposes, None
    if purposes or remove or given:
        path = click.get_current_context().command_path
        raise click.UsageError(f"Use `{path} PURPOSES PROVIDER NAME`, or `{path} PURPOSES --remove`.")
    return None


@command()
@naming_options
@click.option("--daily", type=float, metavar="DOLLARS", help="Set the daily budget.")
@click.option("--monthly", type=float, metavar="DOLLARS", help="Set the monthly budget.")
def model(session: Session, daily: float | None, monthly: float | None, **naming: Any) -> None:
    """List, name or remove this machine's language models, and see their spend.

    PURPOSES is dream, summary, answer, tend or judge, several with commas, or all. PROVIDER is anthropic, openai (any
    compatible endpoint), command, or claude (your own `claude -p`). Naming a model consents to sending it text for
    those purposes.
    """
    match chosen(**naming):
        case purposes, Choice() as choice:
            session.brain.use_model(purposes, **asdict(choice))
        case purposes, None:
            session.brain.remove_model(purposes)
    if daily is not None or monthly is not None:
        session.brain.set_budgets(daily=daily, monthly=monthly)
    session.show(session.brain.models(), _show)


def _show(overview: Overview) -> None:
    for named in overview.models:
        show_model(named)
    if not overview.models:
        say("No model is named on this machine, so no text is sent to one. `garner model --help` says how.")
    say(f"\nToday: {_spent(overview.today)}")
    say(f"This month: {_spent(overview.month)}")
    if overview.observed.calls:
        say(f"Your agents this month, at list prices and outside the budgets: {_spent(overview.observed)}")


def show_model(named: Named) -> None:
    chosen = named.model
    say(f"{named.purpose}: {chosen.name} ({_PRICED[named.pricing]})", bold=True)
    say(f"  {chosen.url or shlex.join(chosen.command)}" + f", with the key in {chosen.key_env}" * bool(chosen.key_env))
    kept = [
        "secrets",
        *["sensitive text"] * (not chosen.allow_sensitive),
        *["private text"] * (not chosen.allow_private),
    ]
    say(f"  It is sent {_SENT[named.purpose]}. Kept back: {', '.join(kept)}.")


def _spent(spend: Spend) -> str:
    budget = "" if spend.budget is None else f" of ${spend.budget:.2f}"
    unpriced = f"; {spend.unpriced:,} at the dearest known rate, for want of a price" * bool(spend.unpriced)
    estimated = f"; {spend.estimated:,} charged in full, as no usage was reported" * bool(spend.estimated)
    return f"${spend.cost}{budget}, {count(spend.calls, 'call')}{unpriced}{estimated}"
