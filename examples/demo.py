"""A tour of Garner on a scratch copy of the example vault. `make demo` runs it."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

VAULT = Path(__file__).parent / "household"
IMPORTS = Path(__file__).parent / "imports"
DAY = "2027-01-28"  # the family's calendar is of that winter, whenever the demo is run
SCRIBBLE = "Inbox/2am water thing.md"

TOUR = [
    ("Point Garner at a family's notes. It changes none of them.", ["init"]),
    ("Vouch for the notes as they stand. The Inbox and the daily notes stay out.", ["adopt", "."]),
    ("Bring in their mail, calendar and contacts, and trust them.", ["ingest", "../imports", "--trust"]),
    ("Index it all by meaning as well as by words. The first run downloads a small model.", ["sync"]),
    ("An answer comes with its source.", ["ask", "Where is the main water shutoff valve?"]),
    (
        "A half-asleep scribble says otherwise. The owner can look at it, but nothing cites it.",
        ["search", "water shutoff valve attic", "--unvetted", "--limit", "1"],
    ),
    ("Garner says why, and what would change that.", ["why", SCRIBBLE]),
    (
        "No note says this. Garner counts it from the calendar.",
        ["ask", "Who usually handles Tuesday pickup?", "--as-of", DAY],
    ),
    (
        "Nor this. It comes from the calendar and three mails.",
        ["ask", "What changed about swim this month?", "--as-of", DAY],
    ),
    ("What the notes don't say, Garner doesn't say either.", ["ask", "When does my passport expire?"]),
]


def main() -> None:
    with tempfile.TemporaryDirectory(prefix="garner-demo-") as scratch:
        vault = shutil.copytree(VAULT, Path(scratch, "household"))
        shutil.copytree(IMPORTS, Path(scratch, "imports"))
        env = os.environ | {"GARNER_HOME": str(Path(scratch, "home")), "GARNER_VAULT": str(vault)}
        for remark, arguments in TOUR:
            print(f"\n# {remark}\n$ garner {shlex.join(arguments)}", flush=True)
            command = [sys.executable, "-m", "garner", *arguments]
            # With no terminal to read from, `init` doesn't stop to ask which folders to adopt.
            if status := subprocess.run(command, cwd=vault, env=env, stdin=subprocess.DEVNULL).returncode:
                sys.exit(status)


if __name__ == "__main__":
    main()
