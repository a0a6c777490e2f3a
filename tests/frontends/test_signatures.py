"""What Python's own tools can tell a user of the library."""

import subprocess
import sys

SCRIPT = """
import inspect, pydoc, sys, typing
import garner
from garner import Brain

assert "filters: Filters | None = None" in pydoc.render_doc(Brain, renderer=pydoc.plaintext)
assert "garner.recall.results" not in sys.modules

assert inspect.signature(Brain.search).return_annotation is garner.SearchResult
assert typing.get_type_hints(Brain.search)["filters"] == garner.Filters | None
for name, method in inspect.getmembers(Brain, lambda member: inspect.isfunction(member) or inspect.ismethod(member)):
    assert "return" in typing.get_type_hints(method) or name.startswith("__annotate"), name
    inspect.signature(method)
for name in garner.__all__:
    typing.get_type_hints(getattr(garner, name))
"""


def test_every_signature_can_be_read_and_loads_its_types_only_then():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True)
