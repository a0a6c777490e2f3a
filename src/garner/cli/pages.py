"""`garner pages`, `page` and `rollback`."""

from typing import TYPE_CHECKING

import click

from garner.cli.output import Session, command, say, say_undo
from garner.recall.citation import place, receipt, words
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.knowledge.history import History, RolledBack
    from garner.knowledge.page import CitedClaim, Page, PageEntry
    from garner.rules.receipt import Hit

_NAME_WIDTH = 48
_CITED = 3


@command()
@click.option("--stubs", is_flag=True, help="Also list subjects with fewer than three mentions.")
def pages(session: Session, stubs: bool) -> None:
    """List the compiled pages."""
    session.show({"pages": session.brain.pages(stubs=stubs)}, lambda index: _show_index(index["pages"]))


@command()
@click.argument("name", nargs=-1, required=True)
@click.option("--history", is_flag=True, help="List its revisions, with what each changed.")
@click.option("--as-of", metavar="DATE", help="Show what held on that day.")
def page(session: Session, name: tuple[str, ...], history: bool, as_of: str | None) -> None:
    """Show what is known of a subject, with the evidence."""
    if history:
        session.show(session.brain.page_history(" ".join(name)), _show_history)
    else:
        session.show(session.brain.page(" ".join(name), as_of=as_of), _show_page)


@command()
@click.argument("name")
@click.argument("revision")
def rollback(session: Session, name: str, revision: str) -> None:
    """Serve an earlier revision of a page, until your next decision on it."""
    session.show(session.brain.rollback(name, revision), _show_rolled_back)


def _show_index(entries: list[PageEntry]) -> None:
    if not entries:
        say("There are no pages yet. A subject gets one from three mentions, or from `garner remember`.")
        return
    width = min(_NAME_WIDTH, max(len(entry.name) for entry in entries))
    for entry in entries:
        what = entry.kind if entry.type == "entity" and entry.kind else entry.type
        claims = count(entry.claims, "claim") if entry.claims else ""
        say(f"{entry.name:{width}}  {what:14}  {entry.salience:7}  {claims}".rstrip())


class _Sources:
    """Numbers each source the first time that it is cited."""

    def __init__(self) -> None:
        self.cited: dict[str, tuple[int, Hit]] = {}

    def mark(self, *hits: Hit) -> str:
        failing = " (FAILING a check)" * any(hit.failing for hit in hits)
        numbers = (self.cited.setdefault(place(hit), (len(self.cited) + 1, hit))[0] for hit in hits[:_CITED])
        return "".join(f"[{number}]" for number in dict.fromkeys(numbers)) + failing


def _show_page(shown: Page) -> None:
    sources = _Sources()
    say(shown.name, fg="cyan", bold=True)
    labels = [shown.type, shown.kind, shown.salience, f"revision {shown.revision}", "pinned" * shown.pinned]
    say(" · ".join(dict.fromkeys(filter(None, labels))), dim=True)
    if shown.aliases:
        say(f"Also: {', '.join(shown.aliases)}", dim=True)
    if shown.summary:
        say(f"\n{shown.summary}\n(Written by {shown.summary_by} from the claims below.)", italic=True)
    if shown.notice:
        say(shown.notice, err=True, dim=True)
    if shown.lead:
        say(f"\n{words(shown.lead)} {sources.mark(shown.lead)}")
    _section("Now", [f"{_claim(claim)} {sources.mark(*claim.evidence)}" for claim in shown.claims])
    _section("On other pages", [f"{c.subject} · {_claim(c)} {sources.mark(*c.evidence)}" for c in shown.incoming])
    _section("Timeline", [f"{entry.date}  {entry.text} {sources.mark(entry.evidence)}" for entry in shown.timeline])
    _section("Mentions", [f"{hit.date}  {words(hit)} {sources.mark(hit)}" for hit in shown.mentions])
    _section("Related", [", ".join(shown.links)] if shown.links else [])
    _section("Sources", [f"[{n}] {where} · {receipt(hit)}" for where, (n, hit) in sources.cited.items()], dim=True)
    if shown.cards:
        say(f"\n{count(len(shown.cards), 'card')} about this page to decide: garner review", fg="yellow")


def _claim(claim: CitedClaim) -> str:
    dates = [f"{word} {day}" for word, day in (("since", claim.since), ("until", claim.until)) if day]
    remarks = ", ".join(filter(None, [claim.detail, *dates, "contested" * claim.contested, "private" * claim.private]))
    return f"{claim.predicate}: {claim.value}" + f" ({remarks})" * bool(remarks)


def _section(title: str, lines: list[str], dim: bool = False) -> None:
    if lines:
        say(f"\n{title}", bold=True)
    for line in lines:
        say(f"  {line}", dim=dim)


def _show_history(history: History) -> None:
    say(history.name, fg="cyan", bold=True)
    if not history.history:
        say("It has never had a claim, so it has no revisions.")
    for step in history.history:
        served = "  (served now, pinned)" if history.pinned else "  (served now)"
        say(f"\n{step.number}. {step.revision}  {step.day}{served * step.served}", bold=True)
        for sign, lines, colour in (("-", step.removed, "red"), ("+", step.added, "green")):
            for line in lines:
                say(f"  {sign} {line}", fg=colour)


def _show_rolled_back(result: RolledBack) -> None:
    say(f"{result.name} serves revision {result.revision} until your next decision on it.")
    say("A claim whose evidence has gone since stays out.")
    say_undo(result.id)
