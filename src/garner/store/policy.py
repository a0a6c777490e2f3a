"""A space's policy, read straight from its store."""

from garner.errors import NotFoundError, PolicyError
from garner.rules.constitution import POLICY_PATH
from garner.rules.policy import Policy
from garner.store.protocol import Store


def read_policy_text(store: Store) -> bytes:
    try:
        return store.read(POLICY_PATH)
    except NotFoundError:
        store.check()
        raise PolicyError(
            f"{POLICY_PATH} is missing, so nothing is cited or written. Let syncing finish or restore it, "
            "or run `garner init` to write a new one."
        ) from None


def read_policy(store: Store) -> Policy:
    from garner.rules.policy_file import parse_policy

    return parse_policy(read_policy_text(store))
