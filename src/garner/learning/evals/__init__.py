"""The brain's own golden questions and the fail-closed negatives, held to a bar that was set beforehand."""

from garner.learning.evals.cases import add_case

__all__ = ["add_case"]
