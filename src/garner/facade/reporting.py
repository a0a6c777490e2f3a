"""Spend, and reports."""

from pathlib import Path
from typing import TYPE_CHECKING

from garner.errors import InputError, NotFoundError
from garner.facade.base import StrPath, day_of
from garner.facade.cards import Cards
from garner.rules.constitution import Action

if TYPE_CHECKING:
    from datetime import date

    from garner.learning.reports.making import Output, Rendered
    from garner.learning.reports.shelf import Listed, Report
    from garner.learning.spend import Spending


class Reporting(Cards):
    def spend(self, since: date | str | None = None, until: date | str | None = None) -> Spending:
        """What models cost on these days and between them; by default, this month. `set_budgets` sets the limits."""
        from garner.learning.spend import spending

        return self._looking("see the spend", lambda space: spending(space, self.actor, *_period(since, until)))

    def report(
        self,
        subject: StrPath,
        *,
        since: date | str | None = None,
        until: date | str | None = None,
        pdf: bool = False,
        out: StrPath | None = None,
        force: bool = False,
    ) -> Rendered:
        """Render and store a view or a Markdown file, or render a stored report again, given its id."""
        from garner.learning.reports import SUBJECTS, making, shelf

        doing = "report on the vault or on a file"
        self.actor.require_owner(doing)
        if out:
            self._require_machine("write a report to a file")
        name, output = str(subject), making.Output.of(pdf, Path(out).expanduser() if out else None, force)
        if name in SUBJECTS:
            period = _period(since, until)
            text = self._with_cards(doing, lambda library: making.view(library.space, self.actor, name, *period))
            return self._new_report(text, name, output)
        if since or until:
            raise InputError(f"Dates apply only to these reports: {', '.join(SUBJECTS)}.")
        if self.root and (file := self._file_named(name)):
            return self._new_report(making.text_in(file), "", output)
        try:
            key, stored = self._changing(lambda space: shelf.find(space.db, self.actor, name))
        except NotFoundError:
            choices = f"{', '.join(SUBJECTS)}, a Markdown file, or an id that `garner report` lists"
            raise NotFoundError(f"There is no report or file {name[:200]!r}. Give {choices}.") from None
        return self._written(key, stored, making.render(stored, output.pdf), output)

    def write_report(self, markdown: str, *, pdf: bool = False) -> Rendered:
        """Render and store the caller's own text. It can never be cited."""
        from garner.learning.reports import limits, making

        if (mine := self._mine) is not self:  # it may tell of anything that its writer can read
            return mine.write_report(markdown, pdf=pdf)
        self.actor.require(Action.REPORT)
        limits.check_text(markdown)
        if self.actor.is_agent:
            self._changing(lambda space: space.policy.require_within_limits(markdown))
        return self._new_report(markdown, "", making.Output(pdf))

    def reports(self) -> list[Listed]:
        """Newest first. An agent is given only its own."""
        from garner.learning.reports import shelf

        brain = self if self.actor.decides else self._mine
        return brain._changing(lambda space: shelf.listed(space.db, brain.actor), looks=True)

    def report_document(self, report: str, *, pdf: bool = False) -> bytes:
        """A stored report as one HTML page or a PDF, without writing a file."""
        from garner.learning.reports import making, shelf

        _, stored = self._either(
            self,
            self._mine,
            lambda one: one._changing(lambda space: shelf.find(space.db, one.actor, report), looks=True),
        )
        return making.render(stored, pdf)

    def delete_report(self, report: str) -> str:
        """Returns the id of the change, which `undo` takes."""
        from garner.learning.reports import making, shelf

        key, _ = self._deciding("delete a report", lambda space: shelf.find(space.db, self.actor, report))
        change = self._changing(lambda space: shelf.delete(space, self.actor, key))
        making.remove_copies(self._spaces[0], key)
        return change

    def _new_report(self, markdown: str, subject: str, output: Output) -> Rendered:
        from garner.learning.reports import making, shelf

        report = making.draft(markdown, self.actor, subject)
        data = making.render(report, output.pdf)  # first, so that what doesn't fit isn't stored
        key = self._changing(lambda space: shelf.keep(space, self.actor, report))
        return self._written(key, report, data, output)

    def _written(self, key: str | None, report: Report, data: bytes, output: Output) -> Rendered:
        """A server keeps no file: its reports are read in the web app."""
        from garner.learning.reports import making

        if self.root:
            return making.write(self._spaces[0], key, report, data, output)
        return making.Rendered(key, report.title, "", len(data))

    def _file_named(self, name: str) -> Path | None:
        """From the current folder, else from the vault's."""
        from os.path import expanduser, isfile

        places = [Path(expanduser(name)), *([self.root / name] if self.root else [])]
        return next(filter(isfile, places), None)


def _period(since: date | str | None, until: date | str | None) -> tuple[date | None, date | None]:
    return day_of(since) if since else None, day_of(until) if until else None
