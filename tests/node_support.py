"""Nodes with a disk each, and tenants that are only rows and spaces."""

from contextlib import ExitStack, closing, contextmanager

import pytest

from garner.rules.constitution import Action, Actor
from garner.server.node import Node
from garner.server.principal import Principal, TeamRole
from garner.store.change import Change, commit, new_id


class Machine(Node):
    def __init__(self, logins, home, **options):
        self.logins, self.home = logins, home
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GARNER_HOME", str(home))
            super().__init__(logins, **options)

    def holds(self, text):
        return any(text.encode() in file.read_bytes() for file in self.home.rglob("*") if file.is_file())


@contextmanager
def machines(logins, folder):
    with ExitStack() as started:
        yield lambda **options: started.enter_context(closing(Machine(logins, folder / new_id(), **options)))


class Tenant:
    def __init__(self, node):
        self.node, self.id, self.shared = node, new_id(), new_id()
        node.broker.rows("INSERT INTO tenants (id, name) VALUES (%s, %s)", (self.id, self.id))
        node.broker.rows("INSERT INTO spaces VALUES (%s, %s)", (self.shared, self.id))
        node.set_up(self.shared, shared=True)
        self.owner = self.add(TeamRole.OWNER)

    def add(self, role):
        person, own = new_id(), new_id()
        self.node.broker.rows("INSERT INTO spaces VALUES (%s, %s, %s)", (own, self.id, person))
        self.node.set_up(own, shared=False)
        return Principal(self.id, person, f"Test {role}", role, self.shared, own)

    def write(self, path, before, after):
        with self.node.working_in(self.shared) as brain:
            change = Change(Actor(), Action.CAPTURE)
            change.write(path, before, after)
            commit(brain._store, None, change)

    def file(self, notes, space=None):
        """Write notes, and adopt them."""
        with self.node.working_in(space or self.shared) as brain:
            change = Change(Actor(), Action.CAPTURE)
            for path, text in notes.items():
                change.write(path, None, text)
            commit(brain._store, None, change)
            brain.adopt(list(notes))
