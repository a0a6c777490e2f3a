"""The modules that a brief command puts off behave as ever once they are used."""

import subprocess
import sys

SCRIPT = r"""
import sys
from garner import deferred

deferred.load_libraries()
assert {"inspect", "platform", "textwrap", "gettext", "typing_extensions"}.isdisjoint(sys.modules)

import click
import msgspec

assert click.Option(["--x"], help="  One\n    two").help == "One\ntwo"
assert msgspec.json.schema(list[int]) == {"type": "array", "items": {"type": "integer"}}
assert msgspec.toml.decode(b"a = 1") == {"a": 1}
import inspect

assert inspect.__file__
"""


def test_what_was_put_off_loads_when_it_is_needed():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
