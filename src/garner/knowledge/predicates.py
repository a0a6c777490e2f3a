"""Which spellings are one predicate, and which predicates hold one value at a time."""

from functools import lru_cache

from garner.knowledge.names import name_key
from garner.rules.policy import Policy

_ONE_VALUE = ("lives in", "employer", "birthday")


@lru_cache(maxsize=4096)
def canonical(predicate: str) -> str:
    """The key by which predicates compare: `Works_At` and `employer` give the same."""
    return name_key(predicate)


def holds_one(key: str, policy: Policy) -> bool:
    return key in _ONE_VALUE or key in map(canonical, policy.single_valued)
