"""A real PostgreSQL for the whole run. Tests keep apart as tenants do."""

from contextlib import closing

import pytest
from support import needs

from garner.server import schema
from garner.server.cluster import Cluster, programs
from garner.server.node.grants import granted
from garner.store.change import new_id
from garner.store.postgres.access import Database
from garner.store.postgres.store import PostgresStore


@pytest.fixture(scope="session")
def cluster():
    needs(programs(), "the PostgreSQL server is not installed")
    with Cluster() as started:
        yield started


@pytest.fixture(scope="session")
def logins(cluster):
    return schema.set_up(cluster.url())


@pytest.fixture(scope="session")
def serving(logins):
    with closing(Database(logins.serving)) as database:
        yield database


@pytest.fixture(scope="session")
def broker(logins):
    with closing(Database(logins.broker)) as database:
        yield database


@pytest.fixture
def new_store(serving, broker):
    """Makes an empty space in a tenant of its own."""

    def make():
        store = PostgresStore(serving, new_id())
        with broker.transaction() as db:
            db.execute("INSERT INTO tenants VALUES (%s, %s)", (store.space, store.space))
            db.execute("INSERT INTO spaces VALUES (%s, %s)", (store.space, store.space))
        with granted(broker, writes=[store.space]):
            store.create()
        return store

    return make


@pytest.fixture
def postgres_store(new_store, broker):
    store = new_store()
    with granted(broker, writes=[store.space]):
        yield store
