"""Evals, and the brain's health."""

from collections.abc import Iterable
from typing import TYPE_CHECKING

from msgspec.structs import replace

from garner.facade.base import StrPath, day_of
from garner.facade.cards import Cards
from garner.facade.gaps import Gaps

if TYPE_CHECKING:
    from datetime import date

    from garner.index.space import Space
    from garner.learning.evals.cases import Case, Changed
    from garner.learning.evals.judge import Judge
    from garner.learning.evals.running import Evaluated
    from garner.learning.evals.series import Series
    from garner.learning.health.areas import Checkup
    from garner.learning.health.packet import Packet
    from garner.recall.results import Answer
    from garner.rules.constitution import Actor


class Health(Gaps, Cards):
    def eval_cases(self, *, quick: bool = False) -> list[Case]:
        """The owner's golden questions, and those of closed gaps. `quick` is as for `gaps`."""
        from garner.learning.evals.cases import listed

        self._recheck_gaps(quick)  # which closes those that are now answered
        return self._compiled("see the eval cases", lambda library: listed(library.space), looks=True)

    def add_eval_case(
        self,
        question: str,
        *,
        holds: str | Iterable[str] = (),
        lacks: str | Iterable[str] = (),
        cites: StrPath | None = None,
        unanswered: bool = False,
    ) -> Changed:
        """A right answer `holds` and `lacks` these phrases and `cites` this note; or else it stays `unanswered`."""
        from garner.learning.evals.cases import Case, add

        note = self._relative(cites) if cites else None
        wanted = Case("", question, _phrases(holds), _phrases(lacks), note, unanswered)
        return self._deciding("add an eval case", lambda space: add(space, self.actor, wanted))

    def remove_eval_case(self, case: str) -> Changed:
        from garner.learning.evals.cases import remove

        return self._compiled("remove an eval case", lambda library: remove(library.space, self.actor, case))

    def set_eval_bar(self, *, percent: int | None = None, cases: int | None = None) -> Series:
        """Start a new series. Earlier runs keep their bar and their verdicts."""
        from garner.learning.evals.series import register

        return self._deciding("set the bar", lambda space: register(space, self.actor, percent, cases))

    def eval_history(self) -> list[Series]:
        """Each bar with its runs, oldest first."""
        from garner.learning.evals.series import every

        return self._looking("see the evals", lambda space: every(space.db))

    def evaluate(self, *, keyword: bool = False) -> Evaluated:
        """Run the cases and the negatives. With no bar yet, the default is registered first."""
        from garner.facade import negatives
        from garner.learning.evals import running, series

        cases, current = self.eval_cases(), self.set_eval_bar()
        policy, judge = self._deciding("run evals", lambda space: (space.policy, self._judge(space, current)))

        def ask(actor: Actor, question: str, passages_only: bool) -> Answer:
            return self._ask_unrecorded(actor, question, keyword, passages_only)

        tried, judged = running.try_all(cases, self.actor, ask, judge)
        held = negatives.run(type(self), policy)
        run = running.summed(current.id, tried, held, judge.verdicts if judge else {})
        recorded = self._changing(lambda space: series.record(space, self.actor, run))
        shortfalls = series.shortfalls(current.bar, run)
        return running.Evaluated(current.bar, not shortfalls, shortfalls, tried, held, judged, recorded)

    def health(
        self, since: date | str | None = None, until: date | str | None = None, *, quick: bool = False
    ) -> Checkup:
        """Five areas, apart. Rates are of these days, by default the last 30; the rest is as of now.

        `quick` is as for `gaps`.
        """
        from garner.learning.health.areas import checkup
        from garner.learning.health.rows import Period

        first, last = day_of(since) if since else None, day_of(until) if until else None
        unchecked = self._recheck_gaps(quick)
        found = self._with_cards(
            "see the brain's health",
            lambda library: checkup(library, Period.of(first, last, library.space.policy.time_zone)),
            looks=True,
        )
        return replace(found, unchecked=unchecked)

    def health_packet(self, since: date | str | None = None, until: date | str | None = None) -> Packet:
        """A recommendation with its reasons, which holds no text, name, path or question."""
        from garner.learning.health.packet import packet

        return packet(self.health(since, until))

    def decide_release(self, decision: str, *, why: str = "", packet: Packet | None = None) -> str:
        """Record `promote`, `hold` or `roll-back` beside what the packet said. Returns the id that `undo` takes."""
        from garner.learning.health.release import decide

        seen = packet or self.health_packet()
        return self._deciding(
            "decide", lambda space: decide(space, self.actor, decision, seen.recommendation, seen.reasons, why)
        )

    def _ask_unrecorded(self, actor: Actor, question: str, keyword: bool, passages_only: bool) -> Answer:
        """No model words it, and it is neither a question asked nor a gap."""
        from garner.recall.ask import ask

        return self._grounded(
            lambda: ask(
                self._quotable, actor, question, keyword=keyword, today=day_of(None), passages_only=passages_only
            ),
            lambda answer: answer.citations,
        )

    def _judge(self, space: Space, current: Series) -> Judge | None:
        from garner.llm import settings

        if not (model := settings.of(space).models.get(settings.Purpose.JUDGE)):
            return None
        from garner.learning.evals.judge import Judge
        from garner.llm.seam import Seam

        earlier = {key: said for result in current.results for key, said in result.run.judged.items()}
        return Judge(Seam(space, self.actor), model, space.policy, earlier)


def _phrases(given: str | Iterable[str]) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else tuple(given)
