"""Git repositories whose main branch is a source of truth."""

import os
from collections.abc import Iterable
from typing import TYPE_CHECKING, Self

from garner.errors import RefusedError
from garner.facade.base import Base, StrPath

if TYPE_CHECKING:
    from garner.intake.mirror.addresses import Addresses
    from garner.intake.mirror.keeper import Keeper
    from garner.intake.mirror.results import Listed, Removed, Synced
    from garner.progress import StageProgress


class Mirrors(Base):
    _mirror_addresses: Addresses | None = None

    def _fetching_from(self, addresses: Addresses) -> Self:
        """For a server's operator and workers, who alone hold a tenant's addresses. No request has them."""
        self._mirror_addresses = addresses
        return self

    def add_mirror(
        self,
        repository: StrPath,
        *,
        name: str | None = None,
        branch: str | None = None,
        folders: str | Iterable[str] = (),
        link: str | None = None,
        private: bool = False,
        progress: StageProgress | None = None,
    ) -> Synced:
        """Make the Markdown on a repository's main branch citable, and sync it. If that fails, nothing is kept.

        `link` is where a file is seen on the web, with `{path}` and perhaps `{commit}` in it.
        """
        from garner.intake.mirror.naming import Wish

        within = (folders,) if isinstance(folders, str) else tuple(folders)
        return self._mirrors().add(Wish(os.fspath(repository), name, branch, within, link, private), progress)

    def sync_mirrors(self, name: str | None = None, progress: StageProgress | None = None) -> list[Synced]:
        """Sync each mirror that was added on this machine, or one. One that fails stops no other, and loses nothing."""
        return self._mirrors().sync(name, progress)

    def mirrors(self) -> list[Listed]:
        """Each mirror, and the commit that it is synced as of."""
        return self._mirrors().listed()

    def remove_mirror(self, name: str) -> Removed:
        """Stop syncing a mirror, and citing its files."""
        return self._mirrors().remove(name)

    def _mirrors(self) -> Keeper:
        from garner.intake.mirror.addresses import OnThisMachine
        from garner.intake.mirror.keeper import Keeper

        self.actor.require_owner("manage mirrors")
        if self._mirror_addresses is None and self.root is None:
            raise RefusedError("On a server only its operator manages mirrors, with `garner server mirror`.")
        local = self._spaces[0].local
        return Keeper(self.actor, self._mirror_addresses or OnThisMachine(local), local, self._changing)
