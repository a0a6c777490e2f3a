"""People of one tenant, each of whose calls is a request of its own to a real node."""

from functools import cached_property

from msgspec.structs import replace
from node_support import Tenant

from garner.errors import NotFoundError
from garner.rules.constitution import POLICY_PATH, Action, Actor
from garner.server.principal import TeamRole
from garner.store.change import Change, commit


class Caller:
    """Stands where a Brain would."""

    def __init__(self, node, principal, space="team"):
        self.node, self.principal, self.space = node, principal, space

    @property
    def mine(self):
        return Caller(self.node, self.principal, "mine")

    @property
    def agent(self):
        return Caller(self.node, replace(self.principal, role=TeamRole.AGENT, name="Scout"), self.space)

    def __getattr__(self, name):
        def call(*arguments, **options):
            with self.node.visit(self.principal, self.space) as brain:
                return getattr(brain, name)(*arguments, **options)

        return call

    def write(self, path, text):
        """As an import would: the file is there, and nobody has vetted it."""
        with self.node.working_in(self._id) as brain:
            try:
                before = brain._store.read(path).decode()
            except NotFoundError:
                before = None
            change = Change(Actor(), Action.CAPTURE)
            change.write(path, before, text)
            commit(brain._store, None, change)

    def file(self, path, text):
        self.write(path, text)
        self.adopt(path)

    def rule(self, settings):
        self.write(POLICY_PATH, f"---\n{settings}\n---\n")

    def stored(self):
        """All that the database holds of the space worked in."""
        with self.node.working_in(self._id):
            records = self.node.serving.rows("SELECT body FROM records UNION ALL SELECT data FROM present")
            return b"\n".join(bytes(body) for (body,) in records).decode()

    @property
    def _id(self):
        return self.principal.own if self.space == "mine" else self.principal.shared


class Crew:
    def __init__(self, node):
        self.node, self.tenant = node, Tenant(node)
        self.owner = Caller(node, replace(self.tenant.owner, name="Olive"))

    def add(self, name, role):
        return Caller(self.node, replace(self.tenant.add(TeamRole(role)), name=name))

    reviewer = cached_property(lambda self: self.add("Rafi", "reviewer"))
    member = cached_property(lambda self: self.add("Mina", "member"))
    reader = cached_property(lambda self: self.add("Remy", "read-only"))
