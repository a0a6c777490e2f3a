"""What a scheduler starts: `python -m garner.hosts.nightly HOME VAULT [--if-due]`.

Schedulers differ in what they can pass on and keep, so the environment and the log are handled here, once.
"""

import json
import os
import subprocess
import sys
from datetime import datetime, timedelta
from pathlib import Path

from garner.home import local_folder

HOUR = 3
LOG = "nightly.log"
ENVIRONMENT = "nightly-environment.json"


def main(home: str, vault: str, *options: str) -> int:
    os.environ["GARNER_HOME"] = home
    local = local_folder(vault)
    if "--if-due" in options and not is_due(local / LOG, datetime.now()):
        return 0
    with open(local / LOG, "wb") as log:
        command = [sys.executable, "-P", "-m", "garner", "nightly", "--vault", vault]
        environment = {**os.environ, **_carried(local / ENVIRONMENT)}
        return subprocess.run(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=environment).returncode


def is_due(log: Path, now: datetime) -> bool:
    """Whether nothing has run since the hour last came round."""
    due = (now - timedelta(hours=HOUR)).replace(hour=HOUR, minute=0, second=0, microsecond=0)
    return not (log.exists() and due <= datetime.fromtimestamp(log.stat().st_mtime) <= now)


def _carried(path: Path) -> dict[str, str]:
    try:
        return dict(json.loads(path.read_bytes()))
    except OSError, ValueError:
        return {}


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
