"""Playbooks for agents, served only as approved."""

from garner.facade.base import Base


class Skills(Base):
    pass
