"""`garner search`, `ask` and `read`."""

from typing import TYPE_CHECKING, Any

import click

from garner.cli.output import Session, command, joined, say, together
from garner.facade.recall import Recall
from garner.recall.citation import place, receipt
from garner.recall.results import Answer, Filters, Hit, SearchResult
from garner.rules.constitution import EVIDENCE_FOLDER
from garner.rules.wording import count

if TYPE_CHECKING:
    from garner.recall.read import Reading

_filters = together(
    click.option("--folder", metavar="PATH", help="Only notes in this folder."),
    click.option("--tag", metavar="TAG", help="Only notes with this tag, or one nested in it."),
    click.option("--type", metavar="TYPE", help="Only notes of this type."),
    click.option("--since", metavar="DATE", help="Only notes dated on or after this day (YYYY-MM-DD)."),
    click.option("--until", metavar="DATE", help="Only notes dated on or before this day."),
    click.option("--keyword", is_flag=True, help="Match words only, without loading the model."),
)


@command(takes_text=True)
@click.argument("query", nargs=-1, required=True)
@click.option("--limit", type=click.IntRange(min=1), default=10, metavar="N", help="How many passages. Default: 10.")
@click.option("--unvetted", is_flag=True, help="Look through what can't be cited instead.")
@_filters
def search(session: Session, query: tuple[str, ...], limit: int, unvetted: bool, keyword: bool, **filters: Any) -> None:
    """Find vetted passages by their words and meaning."""
    result = session.open(Recall).search(
        joined(query), limit=limit, keyword=keyword, unvetted=unvetted, filters=Filters(**filters)
    )
    session.show(result, lambda found: _show_search(found, joined(query), unvetted))


@command(takes_text=True)
@click.argument("question", nargs=-1, required=True)
@click.option("--as-of", metavar="DATE", help="Answer as on this day (YYYY-MM-DD), from nothing dated later.")
@click.option("--plain", is_flag=True, help="Leave out the prose of the model named for answers.")
@_filters
def ask(
    session: Session, question: tuple[str, ...], as_of: str | None, keyword: bool, plain: bool, **filters: Any
) -> None:
    """Answer from claims and vetted notes with citations, or say that they don't answer."""
    answer = session.open(Recall).ask(
        joined(question), keyword=keyword, filters=Filters(**filters), as_of=as_of, prose=not plain
    )
    session.show(answer, lambda given: _show_answer(given, joined(question)))


@command()
@click.argument("note")
def read(session: Session, note: str) -> None:
    """Print the citable text of a note."""
    session.show(session.open(Recall).read(note), _show_reading)


def _show_search(result: SearchResult, query: str, unvetted: bool) -> None:
    _show_hits(result.hits)
    if not result.hits:
        say(f"Nothing {'unvetted' if unvetted else 'in your vetted notes'} matches.")
    _show_footnotes(result, query, mention_unvetted=not unvetted)


def _show_answer(answer: Answer, question: str) -> None:
    if answer.status == "answered":
        if answer.prose:
            say(f"{answer.prose}\n(Written by {answer.prose_by} from what follows.)\n", italic=True)
        say(answer.answer + "\n")
        for number, citation in enumerate(answer.citations, 1):
            title = f"  › {citation.title}" if citation.path.startswith(EVIDENCE_FOLDER) else ""
            say(f"[{number}] {place(citation)}{title}", fg="cyan")
            say(f"    {receipt(citation)}", dim=True)
        if pages := [f"{page.page} ({page.revision})" for page in answer.compiled_from]:
            say(f"Compiled from {', '.join(pages)}.", dim=True)
    else:
        say(answer.answer + "\n" * bool(answer.citations), fg="yellow")
        _show_hits(answer.citations)
    _show_footnotes(answer, question)
    if answer.id and answer.status == "answered":
        say(f"Was it right? garner feedback helpful|unhelpful|wrong --id {answer.id[:8]}", dim=True)
    elif answer.id:
        say(f'If you know the answer: garner gaps answer {answer.id[:8]} "..."', dim=True)


def _show_hits(hits: list[Hit]) -> None:
    introduced = set()
    for number, hit in enumerate(hits, 1):
        label = "" if hit.vetted else "  [unvetted: not citable]"
        heading = f"  › {hit.heading}" if hit.heading and hit.heading != hit.title else ""
        say(f"{number}. {place(hit)}{heading}{label}", fg="cyan" if hit.vetted else "yellow", bold=True)
        if hit.summary and hit.path not in introduced and hit.summary not in hit.text:
            say(f"   {hit.summary}", italic=True)
        introduced.add(hit.path)
        say("\n".join(f"   │ {line}".rstrip() for line in hit.text.split("\n")))
        say(f"   {receipt(hit)}\n", dim=True)


def _show_footnotes(result: SearchResult | Answer, query: str, mention_unvetted: bool = True) -> None:
    if result.unvetted_matches and mention_unvetted:
        import shlex

        notes, words = count(result.unvetted_matches, "note"), shlex.quote(query)
        say(f"Unvetted text in {notes} also matches. To see it: garner search --unvetted {words}", dim=True)
    if result.notice:
        say(result.notice, err=True, dim=True)


def _show_reading(note: Reading) -> None:
    say(note.path, fg="cyan", bold=True)
    say(receipt(note) + "\n", dim=True)
    say("\n\n[…]\n\n".join(part.text for part in note.parts))
