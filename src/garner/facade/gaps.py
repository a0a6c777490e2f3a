"""What the brain couldn't answer, and what people thought of what it did."""

from garner.facade.base import Base


class Gaps(Base):
    pass
