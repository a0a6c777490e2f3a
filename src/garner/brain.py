"""The one way in. The command line and the MCP server call nothing else."""

from typing import Self

from garner.facade.base import StrPath
from garner.facade.checking import Checking
from garner.facade.export import Export
from garner.facade.harvesting import Harvesting
from garner.facade.knowledge import Knowledge
from garner.facade.leaving import Leaving
from garner.facade.linting import Linting
from garner.facade.models import Models
from garner.facade.nightly import Nightly
from garner.facade.recall import Recall
from garner.facade.tending import Tending
from garner.facade.vetting import Vetting
from garner.rules.constitution import Actor
from garner.store.folder import FolderStore
from garner.store.tree import chosen_vault

OWNER = Actor()


class Brain(Nightly, Harvesting, Tending, Checking, Linting, Models, Leaving, Export, Knowledge, Recall, Vetting):
    """An actor and the spaces that it may reach. Writes go to the first. Threads may share one."""

    @classmethod
    def open(cls, vault: StrPath | None = None, *, actor: Actor = OWNER) -> Self:
        """Open a vault: the one given, else `GARNER_VAULT`, else the nearest folder up that holds `_garner/`."""
        store = FolderStore(cls.locate(vault))
        store.check()
        return cls(actor, [("vault", store)], store.root)

    @classmethod
    def init(cls, vault: StrPath | None = None, *, actor: Actor = OWNER) -> Self:
        """Set a folder up as a vault, if it isn't one, and open it. This vets nothing."""
        from garner.intake.setup import set_up

        actor.require_owner("set a vault up")
        store = FolderStore(cls.locate(vault))
        store.create()
        set_up(store, actor)
        return cls.open(store.root, actor=actor)

    @staticmethod
    def locate(vault: StrPath | None = None) -> StrPath:
        """The folder that `open` would use."""
        return chosen_vault(vault)
