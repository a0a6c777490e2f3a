"""What the brain couldn't answer: one gap for each thing wanted, however often and in whatever words."""

from garner.learning.gaps.listing import Gap, Recurring, closed_questions, listed, recurring
from garner.learning.gaps.mining import Mined, mine

__all__ = ["Gap", "Mined", "Recurring", "closed_questions", "listed", "mine", "recurring"]
