"""Connections to the database, and the token that says what the work in hand may reach."""

import selectors
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import LiteralString

import psycopg
from psycopg.abc import Params
from psycopg.conninfo import conninfo_to_dict
from psycopg.rows import TupleRow
from psycopg_pool import ConnectionPool, PoolTimeout

from garner.errors import RefusedError, UnavailableError

Connection = psycopg.Connection[TupleRow]

_WAIT_SECONDS = 10
_NETWORK = {"connect_timeout": 5, "keepalives_idle": 30, "tcp_user_timeout": 30_000}  # for a host that falls silent
# Bound, so that no other session sees the token in pg_stat_activity; local, so that it ends with the transaction.
_ENTER = "SELECT set_config('garner.token', %s, true), set_config('search_path', 'garner', true)"
_Selector = getattr(selectors, "PollSelector", selectors.SelectSelector)  # `select` fails past 1,024 open files
_token: ContextVar[str] = ContextVar("token", default="")


@contextmanager
def holding(token: str) -> Iterator[None]:
    """Within this, row-level security lets through the spaces that the token was granted."""
    earlier = _token.set(token)
    try:
        yield
    finally:
        _token.reset(earlier)


def holds_token() -> bool:
    return bool(_token.get())


def _is_hung_up(connection: Connection) -> bool:
    """An idle connection has something to read only when the server has ended it. This costs no round trip."""
    with _Selector() as selector:
        selector.register(connection.fileno(), selectors.EVENT_READ)
        return bool(selector.select(0))


class Database:
    """One role's connections."""

    def __init__(self, url: str, size: int = 8) -> None:
        self._pool = ConnectionPool(
            url,
            min_size=1,
            max_size=size,
            timeout=_WAIT_SECONDS,
            reconnect_timeout=_WAIT_SECONDS,  # then it begins afresh, where it would wait ever longer between tries
            open=True,
            kwargs={"autocommit": True} | {k: v for k, v in _NETWORK.items() if k not in conninfo_to_dict(url)},
        )

    @contextmanager
    def transaction(self) -> Iterator[Connection]:
        with self._connection() as connection, connection.transaction():
            connection.execute(_ENTER, (_token.get(),))
            yield connection

    def rows(self, query: LiteralString, values: Params = ()) -> list[TupleRow]:
        """One statement in one round trip: what a pipeline sends together is one transaction."""
        with self._connection() as connection:
            with connection.pipeline():
                connection.execute(_ENTER, (_token.get(),))
                result = connection.execute(query, values, binary=True)
            return result.fetchall() if result.description else []

    @contextmanager
    def _connection(self) -> Iterator[Connection]:
        try:
            with self._pool.connection() as connection:
                if not _is_hung_up(connection):
                    yield connection
                    return
                self._pool.drain()
            with self._pool.connection() as connection:
                yield connection
        except psycopg.errors.InsufficientPrivilege as error:
            raise RefusedError("You may not change this space.") from error
        except psycopg.OperationalError as error:
            if not isinstance(error, PoolTimeout):
                self._pool.drain()  # after a restart the idle connections are dead too
            raise UnavailableError("The database can't be reached. Try again in a moment.") from error

    def close(self) -> None:
        self._pool.close()
