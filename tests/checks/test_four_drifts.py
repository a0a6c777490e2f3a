"""A map of a machine that has drifted in four ways, each of which only one layer can see."""

import os
from datetime import datetime

import time_machine

MAP = """---
date: 2031-03-01
---
# My machine

The backup drive holds 2 TB.

| Device | Holds |
|---|---|
| Backup drive | 4 TB |
| Laptop | 1 TB |

The setup steps are in [[Laptop setpu]].

The media server runs on port 8096.

`~/.zshrc` is a symlink to `~/dotfiles/zshrc`.
"""


def test_each_drift_is_found_by_the_right_layer(vault, brain, home):
    (home / ".zshrc").unlink()
    (home / ".zshrc").write_text("alias k=kiln\n")
    with time_machine.travel(datetime(2031, 3, 1, 12)):
        os.utime(vault.write("My machine.md", MAP), (datetime.now().timestamp(),) * 2)
        vault.write("Laptop setup.md", "Install the dotfiles first.\n")
        brain.adopt(".")
    with time_machine.travel(datetime(2031, 3, 20, 12)):
        vault.write("Daily/2031-03-12.md", "- The media server now runs on port 8920.\n")

        linted = {found.rule: found for found in brain.lint("My machine.md").findings}
        assert set(linted) == {"contradiction", "dead-link"}
        assert {linted["contradiction"].line, linted["contradiction"].other.line} == {6, 10}
        assert (linted["dead-link"].line, linted["dead-link"].fix) == (13, "Laptop setup.md")

        (suggestion,) = brain.check().suggestions
        (failure,) = brain.accept_checks(suggestion.id).findings
        assert failure.line == 17 and failure.difference.endswith("\n-export GLAZE=celadon")
        assert "is not a symlink" in brain.status().warnings[0]

        brain.tend("My machine.md")
        brain.approve([card for card in brain.review().cards if "8920" in card.text])
        port = vault.read("My machine.md").partition("The media server")[2].partition("\n")[0]
        assert port.index("8920") < port.index("8096") and "2031-03-12" in port
        assert brain.status().warnings
