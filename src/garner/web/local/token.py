"""The agents' token for one vault. It is kept, so that a host's settings still work after a restart."""

import secrets

from garner.brain import Brain
from garner.errors import VaultError
from garner.home import local_folder, write_private


class AgentToken:
    def __init__(self, brain: Brain) -> None:
        self._file = local_folder(str(brain.root)) / "agent-token"

    def read(self) -> str:
        """From the file each time, so that a running server drops a replaced token at once."""
        try:
            return self._file.read_text(encoding="ascii").strip() or self.replace()
        except OSError, UnicodeError:
            return self.replace()

    def replace(self) -> str:
        token = f"garner_{secrets.token_urlsafe(32)}"
        try:
            write_private(self._file, token.encode())
        except OSError as error:
            raise VaultError(f"The agents' token can't be kept under GARNER_HOME: {error}. Check its disk.") from error
        return token
