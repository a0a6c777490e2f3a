"""The folder for all that is local to this machine. Nothing in it is ever synced."""

import hashlib
import os
from pathlib import Path


def home() -> Path:
    if named := os.environ.get("GARNER_HOME"):
        return Path(named).expanduser().absolute()
    import platformdirs

    return platformdirs.user_data_path("garner", appauthor=False)


def local_folder(identity: str) -> Path:
    """This machine's folder for one space. Indexes hold note text, so only the user may enter it."""
    folder = home() / "spaces" / hashlib.sha256(os.fsencode(identity)).hexdigest()[:16]
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
