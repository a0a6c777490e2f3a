"""A space's policy, read straight from its store."""

from garner.errors import InputError, NotFoundError, PolicyError, VaultError
from garner.rules.constitution import MICTLAN_POLICY_PATH, POLICY_PATH
from garner.rules.policy import Policy
from garner.store.protocol import Store

_EVICTED_MICTLAN_POLICY = "{0}/.{2}.icloud".format(*MICTLAN_POLICY_PATH.rpartition("/"))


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

    policy = parse_policy(read_policy_text(store))
    if (mictlan := _read_if_there(store, MICTLAN_POLICY_PATH)) is not None:
        from garner.rules.policy_mictlan import narrowed

        return narrowed(policy, mictlan)
    if _read_if_there(store, _EVICTED_MICTLAN_POLICY) is not None:
        raise PolicyError(
            f"{MICTLAN_POLICY_PATH} isn't downloaded from iCloud. Nothing is cited or written until it is."
        )
    return policy


def _read_if_there(store: Store, path: str) -> bytes | None:
    try:
        return store.read(path)
    except (NotFoundError, InputError):  # what lies behind a symbolic link is not in the vault
        return None
    except VaultError as error:
        raise PolicyError(f"{error} Nothing is cited or written until it is fixed.") from error
