import subprocess
import time
from datetime import datetime, timedelta

import time_machine
from support import CONTRACT, needs_program

from garner.hosts.snapshot import recalled


def settled_status(vault, garner):
    """Files that were just written can't vouch for themselves, so it may take a second run to be kept."""
    for _ in range(5):
        time.sleep(0.05)
        printed = garner("status").stdout
        if recalled(["--vault", str(vault.path)]):
            return printed
    raise AssertionError("the status was never kept")


def test_it_says_what_is_new_and_what_has_gone_unfixed(vault, brain, home):
    vault.write("Secret map.md", f"{CONTRACT}Here. <!-- check: ~/gone exists -->\n")
    status = brain.status()
    assert status.line == status.for_agents == "Garner: 1 check FAILING (1 new). Next: garner check"
    assert status.warnings == ["Warning: Secret map.md:6 fails its check. ~/gone doesn't exist."]
    vault.append("Secret map.md", "\nThere. <!-- check: ~/lost exists -->\n")
    with time_machine.travel(datetime.now() + timedelta(days=5)):
        assert "2 checks FAILING (1 new, 1 unfixed for 5 days)" in brain.status().line


def test_a_stored_status_is_shown_only_while_nothing_has_changed(vault, garner, home, monkeypatch):
    needs_program("git")
    subprocess.run(["git", "init", "-q", "-b", "main", home / "dotfiles"], check=True)
    checks = "<!--\ncheck: ~/.zshrc contains kiln\ncheck: ~/dotfiles is on branch main\n-->"
    vault.write("Map.md", f"{CONTRACT}Here.\n{checks}\n")
    assert settled_status(vault, garner) == "Garner: nothing is waiting.\n"
    done = garner("status", "--json", env={"PYTHONPROFILEIMPORTTIME": "1"})
    assert '"warnings": []' in done.stdout and "msgspec" not in done.stderr and "click" not in done.stderr
    here = ["--vault", str(vault.path)]
    with time_machine.travel(datetime.now() + timedelta(days=1)):
        assert not recalled(here)
    with monkeypatch.context() as patch:
        patch.setenv("GARNER_MACHINE", "attic")
        assert not recalled(here)
    assert recalled(here) and not recalled([*here, "--help"])
    changes = {
        "doesn't contain": lambda: (home / "dotfiles/zshrc").write_text("alias k=oven\nexport GLAZE=celadon\n"),
        "not on branch": lambda: subprocess.run(
            ["git", "-C", home / "dotfiles", "checkout", "-qb", "work"], check=True
        ),
        "1 item to harvest": lambda: vault.write("New.md", "Fresh.\n"),
        "(2 new). Next": lambda: garner("adopt", "New.md"),
    }
    for said, change in changes.items():
        change()
        assert not recalled(here)
        assert said in settled_status(vault, garner)
