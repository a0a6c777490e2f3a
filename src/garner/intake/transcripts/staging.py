"""Keeping what logs hold as unvetted evidence, in batches. It needs no model and no network."""

from collections.abc import Callable, Iterable, Iterator
from datetime import datetime
from pathlib import Path

from msgspec import Struct, field

from garner.index.evidence import path_of
from garner.index.space import Space
from garner.intake.formats.common import Problem, cause_of, one_line
from garner.intake.rulebook import ingest_map
from garner.intake.transcripts import known, logs
from garner.intake.transcripts.conversation import digest
from garner.intake.transcripts.events import Adapter, Damaged, Session
from garner.intake.transcripts.handed import Handed
from garner.intake.transcripts.parts import Parts, project_of, series_of
from garner.intake.transcripts.talks import Silent, Talk, Usage, talks
from garner.llm.ledger import ObservedUsage, record_observed
from garner.rules.constitution import Action, Actor
from garner.rules.days import zone
from garner.rules.policy import Policy
from garner.rules.secrets import redact
from garner.store.change import Change

_BATCH_CHARACTERS = 2_000_000
_USAGE_CHARACTERS = 200
UNKNOWN = "it is no transcript that Garner knows. docs/transcripts.md lists those, and says how to add one."


class Staged(Struct):
    added: int = 0  # items, each a conversation or a part of one
    known: int = 0  # items that held some of the turns already
    read: int = 0  # files
    unchanged: int = 0  # files that weren't read again
    backlog: int = 0  # files from before their host was connected, which weren't read
    suppressed: int = 0  # conversations
    off_limits: int = 0  # turns
    forgotten: int = 0  # turns
    failed: list[Problem] = field(default_factory=list)
    skipped: list[Problem] = field(default_factory=list)
    warnings: list[Problem] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)  # of the items that were added
    changes: list[str] = field(default_factory=list)  # an id to undo for each batch


class Staging:
    """One run: `read` each log, then `finish`."""

    def __init__(
        self, actor: Actor, deciding: Callable[[Callable[[Space], None]], None], private: bool = False
    ) -> None:
        self._actor, self._deciding, self._private = actor, deciding, private
        self.result = Staged()
        self.refs: dict[str, None] = {}  # of the items, added or known
        self._talks: list[tuple[str, Talk, str]] = []
        self._usages: list[ObservedUsage] = []
        self._finished: dict[str, str] = {}
        self._size = 0
        deciding(self._begin)

    def _begin(self, space: Space) -> None:
        self._policy, self._map, self._states = space.policy, ingest_map(space), known.read_logs(space)
        self._rules = digest(repr((space.policy.off_limits, space.policy.suppressed_sources)))

    def allows(self, host: str, shown: str, machine: str | None = None) -> bool:
        if self._policy.suppresses(host):
            cause = f"the policy suppresses {host}."
        elif not self._map.allows(host, machine):
            cause = f"the ingest map doesn't have this machine read {host}."
        else:
            return True
        self.result.skipped.append(Problem(shown, cause))
        return False

    def read(self, log: Path, adapter: Adapter | None = None, *, since: float = 0, again: bool = False) -> None:
        """What goes wrong with a log is noted, and costs no other. What goes wrong with the vault is raised."""
        for host, found in self._guarded(log, self._found(log, adapter, since, again)):
            if isinstance(found, Talk):
                self._talks.append((host, found, log.name))
                self._size += sum(len(turn.text) + 100 for exchange in found.exchanges for turn in exchange.turns)
            else:
                self._usages.append(_observed(host, found))
                self._size += _USAGE_CHARACTERS
            if self._size > _BATCH_CHARACTERS:
                self._deciding(self._commit)

    def take(self, handed: Handed) -> None:
        if is_suppressed(handed.talk.session, self._policy):
            self.result.suppressed += 1
        elif self.allows(handed.host, one_line(handed.origin), handed.machine):
            self._talks.append((handed.host, handed.talk, handed.origin))

    def finish(self) -> Staged:
        if self._talks or self._usages or self._finished:
            self._deciding(self._commit)
        self.result.known = len(self.refs) - self.result.added
        return self.result

    def _guarded(self, log: Path, found: Iterator[tuple[str, Talk | Usage]]) -> Iterator[tuple[str, Talk | Usage]]:
        try:
            yield from found
        except Exception as error:
            self.result.failed.append(Problem(one_line(log), redact(cause_of(error))))

    def _found(
        self, log: Path, adapter: Adapter | None, since: float, again: bool
    ) -> Iterator[tuple[str, Talk | Usage]]:
        name, state, stat = known.name_of(log), known.state_of(log, self._rules), log.stat()
        if not again and self._states.get(name) == state:
            self.result.unchanged += 1
        elif known.changed_at(log) < since:
            self.result.backlog += 1
        elif not stat.st_size:
            self.result.skipped.append(Problem(one_line(log), "it is empty."))
            self._finished[name] = state
        elif not (adapter := adapter or logs.adapter_for(log)):
            self.result.failed.append(Problem(one_line(log), UNKNOWN))
        elif self.allows(adapter.HOST, one_line(log)):
            modified = datetime.fromtimestamp(stat.st_mtime).astimezone()
            said = talks(adapter.read(log), modified, zone(self._policy.time_zone))
            yield from ((adapter.HOST, found) for found in self._wanted(log, said))
            self.result.read += 1
            self._finished[name] = state

    def _wanted(self, log: Path, said: Iterable[Talk | Silent | Usage | Damaged]) -> Iterator[Talk | Usage]:
        damaged = silent = 0
        first = ""
        session, suppressed = None, False
        for found in said:
            if isinstance(found, Damaged):
                damaged, first = damaged + 1, first or found.place
                continue
            if found.session is not session:
                session, suppressed = found.session, is_suppressed(found.session, self._policy)
                self.result.suppressed += suppressed
            if isinstance(found, Silent):
                silent += not suppressed
            elif not suppressed:
                yield found
        if damaged:
            self._warn(log, f"passed over {damaged:,} of its records that aren't JSON, from {first}.")
        if silent:
            self._warn(log, f"nothing typed was found in {silent:,} of its sessions. Its format may have changed.")

    def _warn(self, log: Path, cause: str) -> None:
        self.result.warnings.append(Problem(one_line(log), cause))

    def _commit(self, space: Space) -> None:
        """Nothing is counted before the commit, since this may run again."""
        parts, change = Parts(space, self._private), Change(self._actor, Action.STAGE)
        for host, talk, origin in self._talks:
            parts.add(host, talk, origin)
        for item in parts.new:
            change.add(item)
        record_observed(change, space.db, self._usages)
        if change:
            space.commit(change)
            self.result.changes.append(change.id)
        known.mark_read(space, self._finished)
        self._talks, self._usages, self._finished, self._size = [], [], {}, 0
        self.refs.update(dict.fromkeys([*sorted(parts.known), *(item.ref for item in parts.new)]))
        self.result.paths += [path_of(item.ref) for item in parts.new]
        self.result.added += len(parts.new)
        self.result.off_limits += parts.off_limits
        self.result.forgotten += parts.forgotten


def is_suppressed(session: Session, policy: Policy) -> bool:
    names = (session.id, session.folder, project_of(session), session.title, *session.names)
    return policy.suppresses(*filter(None, names))


def _observed(host: str, usage: Usage) -> ObservedUsage:
    used = usage.used
    tokens = used.input, used.output, used.cache_write, used.cache_read, used.searches, used.cache_write_1h
    series = series_of(host, usage.session)
    return ObservedUsage(digest(host, used.key), usage.at.isoformat(), host, one_line(used.model), series, *tokens)
