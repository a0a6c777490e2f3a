"""Editing the policy, for a space that has no folder to edit it in."""

from msgspec import Struct

from garner.errors import InputError, PolicyError, StaleError
from garner.facade.base import Base
from garner.rules.constitution import POLICY_PATH, Action


class PolicyFile(Struct, frozen=True):
    text: str
    hash: str


class Policies(Base):
    def policy_file(self) -> PolicyFile:
        """The policy as it is written, even if it can't be used."""
        from garner.store.change import content_hash

        self.actor.require_owner("read the whole policy")
        data = self._store.read(POLICY_PATH)
        return PolicyFile(data.decode(errors="replace"), content_hash(data))

    def set_policy(self, text: str, hash: str) -> None:
        """Replace the policy that had this hash. One that couldn't be used is refused."""
        from garner.rules.policy_file import parse_policy
        from garner.store.change import Change, commit

        earlier, change = self.policy_file(), Change(self.actor, Action.POLICY)
        try:
            parse_policy(text.encode())
        except PolicyError as error:
            raise InputError(f"{str(error).rpartition('. ')[0]}. The policy was not changed.") from None
        if earlier.hash != hash:
            raise StaleError("The policy changed after you opened it. Open it again, and make your change there.")
        if text != earlier.text:
            change.write(POLICY_PATH, earlier.text, text)
            commit(self._store, None, change)
