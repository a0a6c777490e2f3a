"""The one way in. The front ends call nothing but it, or one of its parts."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Self

from garner.facade.base import OWNER, StrPath
from garner.facade.export import Export
from garner.facade.harvesting import Harvesting
from garner.facade.hints import readable
from garner.facade.knowledge import Knowledge
from garner.facade.leaving import Leaving
from garner.facade.models import Models
from garner.facade.nightly import Nightly
from garner.facade.policies import Policies
from garner.facade.reach import Reach as Reach
from garner.facade.recall import Recall
from garner.facade.reporting import Reporting
from garner.facade.sharing import Sharing
from garner.facade.tending import Tending
from garner.facade.vetting import Vetting
from garner.facade.vitals import Vitals
from garner.rules.constitution import Actor
from garner.store.folder import FolderStore
from garner.store.protocol import FileInfo

if TYPE_CHECKING:
    from garner.intake.setup import Survey


@readable
class Brain(
    Nightly,
    Vitals,
    Reporting,
    Harvesting,
    Tending,
    Models,
    Leaving,
    Policies,
    Export,
    Sharing,
    Knowledge,
    Recall,
    Vetting,
):
    """An actor and the spaces that it may reach. It works in the first. Threads may share one."""

    @classmethod
    def init(cls, vault: StrPath | None = None, *, actor: Actor = OWNER) -> Self:
        """Set a folder up as a vault, if it isn't one, and open it. This vets nothing."""
        store, _ = cls._set_up(vault, actor)
        return cls.open(store.root, actor=actor)

    @classmethod
    def init_and_survey(cls, vault: StrPath | None = None, *, actor: Actor = OWNER) -> Survey:
        """`init` and `survey`, with one scan of the folder."""
        from garner.intake.setup import survey

        return survey(*cls._set_up(vault, actor))

    @classmethod
    def _set_up(cls, vault: StrPath | None, actor: Actor) -> tuple[FolderStore, Sequence[FileInfo]]:
        from garner.intake.setup import set_up

        actor.require_owner("set a vault up")
        store = FolderStore(cls.locate(vault))
        store.create()
        return store, set_up(store, actor)
