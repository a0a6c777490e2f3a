"""`garner harvest`."""

import shutil
import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from garner.cli.interview import ask_for_answers
from garner.cli.output import DIFF_COLOURS, Session, command, count, harmless, say, say_list
from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.recall.citation import place, words
from garner.rules.folders import within
from garner.upkeep.harvest.model import Choice, Harvest, Harvested, Item, ItemKind, Question, Shown
from garner.upkeep.promotion import Promotion

if TYPE_CHECKING:
    from garner.brain import Brain

_CHOICES: dict[str, Choice] = {"p": "promote", "a": "adopt", "r": "archive", "d": "delete"}
_LABELS = {"promote": "[p]romote", "adopt": "[a]dopt", "archive": "a[r]chive", "delete": "[d]elete"}
_KINDS = {"inbox": "in the inbox", "edit": "edited", "new": "new", "import": "imported"}
_FRAME_LINES = 12  # of the screen, for what is shown around an item's text
_LISTED = 50


@command()
@click.argument("folder", required=False)
@click.option("--list", "only_list", is_flag=True, help="Print what waits instead of walking through it.")
def harvest(session: Session, folder: str | None, only_list: bool) -> None:
    """Walk through the inbox, new notes, edits and imports, and vet or clear each with one key."""
    waiting = session.brain.harvest(folder)
    if session.may_prompt and not only_list:
        _say_totals(waiting)
        _Walk(session.brain, waiting.items).run()
    else:
        session.show(waiting, _show_list)


class _Walk:
    def __init__(self, brain: Brain, items: list[Item]) -> None:
        self._brain = brain
        self._left = items
        self._steps: list[tuple[str, list[Item], str | None]] = []  # what was done, to which, and the change's id

    def run(self) -> None:
        while (self._left or (self._steps and self._takes_back_last())) and self._visit(self._left[0]):
            pass
        done = Counter(verb for verb, items, _ in self._steps for _ in items)
        if not self._left or done.keys() - {"skipped"}:
            self._brain.harvest_finish()
        parts = [f"{number:,} {verb}" for verb, number in (done + Counter({"not reached": len(self._left)})).items()]
        if parts:
            say(f"\n{', '.join(parts)}. `garner log` lists each change, and `garner undo` takes one back.")

    def _takes_back_last(self) -> bool:
        say("\nThat was the last. [u]ndo, or any other key to finish", bold=True)
        if click.getchar() == "u":
            self._undo()
        return bool(self._left)

    def _visit(self, listed: Item) -> bool:
        """Shows the item until a key changes anything. Returns whether to go on."""
        try:
            shown = self._brain.harvest_show(listed.path)
        except InputError, NotFoundError:  # it was vetted, moved or deleted meanwhile
            self._left = self._left[1:]
            return True
        self._left[0] = item = replace(shown.item, questions=listed.questions)
        alike = [other for other in self._left if _goes_with(other, item)]
        say(f"\n── {len(self._left):,} to go " + "─" * 30, dim=True)
        is_cut = _show_item(item, shown)
        keys = {key: _LABELS[choice] for key, choice in _CHOICES.items() if choice in shown.choices}
        keys |= {"s": "[s]kip"} | ({"v": "[v]iew all"} if is_cut else {})
        keys |= {"f": f"[f]older ({len(alike):,})"} if len(alike) > 1 else {}
        keys |= ({"u": "[u]ndo"} if self._steps else {}) | {"q": "[q]uit"}
        if (key := _choose(keys)) == "q":
            return False
        try:
            self._press(key, item, shown, alike)
        except (InputError, NotFoundError, RefusedError, StaleError) as error:
            say(str(error), fg="yellow")
        return True

    def _press(self, key: str, item: Item, shown: Shown, alike: list[Item]) -> None:
        if key == "u":
            self._undo()
        elif key == "v":
            click.echo_via_pager(harmless("\n".join(line for line, _ in _body(shown))))
        elif key == "p":
            self._promote(item)
        elif key == "f":
            self._folder(shown, alike)
        else:
            self._decide(key, [item])

    def _folder(self, shown: Shown, alike: list[Item]) -> None:
        say(f"\n{len(alike):,} {_KINDS[shown.item.kind]}, from {shown.item.folder or 'the top of the vault'}:")
        say_list([_name(item) for item in alike])
        keys = {key: f"{_LABELS[choice]} all" for key, choice in _CHOICES.items() if choice in shown.choices}
        keys.pop("p", None)  # each needs a summary of its own
        if (key := _choose({**keys, "s": "[s]kip all", "b": "[b]ack"})) != "b":
            self._decide(key, alike)

    def _decide(self, key: str, items: list[Item]) -> None:
        if key == "s":
            self._step("skipped", items, None)
            return
        verb, act = {
            "a": ("adopted", self._brain.harvest_adopt),
            "r": ("archived", self._brain.harvest_archive),
            "d": ("deleted", self._brain.harvest_delete),
        }[key]
        done = act(items)
        if items := [item for item in items if item.path in done.paths]:
            self._step(verb, items, done.id)
            _say_done(verb, items, done)
        if done.passed_over:
            say("Left for you to see one by one, being drafts or scratch files:", fg="yellow")
            say_list(done.passed_over)

    def _promote(self, item: Item) -> None:
        suggestion = self._brain.harvest_suggest(item.path)
        answers, key = replace(suggestion.answers, links=()), "e"
        if suggestion.own_type or answers.summary:
            stated = {"Type": answers.type, "Summary": answers.summary, "Source": answers.source}
            for label, value in ({} if suggestion.own_type else stated).items():
                say(f"  {label:8} {value}")
            say(f"  {'Folder':8} {answers.folder or 'the top of the vault'}")
            key = _choose({"y": "[y]es, promote it so", "e": "[e]dit", "b": "[b]ack"})
        if key == "b":
            return
        if key == "e":
            try:
                answers = ask_for_answers(self._brain, suggestion, Promotion())
            except click.Abort:
                return
        done = self._brain.promote(item.path, replace(answers, hash=item.hash))
        self._step("promoted", [item], done.id)
        _say_done("promoted", [item], Harvested(done.id, {item.path: done.path}, done.repaired))

    def _step(self, verb: str, items: list[Item], change: str | None) -> None:
        paths = {item.path for item in items}
        self._left = [item for item in self._left if item.path not in paths]
        self._steps.append((verb, items, change))

    def _undo(self) -> None:
        verb, items, change = self._steps[-1]
        try:
            if change:
                self._brain.undo(change)
        except (InputError, StaleError) as error:
            say(str(error), fg="yellow")
            return
        self._steps.pop()
        self._left = [*items, *self._left]
        say(f"No longer {verb}: {_names(items)}", fg="green")


def _goes_with(other: Item, item: Item) -> bool:
    """A folder takes in the folders under it, but the top of the vault doesn't."""
    return other.kind is item.kind and (within(other.folder, item.folder) if item.folder else not other.folder)


def _choose(keys: dict[str, str]) -> str:
    """Ctrl-C and Ctrl-D stand for the last key, which leaves."""
    say("  ".join(keys.values()), bold=True)
    try:
        while (key := click.getchar()) not in keys:
            say(f"Press one of: {' '.join(keys)}", dim=True)
    except KeyboardInterrupt, EOFError:
        return list(keys)[-1]
    return key


def _name(item: Item) -> str:
    return f"{item.title} ({item.date})" if item.kind is ItemKind.IMPORT else item.path


def _names(items: Sequence[Item]) -> str:
    return _name(items[0]) if len(items) == 1 else count(len(items), "item")


def _say_done(verb: str, items: Sequence[Item], done: Harvested) -> None:
    first = items[0]
    moved = done.paths[first.path] if len(items) == 1 else done.paths[first.path].rpartition("/")[0] + "/"
    where = f" → {moved}" if done.paths[first.path] != first.path else ""
    stays = " (left in place, and not citable)" * (verb == "archived" and not where)
    say(
        f"{verb.capitalize()}{' the edits to' * (first.kind is ItemKind.EDIT)} {_names(items)}{where}{stays}",
        fg="green",
    )
    if done.repaired:
        say(f"Mended the links in {count(len(done.repaired), 'note')}.", dim=True)
    if done.dangling:
        say("These now have a dead link ([u]ndo puts it back):", fg="yellow")
        say_list(done.dangling)


def _show_item(item: Item, shown: Shown) -> bool:
    """Returns whether its text was too long to show whole."""
    say(_name(item), fg="cyan", bold=True)
    about = item.folder if item.kind is ItemKind.IMPORT else item.date
    say(" · ".join([_KINDS[item.kind], about, *["private"] * item.private, shown.why]), dim=True)
    width, height = shutil.get_terminal_size()
    room = max(height - _FRAME_LINES, 8)
    rows = list(islice(_wrapped(_body(shown), width, room), room + 1))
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


def _body(shown: Shown) -> list[tuple[str, str | None]]:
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


def _show_list(waiting: Harvest) -> None:
    for item in waiting.items[:_LISTED]:
        say(f"{item.kind:7}{_name(item)}" + f"  {item.path}" * (item.kind is ItemKind.IMPORT))
        for question in item.questions[:3]:
            say(f"       {_asked(question)}", fg="magenta")
    if len(waiting.items) > _LISTED:
        say(f"and {len(waiting.items) - _LISTED:,} more (--json lists all)")
    _say_totals(waiting)
    if waiting.items:
        say("Run `garner harvest` in a terminal to decide them.", dim=True)


def _say_totals(waiting: Harvest) -> None:
    kinds = Counter(item.kind for item in waiting.items)
    totals = ", ".join(f"{kinds[kind]:,} {_KINDS[kind]}" for kind in ItemKind if kinds[kind])
    last = f" Last harvest: {waiting.last_harvest}." if waiting.last_harvest else ""
    say((f"Waiting: {totals}." if totals else "Nothing is waiting.") + last)
    if waiting.left_out:
        say(f"Left out: {', '.join(f'{why} ({number:,})' for why, number in waiting.left_out.items())}.", dim=True)
