"""`garner harvest`."""

from collections import Counter
from typing import TYPE_CHECKING

import click
from msgspec.structs import replace

from garner.cli.harvest_text import KINDS, body_of, name_of, names_of, say_done, say_totals, show_item, show_list
from garner.cli.interview import ask_for_answers
from garner.cli.output import Session, command, harmless, say, say_list
from garner.errors import InputError, NotFoundError, RefusedError, StaleError
from garner.rules.folders import within
from garner.upkeep.harvest.model import Choice, Harvested, Item, Shown
from garner.upkeep.promotion import Promotion

if TYPE_CHECKING:
    from garner.brain import Brain

_CHOICES: dict[str, Choice] = {"p": "promote", "a": "adopt", "r": "archive", "d": "delete"}
_LABELS = {"promote": "[p]romote", "adopt": "[a]dopt", "archive": "a[r]chive", "delete": "[d]elete"}


@command()
@click.argument("folder", required=False)
@click.option("--list", "only_list", is_flag=True, help="Print what waits instead of walking through it.")
def harvest(session: Session, folder: str | None, only_list: bool) -> None:
    """Walk through the inbox, new notes, edits and imports, and vet or clear each with one key."""
    waiting = session.brain.harvest(folder)
    if session.may_prompt and not only_list:
        say_totals(waiting)
        _Walk(session.brain, waiting.items).run()
    else:
        session.show(waiting, show_list)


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
        is_cut = show_item(item, shown)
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
            click.echo_via_pager(harmless("\n".join(line for line, _ in body_of(shown))))
        elif key == "p":
            self._promote(item)
        elif key == "f":
            self._folder(shown, alike)
        else:
            self._decide(key, [item])

    def _folder(self, shown: Shown, alike: list[Item]) -> None:
        say(f"\n{len(alike):,} {KINDS[shown.item.kind]}, from {shown.item.folder or 'the top of the vault'}:")
        say_list([name_of(item) for item in alike])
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
            say_done(verb, items, done)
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
        say_done("promoted", [item], Harvested(done.id, {item.path: done.path}, done.repaired))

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
        say(f"No longer {verb}: {names_of(items)}", fg="green")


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
