"""What `garner harvest` prints."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice

from garner.cli.output import DIFF_COLOURS, say, say_list
from garner.recall.citation import place, words
from garner.rules.wording import count
from garner.upkeep.harvest.model import Harvest, Harvested, Item, ItemKind, Question, Shown

KINDS = {"inbox": "in the inbox", "edit": "edited", "new": "new", "import": "imported"}
_FRAME_LINES = 12  # of the screen, for what is shown around an item's text
_LISTED = 50


def name_of(item: Item) -> str:
    return f"{item.title} ({item.date})" if item.kind is ItemKind.IMPORT else item.path


def names_of(items: Sequence[Item]) -> str:
    return name_of(items[0]) if len(items) == 1 else count(len(items), "item")


def say_done(verb: str, items: Sequence[Item], done: Harvested) -> None:
    first = items[0]
    moved = done.paths[first.path] if len(items) == 1 else done.paths[first.path].rpartition("/")[0] + "/"
    where = f" → {moved}" if done.paths[first.path] != first.path else ""
    stays = " (left in place, and not citable)" * (verb == "archived" and not where)
    say(
        f"{verb.capitalize()}{' the edits to' * (first.kind is ItemKind.EDIT)} {names_of(items)}{where}{stays}",
        fg="green",
    )
    if done.repaired:
        say(f"Mended the links in {count(len(done.repaired), 'note')}.", dim=True)
    if done.dangling:
        say("These now have a dead link ([u]ndo puts it back):", fg="yellow")
        say_list(done.dangling)


def show_item(item: Item, shown: Shown) -> bool:
    """Returns whether its text was too long to show whole."""
    say(name_of(item), fg="cyan", bold=True)
    about = item.folder if item.kind is ItemKind.IMPORT else item.date
    say(" · ".join([KINDS[item.kind], about, *["private"] * item.private, shown.why]), dim=True)
    width, height = shutil.get_terminal_size()
    room = max(height - _FRAME_LINES, 8)
    rows = list(islice(_wrapped(body_of(shown), width, room), room + 1))
    for row, colour in rows[:room]:
        say(row, fg=colour)
    if len(rows) > room:
        say("     … and more: [v]iew all", dim=True)
    _say_remarks(item, shown)
    return len(rows) > room


def _wrapped(lines: list[tuple[str, str | None]], width: int, room: int) -> Iterator[tuple[str, str | None]]:
    for line, colour in lines:
        rows = textwrap.wrap(line[: (room + 1) * width], max(width - 1, 20), subsequent_indent=" " * 7, tabsize=4)
        yield from ((row, colour) for row in rows)


def body_of(shown: Shown) -> list[tuple[str, str | None]]:
    if shown.diff:
        return [
            (f"{line.number or '':>4} {line.sign} {line.text}", DIFF_COLOURS.get(line.sign))
            for line in shown.diff.lines
        ]
    if not shown.text.strip():
        return [("     (empty)", None)]
    return [(f"{number:>4} │ {line}", None) for number, line in enumerate(shown.text.rstrip().split("\n"), 1)]


def _say_remarks(item: Item, shown: Shown) -> None:
    if shown.diff and shown.diff.old_text_from:
        say(f"The old text is from {shown.diff.old_text_from}.", dim=True)
    if shown.diff and shown.diff.unseen:
        say(f"{count(shown.diff.unseen, 'adopted block')} changed or went; git has no copy to show.", dim=True)
    for question in item.questions[:3]:
        say(_asked(question), fg="magenta")
    for conflict in shown.conflicts[:5]:
        source = "" if conflict.other in conflict.message else f" ({conflict.other}:{conflict.other_line})"
        say(f"! Line {conflict.line} contradicts what is vetted. {conflict.message}{source}", fg="yellow")
    if shown.nearest and not shown.conflicts:
        say(f"Vetted on this subject, {place(shown.nearest)}: {words(shown.nearest)[:160]}", fg="yellow")


def _asked(question: Question) -> str:
    often = f" {question.times} times" * (question.times > 1)
    verb = "Would have answered" if question.unanswered else "Also matches"
    return f"{verb} “{' '.join(question.text.split())}” (asked{often} by {question.by}, {question.last_asked[:10]})"


def show_list(waiting: Harvest) -> None:
    for item in waiting.items[:_LISTED]:
        say(f"{item.kind:7}{name_of(item)}" + f"  {item.path}" * (item.kind is ItemKind.IMPORT))
        for question in item.questions[:3]:
            say(f"       {_asked(question)}", fg="magenta")
    if len(waiting.items) > _LISTED:
        say(f"and {len(waiting.items) - _LISTED:,} more (--json lists all)")
    say_totals(waiting)
    if waiting.items:
        say("Run `garner harvest` in a terminal to decide them.", dim=True)


def say_totals(waiting: Harvest) -> None:
    kinds = Counter(item.kind for item in waiting.items)
    totals = ", ".join(f"{kinds[kind]:,} {KINDS[kind]}" for kind in ItemKind if kinds[kind])
    last = f" Last harvest: {waiting.last_harvest}." if waiting.last_harvest else ""
    say((f"Waiting: {totals}." if totals else "Nothing is waiting.") + last)
    if waiting.left_out:
        say(f"Left out: {', '.join(f'{why} ({number:,})' for why, number in waiting.left_out.items())}.", dim=True)
