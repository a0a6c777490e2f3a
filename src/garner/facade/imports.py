"""Mail, calendars, contacts and documents."""

from garner.facade.base import Base


class Imports(Base):
    pass
