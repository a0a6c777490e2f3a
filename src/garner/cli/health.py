"""`garner eval` and `garner health`."""

from typing import TYPE_CHECKING, Any

import click

from garner.cli.output import Session, command, joined, say, say_list, say_undo
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.learning.evals.cases import Case, Changed
    from garner.learning.evals.running import Evaluated, Judged
    from garner.learning.evals.series import Bar, Series
    from garner.learning.health.areas import Checkup
    from garner.learning.health.figures import Figure
    from garner.learning.health.packet import Packet

# Each action's options, and whether it takes words.
_TAKES = {
    "run": ({"keyword", "strict"}, ""),
    "list": (set(), ""),
    "add": ({"holds", "lacks", "cites", "unanswered"}, " QUESTION"),
    "remove": (set(), " ID"),
    "bar": ({"percent", "cases"}, ""),
    "history": (set(), ""),
}
_HELD = {True: "holds", False: "FAILED", None: "NOT RUN"}


@command()
@click.argument("action", type=click.Choice(list(_TAKES)), default="run", metavar="[ACTION]")
@click.argument("words", nargs=-1)
@click.option("--holds", multiple=True, metavar="TEXT", help="A phrase that a right answer has. May be repeated.")
@click.option("--lacks", multiple=True, metavar="TEXT", help="A phrase that it must not have. May be repeated.")
@click.option("--cites", metavar="NOTE", help="A note that it cites.")
@click.option("--unanswered", is_flag=True, help="The right thing is to give no answer.")
@click.option("--percent", type=int, help="The share of cases that must be right. At first 80.")
@click.option("--cases", type=int, help="The fewest cases that can meet the bar. At first 5.")
@click.option("--keyword", is_flag=True, help="Go by words alone.")
@click.option("--strict", is_flag=True, help="Exit 1 unless the bar is met.")
def eval(session: Session, action: str, words: tuple[str, ...], **options: Any) -> None:
    """Run the golden questions and the six fail-closed negatives. Exits 1 if a negative doesn't hold.

    \b
    add QUESTION     With what a right answer holds, lacks or cites
    list, remove ID  The cases, closed gaps among them
    bar              Register a bar, which starts a new series
    history          Each bar, with its runs
    """
    takes, argument = _TAKES[action]
    given = {name: value for name, value in options.items() if value is not False and value not in (None, ())}
    if set(given) - takes or bool(words) != bool(argument):
        usage = "".join(f" [--{name}]" for name in sorted(takes))
        raise click.UsageError(f"Write it as: garner eval {action}{argument}{usage}")
    brain = session.brain
    if action == "add":
        session.show(brain.add_eval_case(joined(words), **given), lambda done: _show_change("Added", done))
    elif action == "remove":
        session.show(brain.remove_eval_case(joined(words)), lambda done: _show_change("Removed", done))
    elif action == "list":
        session.show({"cases": brain.eval_cases()}, lambda found: _show_cases(found["cases"]))
    elif action == "bar" and given:
        session.show(brain.set_eval_bar(**given), lambda series: _show_history([series]))
    elif action in ("bar", "history"):
        history = brain.eval_history()[-1 if action == "bar" else 0 :]
        session.show({"series": history}, lambda _: _show_history(history))
    else:
        session.show(done := brain.evaluate(keyword=options["keyword"]), _show_run)
        if done.alarms or (options["strict"] and not done.met):
            raise click.exceptions.Exit(1)


def _show_change(did: str, done: Changed) -> None:
    say(f"{did} {done.case.id[:8]}: {done.case.question}")
    say_undo(done.change)


def _show_cases(cases: list[Case]) -> None:
    if not cases:
        say("No cases yet. Add one: garner eval add QUESTION --holds TEXT")
    for case in cases:
        wants = [*(f"holds {text!r}" for text in case.holds), *(f"lacks {text!r}" for text in case.lacks)]
        wants += [f"cites {case.cites}"] * bool(case.cites) + ["stays unanswered"] * case.unanswered
        say(f"{case.id[:8]}  {case.question}  ({', '.join(wants) or 'a closed gap, which stays answered'})")


def _bar(bar: Bar) -> str:
    return f"Bar {bar.number} ({bar.percent}% of {bar.cases} or more cases)"


def _show_history(history: list[Series]) -> None:
    if not history:
        say("No bar yet. Register one with `garner eval bar --percent N`, or the first run takes the default.")
    for series in history:
        say(f"{_bar(series.bar)}, registered {series.at[:10]}", bold=True)
        for result in series.results:
            run, verdict = result.run, "; ".join(result.shortfalls) or "met"
            right = f"{sum(run.compiled.values())} compiled-first, {sum(run.passages.values())} by passages"
            say(f"  {result.at[:10]}  {right}, of {len(run.compiled)}: {verdict}")


def _show_run(done: Evaluated) -> None:
    say("Compiled  Passages  Question" if done.cases else "No cases yet: garner eval add QUESTION --holds TEXT")
    for one in done.cases:
        marks = "".join(f"{'right' if way.right else 'WRONG':<10}" for way in (one.compiled, one.passages))
        fault = f"  ({one.compiled.fault})" * (not one.compiled.right)
        say(f"{marks}{one.case.question}{fault}", fg="yellow" if fault else None)
    for notice in {one.notice for one in done.cases if one.notice}:
        say(notice, err=True, dim=True)
    say("\nFail-closed negatives", bold=True)
    for negative in done.negatives:
        say(f"  {_HELD[negative.held]:<8}{negative.name}  {negative.problem or ''}".rstrip())
    if done.judge:
        _show_judge(done.judge, {one.case.id: one.case.question for one in done.cases})
    why = f", as {'; '.join(done.shortfalls)}" * (not done.met)
    say(f"\n{_bar(done.bar)}: {done.verdict}{why}.", bold=True)
    if not done.recorded:
        say("The last run said the same, so nothing was written.", dim=True)


def _show_judge(judged: Judged, questions: dict[str, str]) -> None:
    said = list(judged.opinions.values())
    say(f"\nThe opinion of {judged.model}, which decides nothing", bold=True)
    say(f"  {said.count(True)} of {count(len(said), 'answer')} address their question; {said.count(None)} not judged")
    say_list([f"Doubted: {questions[case]}" for case, opinion in judged.opinions.items() if opinion is False])
    if judged.problem:
        say(judged.problem, err=True, fg="yellow")


@command()
@click.option("--since", metavar="DATE", help="The first day that rates count. Default: the last 30 days.")
@click.option("--until", metavar="DATE", help="The last such day.")
@click.option("--packet", is_flag=True, help="Recommend to promote, hold or roll back, with no content.")
@click.option("--decide", type=click.Choice(["promote", "hold", "roll-back"]), help="Record your decision.")
@click.option("--why", default="", metavar="TEXT", help="Your reason for it.")
def health(session: Session, since: str | None, until: str | None, packet: bool, decide: str | None, why: str) -> None:
    """Show grounding, completion, memory quality, governance and learning, and what to do about each."""
    if why and not decide:
        raise click.UsageError("--why goes with --decide.")
    if decide:
        seen = session.brain.health_packet(since, until)
        change = session.brain.decide_release(decide, why=why, packet=seen)
        told = f"Recorded: {decide}. The packet said {seen.recommendation}. To take it back: garner undo {change[:8]}"
        session.show({"decision": decide, "recommended": seen.recommendation, "change": change}, lambda _: say(told))
    elif packet:
        session.show(session.brain.health_packet(since, until), _show_packet)
    else:
        session.show(session.brain.health(since, until), _show_checkup)


def _show_areas(areas: dict[str, list[Figure]]) -> None:
    for name, figures in areas.items():
        say(f"\n{name.capitalize()}", bold=True)
        for figure in figures:
            _show_line(figure.told, figure.button)


def _show_line(told: str, button: str | None) -> None:
    say(f"! {told}  -> {button}" if button else f"  {told}", fg="yellow" if button else None)


def _show_checkup(found: Checkup) -> None:
    say(f"Health, {found.since} to {found.until}")
    for alarm in found.alarms:
        say(f"ALARM  {alarm}", fg="red")
    _show_areas(found.areas)
    if found.producers:
        say("\nProducers", bold=True)
    for producer in found.producers:
        _show_line(producer.told, producer.button)
    lists = {
        "Full caps (`garner review` frees places)": [cap.told for cap in found.caps],
        "Facts that end soon": [f"{e.until}  {e.subject}: {e.predicate} {e.value}" for e in found.expiring],
        "Decisions": [one.told for one in found.releases],
    }
    for title, lines in lists.items():
        if lines:
            say(f"\n{title}", bold=True)
            say_list(lines)


def _show_packet(packet: Packet) -> None:
    say(f"Recommendation for {packet.since} to {packet.until}: {packet.recommendation}", bold=True)
    for reason in packet.reasons:
        say(f"- {reason}")
    _show_areas(packet.areas)
    if packet.bar and packet.bar > 1:
        say(f"\nThe evals' bar has been changed {count(packet.bar - 1, 'time')}.")
    last = f" Last: {packet.last_decision}, on {packet.decided_at[:10]}." if packet.decided_at else ""
    say(f"\nA person decides: garner health --decide promote|hold|roll-back.{last}")
