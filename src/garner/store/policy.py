"""A space's policy, read straight from its store."""

from garner.errors import InputError, NotFoundError, PolicyError, VaultError
from garner.rules.constitution import GARNER_FOLDER, MICTLAN_POLICY_PATH, POLICY_PATH, POLICY_PATHS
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
    for copy in rival_policies(store):
        policy = _within_rival(store, policy, copy)
    if (mictlan := _read_if_there(store, MICTLAN_POLICY_PATH)) is not None:
        from garner.rules.policy_mictlan import narrowed

        return narrowed(policy, mictlan)
    if _read_if_there(store, _EVICTED_MICTLAN_POLICY) is not None:
        raise PolicyError(
            f"{MICTLAN_POLICY_PATH} isn't downloaded from iCloud. Nothing is cited or written until it is."
        )
    return policy


def rival_policies(store: Store) -> list[str]:
    return [copy for path in POLICY_PATHS for copy in store.conflict_copies(path)]


def _within_rival(store: Store, policy: Policy, copy: str) -> Policy:
    from garner.rules.policy_file import parse_policy
    from garner.rules.policy_mictlan import narrowed
    from garner.rules.rivals import narrower

    if (data := _read_if_there(store, copy)) is None:
        return policy
    try:
        return narrower(policy, parse_policy(data)) if copy.startswith(GARNER_FOLDER) else narrowed(policy, data)
    except PolicyError as error:
        raise PolicyError(
            f"{copy} is a conflict copy of the policy that can't be read, and may be stricter. Nothing is cited or "
            "written until syncing finishes, or you move what you want into the policy and delete the copy."
        ) from error


def _read_if_there(store: Store, path: str) -> bytes | None:
    try:
        return store.read(path)
    except NotFoundError, InputError:  # what lies behind a symbolic link is not in the vault
        return None
    except VaultError as error:
        raise PolicyError(f"{error} Nothing is cited or written until it is fixed.") from error
