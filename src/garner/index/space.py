"""One space: its store, and keeping this machine's index in step with it."""

import threading
import time
from collections.abc import Callable, Iterable

import msgspec

from garner.index import database, documents, files, log
from garner.index.files import Progress
from garner.index.rows import Rows
from garner.rules.constitution import POLICY_PATHS
from garner.rules.policy import Policy
from garner.store.change import Change, commit
from garner.store.policy import read_policy
from garner.store.protocol import Changes, Cursor, Store

_POLICY_STEMS = tuple(path.removesuffix(".md") for path in POLICY_PATHS)  # which their conflict copies begin with
GATE_QUEUE = "gate"
# For the stages of later packages: paths that went through the gate, and records that came or went.
JUDGED_QUEUE = "judged"
RECORDS_QUEUE = "records"

_TRIVIAL_SCAN_SECONDS = 0.002  # a vault this small is simply scanned on every call
_RESCAN_SECONDS = 1.0
WATCHED_RESCAN_SECONDS = 30.0  # some network drives report no changes


class Space(Rows):
    def __init__(self, name: str, store: Store, shared: bool = False, ceiling: Policy | None = None) -> None:
        super().__init__(store)
        self.name = name
        self.shared = shared  # a team's, where nothing is vetted without a reviewer
        self.turn = threading.RLock()  # held by whichever thread uses this object
        self._ceiling = ceiling
        self._tenants_policy: Policy | None = None
        self._is_rebound = shared or ceiling is not None  # whether the index may have been made under other rules
        self.watched = False  # whether someone calls `expire` when files change
        self._cursor: Cursor | None = None
        self._policy: Policy | None = None
        self._checked: Cursor | None = None
        self._expiries = 0
        self._scanned = (-1, 0.0)  # how many expiries there had been when the last scan began, and when that was
        self._expects_log = False

    @property
    def policy(self) -> Policy:
        """As of the last refresh."""
        return self._policy or self.read_policy()

    def read_policy(self) -> Policy:
        """The rules in force: the store's, narrowed by those above it. It needs no index."""
        policy = read_policy(self.store)
        if not (self._ceiling or self._tenants_policy or self.shared):
            return policy
        from garner.rules.rivals import under

        if tenants := self._tenants_policy:
            # A query is analysed once for both spaces. Reviewing contracts is for what others will rely on.
            taken = {"language": tenants.language, "review_contracts": policy.review_contracts}
            policy = msgspec.structs.replace(under(policy, tenants), **taken)
        policy = under(policy, self._ceiling) if self._ceiling else policy
        return msgspec.structs.replace(policy, review_contracts=True) if self.shared else policy

    def bind(self, tenants_policy: Policy) -> None:
        """Hold a private space to its tenant's policy too, from the next catching up."""
        if tenants_policy != self._tenants_policy:
            self._tenants_policy, self._is_rebound = tenants_policy, True

    def while_unchanged[Fact](self, key: str, work_out: Callable[[], Fact]) -> Fact:
        """Worked out again once a change to the files or the journal has been read."""
        return self.kept(key, (self.generation, self._cursor, self._policy), work_out)

    def while_files_last[Fact](self, key: str, work_out: Callable[[], Fact]) -> Fact:
        """Worked out again once any file changes, and each time if no watcher would tell of that."""
        if not (self.watched and self._cursor):
            return work_out()
        # Another thread or process may have brought the rows further since this one caught up.
        cursor = self._cursor if self._data_version() == self._version else database.get(self.db, "cursor")
        return self.kept(key, (self._expiries, self.store.files_state(cursor), self._policy), work_out)

    def refresh(self, *, scan: bool = True, progress: Progress | None = None) -> bool:
        """Catch up and bring the documents up to date, or raise if nothing may be cited."""
        scanned = self.catch_up(scan=scan, progress=progress)
        self.project(progress)
        return scanned

    def project(self, progress: Progress | None = None, indexer: documents.Indexer | None = None) -> None:
        """Put through the gate what the last catching up found."""
        if database.has_backlog(self.db, GATE_QUEUE):
            from garner.index.projection import project

            with self.writing():
                self._load_state()
                paths = database.take(self.db, GATE_QUEUE)
                database.enqueue(self.db, JUDGED_QUEUE, paths)
                if project(self.db, self.policy, paths, progress, indexer):
                    database.put(self.db, "generation", self.generation + 1)

    def catch_up(self, *, scan: bool = True, progress: Progress | None = None, check: bool = True) -> bool:
        """Read what changed in the store, short of making documents. Returns whether every file was looked at.

        Without `scan`, new text may be found a second late; the policy and the journal never are.
        """
        self._reopen_if_replaced()
        self._load_state()
        scan = scan or self._is_rebound or not self._is_fresh()
        expects_log, self._expects_log = self._expects_log, False
        if expects_log and not scan:
            self._read_log()
        scan = scan or not self.is_current(POLICY_PATHS)
        if scan:
            self._scan(progress)
        if database.has_backlog(self.db, log.PURGE_QUEUE):
            from garner.index.erasure import purge

            purge(self)
        if check and self._checked is not self._cursor:
            log.check(self.db)
            self._checked = self._cursor
        return scan

    def is_current(self, paths: Iterable[str]) -> bool:
        return self._cursor is not None and self.store.is_current(self._cursor, paths)

    def expire(self) -> None:
        self._expiries += 1

    def _is_fresh(self) -> bool:
        expiries, started = self._scanned
        lasts = WATCHED_RESCAN_SECONDS if self.watched else _RESCAN_SECONDS
        return expiries == self._expiries and time.monotonic() - started <= lasts

    def refresh_for(self, twin: Space, *, scan: bool) -> None:
        """Refresh on behalf of another thread's handle on this index, which then needs no scan of its own."""
        began = twin._expiries, time.monotonic()
        if self.refresh(scan=scan):
            twin._scanned = began

    def expect_log(self) -> None:
        """The journal and records have moved, and no file with them. If watched, catching up once needs no scan."""
        if self.watched:
            self._expects_log = True
        else:
            self.expire()

    def commit(self, *changes: Change) -> None:
        """Raises StaleError if the journal has moved on since the index last caught up."""
        if changes and changes[0].actor.roles:
            from garner.index.people import introducing

            changes = (*introducing(self.db, changes[0].actor), *changes)
        commit(self.store, self._cursor, *changes)
        if any(change.files for change in changes):
            self.expire()
        else:
            self.expect_log()

    def _read_log(self) -> None:
        if not self.is_current(()):
            with self.writing():
                self._load_state()
                if self._cursor and (changes := self.store.log_changes(self._cursor)).cursor != self._cursor:
                    self._apply(changes, None)

    def _scan(self, progress: Progress | None) -> None:
        # Set first, so that an `expire` during the scan isn't lost.
        self._scanned = self._expiries, (started := time.monotonic())
        try:
            cursor, changes = self._cursor, self.store.changes(self._cursor)
            if time.monotonic() - started < _TRIVIAL_SCAN_SECONDS and not self.watched:
                self.expire()
            if changes or changes.cursor != cursor or (self._is_rebound and self.read_policy() != self._policy):
                with self.writing():
                    self._load_state()
                    self._apply(changes if self._cursor == cursor else self.store.changes(self._cursor), progress)
            self._is_rebound = False
        except BaseException:
            self.expire()
            raise

    def _apply(self, changes: Changes, progress: Progress | None) -> None:
        from garner.index import evidence, log_news, marked

        db, changed, before = self.db, changes.files, self._policy
        named = {*(info.path for info in changed), *changes.removed}
        is_news = any(path.startswith(_POLICY_STEMS) for path in named)
        policy = self.read_policy() if is_news or self._is_rebound or not before else before
        if before and (policy.ignore, policy.max_note_mb) != (before.ignore, before.max_note_mb):
            changed = [*changed, *(info for info in files.known(db) if info.path not in named)]
        paths = files.apply(
            db, self.store, policy, changed, changes.removed, progress, self.cache.pop(files.PARSES, {})
        )
        records = log_news.apply(db, changes.segments)
        database.enqueue(db, RECORDS_QUEUE, records)
        paths |= marked.apply(db, records, paths)
        paths.update(files.copies_of(db, paths) if policy == before else files.note_paths(db))
        database.enqueue(db, GATE_QUEUE, paths | evidence.apply(db, records, everything=policy != before))
        database.put(db, "policy", msgspec.json.encode(policy))
        database.put(db, "cursor", changes.cursor)
        self._cursor, self._policy = changes.cursor, policy

    def _load_state(self) -> None:
        """Take up where another process left the index."""
        version = self._data_version()
        if version != self._version:
            state = dict(self.db.execute("SELECT name, value FROM meta WHERE name IN ('cursor', 'policy')"))
            self._cursor = state.get("cursor")
            self._policy = msgspec.json.decode(state["policy"], type=Policy) if state else None
            self._version = version

    def close(self) -> None:
        super().close()
        self._cursor = self._policy = None
        self.expire()
