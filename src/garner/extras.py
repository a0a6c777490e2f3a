"""How to install an optional part into the environment that Garner is running in."""

import shlex
import sys
from pathlib import Path

_DISTRIBUTION = "garner-brain"


def missing(what: str, extra: str) -> str:
    """Names the extra's own packages, so that nothing called Garner is fetched from a package index."""
    from importlib.metadata import requires

    listed = (line.partition(";") for line in requires(_DISTRIBUTION) or ())
    packages = [package.strip() for package, _, marker in listed if extra in shlex.split(marker)]
    is_pipx = Path(sys.prefix, "pipx_metadata.json").exists()
    install = ["pipx", "inject", _DISTRIBUTION] if is_pipx else [sys.executable, "-m", "pip", "install"]
    return f"{what} needs the `{extra}` extra. Install it with `{shlex.join([*install, *packages])}`."
