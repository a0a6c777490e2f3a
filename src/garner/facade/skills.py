"""Playbooks for agents, served only as approved."""

import contextlib
import os
from collections.abc import Callable
from typing import TYPE_CHECKING, Self

from garner.errors import GarnerError
from garner.facade.base import Base, day_of
from garner.rules.layout import SKILL_INSTALLS

if TYPE_CHECKING:
    from datetime import date

    from garner.hosts.skills import Installed
    from garner.index.space import Space
    from garner.learning.skills import Notice
    from garner.learning.skills.acts import SkillChange
    from garner.learning.skills.proposals import Offered
    from garner.learning.skills.views import Overview, Past, Served
    from garner.progress import StageProgress


class Skills(Base):
    def skills(self) -> list[Served]:
        """The approved revision of each skill. Of two with one name, that of the space worked in."""
        from garner.learning.skills.views import served

        found = [skill for space in reversed(self.spaces) for skill in self.working_in(space)._changing(served)]
        return sorted({skill.name: skill for skill in found}.values(), key=lambda skill: skill.name)

    def skill(self, name: str) -> Served:
        """Load one. An agent's call counts as a use."""
        from garner.learning.skills.views import load

        def loaded(brain: Self) -> Served:
            return brain._changing(lambda space: load(space, brain.actor, name.strip(), day_of(None)), looks=True)

        return self._either(self, self.working_in(self.spaces[-1]), loaded)

    def propose_skill(self, text: str, *, why: str = "") -> Offered:
        """Offer a whole SKILL.md, new or changed, as a card. A change to one's own skill stays one's own."""
        from garner.learning.skills.format import cleaned, parse
        from garner.learning.skills.proposals import propose
        from garner.learning.skills.records import served

        brain = self
        if (mine := self._mine) is not self and (own := mine._changing(served)):
            name = parse(cleaned(text)).front.name
            brain = mine if name in own and name not in self._changing(served) else self
        return brain._changing(lambda space: propose(space, brain.actor, text, why))

    def skill_overview(self, *, today: date | str | None = None) -> Overview:
        """Every skill with its cards, the notices that wait, what is stale, and the hosts that are kept current."""
        from msgspec.structs import replace

        from garner.learning.skills.views import overview

        def look(space: Space) -> Overview:
            space.project()
            hosts = _update_hosts(space)
            return replace(overview(space, day_of(today)), hosts=sorted(hosts.folders), problems=hosts.problems)

        return self._looking("list skills that aren't approved", look)

    def skill_history(self, name: str) -> list[Past]:
        """Its revisions, oldest first."""
        from garner.learning.skills.views import history

        return self._looking("read a skill's history", lambda space: history(space, name))

    def skill_diff(self, name: str, old: int | str | None = None, new: int | str | None = None) -> str:
        """From revision `old` to `new` or the approved one. With neither, from the approved one to the file."""
        from garner.learning.skills.views import diff

        return self._looking("compare a skill's revisions", lambda space: diff(space, name, old, new))

    def restore_skill(self, name: str, revision: int | str | None = None) -> SkillChange:
        """Serve an earlier revision, by default the last approved, and put its text in the file."""
        from garner.learning.skills.acts import restore

        return self._deciding("restore a skill", lambda space: restore(space, self.actor, name, revision))

    def delete_skill(self, name: str) -> SkillChange:
        """Stop serving it and remove its file. Its revisions stay."""
        from garner.learning.skills.acts import delete

        return self._deciding("delete a skill", lambda space: delete(space, self.actor, name))

    def keep_skill(self, name: str) -> SkillChange:
        """Say that an old or unused skill still holds."""
        from garner.learning.skills.acts import keep

        return self._deciding("keep a skill", lambda space: keep(space, self.actor, name))

    def skill_notices(self) -> list[Notice]:
        """Each change to what agents are served, oldest first."""
        from garner.learning.skills import notices

        return self._looking("read notices", notices)

    def acknowledge_skills(self, notice_or_skill: str | None = None) -> SkillChange:
        """Mark one notice, one skill's or all as seen."""
        from garner.learning.skills.acts import acknowledge

        return self._deciding("acknowledge a notice", lambda space: acknowledge(space, self.actor, notice_or_skill))

    def install_skills(self, host: str | None = None) -> Installed:
        """Put the approved skills into a host's folder, and keep them current. With no host, only update."""
        self._require_machine("install skills")
        return self._deciding("install skills", lambda space: _update_hosts(space, add=host))

    def uninstall_skills(self, host: str) -> Installed:
        """Take out what `install_skills` put there."""
        self._require_machine("uninstall skills")
        return self._deciding("uninstall skills", lambda space: _update_hosts(space, remove=host))

    def _deciding[Result](
        self, doing: str, decide: Callable[[Space], Result], progress: StageProgress | None = None
    ) -> Result:
        """Approving, undoing, forgetting and another machine can all change a skill, so hosts follow every act."""
        result = super()._deciding(doing, decide, progress)
        if os.path.exists(f"{self._spaces[0].local}/{SKILL_INSTALLS}"):
            with contextlib.suppress(GarnerError):  # the act is done; `skill_overview` tells what is wrong
                self._changing(_update_hosts)
        return result


def _update_hosts(space: Space, add: str | None = None, remove: str | None = None) -> Installed:
    from garner.hosts.skills import update
    from garner.learning.skills.format import for_host
    from garner.learning.skills.records import served

    texts = {name: for_host(revision.text, revision.number) for name, revision in served(space).items()}
    return update(space.local, texts, add, remove)
