import pytest
from support import CONTRACT


@pytest.fixture
def stocked(vault):
    """Each way of taking trust away has been used. Only Adopted.md and Contract.md may be cited for `kiln`."""
    for name in ("Adopted", "Undone", "Waiting"):
        vault.write(f"{name}.md", f"The kiln of {name}.\n")
    for name in ("Contract", "Demoted"):
        vault.write(f"{name}.md", f"{CONTRACT}The kiln of {name}.\n")
    with vault.open() as brain:
        brain.adopt("Adopted.md")
        brain.demote("Demoted.md")
        brain.capture("A scribble on the kiln.")
        brain.remember("Ada", "likes", "tea")
        adoption = brain.adopt("Undone.md").id
        brain.sync(keyword=True)
        brain.undo(adoption)
    return vault
