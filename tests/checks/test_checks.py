import os
import shlex
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest
from support import CONTRACT, citable, needs_program, stored

from garner.errors import InputError, RefusedError
from garner.mcp.pages import page_reply
from garner.mcp.replies import reading_reply, search_reply
from garner.upkeep.checks import machine

pytestmark = pytest.mark.usefixtures("home")


def outcome(vault, brain, check):
    vault.write("Machine.md", f"{CONTRACT}A claim. <!-- check: {check} -->\n")
    (result,) = brain.check().checks
    return result


def git(folder, *arguments):
    identity = ["-c", "user.name=Ada", "-c", "user.email=ada@example.invalid"]
    subprocess.run(["git", *identity, "-C", folder, *arguments], check=True, capture_output=True)


@pytest.mark.parametrize(
    ("check", "state", "said"),
    [
        ("~/.zshrc exists", "passed", ""),
        ("Machine.md exists", "passed", ""),
        ('"~/my pots" exists', "failed", "doesn't exist"),
        ("`$HOME/.zshrc` is a symlink to ~/dotfiles/zshrc", "passed", ""),
        ("~/.zshrc is a symlink to dotfiles/zshrc", "passed", ""),
        ("~/.zshrc is a symlink to ~/dotfiles", "failed", "somewhere other"),
        ("~/.zshrc matches ~/dotfiles/zshrc", "passed", ""),
        ("~/.zshrc matches Machine.md", "failed", "differs"),
        ("~/.zshrc contains alias k=kiln", "passed", ""),
        ('~/.zshrc contains "tenmoku"', "failed", "doesn't contain"),
        ("~/pipe contains x", "failed", "not a regular file"),
        ("~/huge contains x", "failed", "over 4 MB"),
        ("~/loop exists", "failed", "can't be checked"),
        ("~/.zshrc is fine", "bad", "PATH exists"),
    ],
)
def test_each_kind(vault, brain, home, check, state, said):
    os.mkfifo(home / "pipe")
    (home / "loop").symlink_to("loop")
    (home / "huge").write_bytes(b"x" * (machine.MAX_BYTES + 1))
    result = outcome(vault, brain, check)
    assert (result.state, result.line) == (state, 6) and said in result.message


def test_git_is_read_without_its_hooks_or_filters(vault, brain, home):
    needs_program("git")
    repository, trace = home / "dotfiles", home / "ran"
    git(repository, "init", "-b", "main")
    git(repository, "add", ".")
    git(repository, "commit", "-m", "Start")
    (repository / ".gitattributes").write_text("* filter=x diff=x\n")
    for setting in ("filter.x.smudge", "filter.x.clean", "diff.x.textconv", "core.fsmonitor"):
        git(repository, "config", setting, f"touch {trace}")
    assert outcome(vault, brain, "~/dotfiles is on branch main").state == "passed"
    assert "+main" in outcome(vault, brain, "~/dotfiles is on branch work").difference
    assert outcome(vault, brain, "~/.zshrc matches itself at main").state == "passed"
    assert "isn't a branch" in outcome(vault, brain, "~/.zshrc matches itself at --help").message
    (repository / "zshrc").write_text("alias k=kiln\n")
    assert "-export GLAZE" in outcome(vault, brain, "~/.zshrc matches ~/dotfiles/zshrc at HEAD").difference
    assert not trace.exists()


def test_a_failure_marks_citations_and_its_difference_reaches_only_the_owner(vault, brain, agent, home):
    check = "<!-- check: ~/.zshrc is a symlink to ~/dotfiles/zshrc -->"
    vault.write(
        "Laptop.md", f"{CONTRACT}Mine.\n\nShell:: zsh from the dotfiles {check}\n\n# Other\n\nThe kiln is electric.\n"
    )
    (home / ".zshrc").unlink()
    (home / ".zshrc").write_text("alias k=kiln\nexport API_KEY=madeup1234madeup\n")
    (finding,) = brain.check().findings
    assert "-export GLAZE=celadon\n+export API_KEY=[redacted]" in finding.difference
    assert brain.page("Laptop").claims[0].evidence[0].failing == ((8, 8),)
    assert any(hit.failing for hit in brain.ask("What is the Laptop's shell?", keyword=True).citations)
    assert not brain.search("electric", keyword=True).hits[0].failing
    replies = [
        search_reply(agent.search("zsh", keyword=True), "zsh", 2000),
        reading_reply(agent.read("Laptop"), 1, 0, 2000),
        page_reply(agent.page("Laptop"), 2000),
    ]
    assert all("FAILING" in reply and "celadon" not in reply for reply in replies)
    assert b"celadon" not in b"".join(stored(vault).values())
    with pytest.raises(RefusedError):
        agent.check()
    vault.write("Moved.md", vault.read("Laptop.md").replace("Shell::", "First.\n\nShell::"))
    vault.delete("Laptop.md")
    assert agent.read("Moved").failing == ((10, 10),)
    (home / ".zshrc").unlink()
    (home / ".zshrc").symlink_to("dotfiles/zshrc")
    assert not brain.status().warnings and not agent.read("Moved").failing


def test_only_vetted_checks_of_this_machine_run(vault, brain):
    gone = "<!-- check: ~/gone exists -->"
    vault.write("Inbox/clip.md", f"Clipped. {gone}\n")
    vault.write("Code.md", f"{CONTRACT}Write `{gone}`.\n\n```\n{gone}\n```\n\nX %% check on attic: ~/gone exists %%\n")
    vault.write("Signed.md", f"{CONTRACT}Mine.\n\n## 2027-01-01 — Claude\n\nTheirs. {gone}\n")
    assert [one.state for one in brain.check().checks] == ["elsewhere", "unvetted", "unvetted"]
    assert [one.state for one in brain.add_check("Inbox/clip.md:1", "~/gone exists").checks] == ["failed"]
    assert brain.add_check("Code.md", "~/gone exists", machine="Studio.local").findings


@pytest.mark.parametrize("place", ["", ":4", ":6", ":10", ":12", ":16"])
def test_adding_a_check_unvets_nothing_and_can_be_undone(vault, brain, place):
    body = "---\nk: v\n---\n# Map\n\n- One ^id\n\n| a | b |\n|---|---|\n| 1 | 2 |\n\n```\nx\n```\n\nEnd"
    vault.write("Map.md", text := "\ufeff" + body.replace("\n", "\r\n"))
    brain.adopt("Map.md")
    before = citable(brain, "Map.md").split()
    report = brain.add_check(f"Map.md{place}", "~/.zshrc exists")
    assert [one.state for one in report.checks] == ["passed"]
    assert citable(brain, "Map.md").split() == before and not brain.read("Map.md").edits_waiting
    assert brain.add_check("Map.md", "~ exists").change and not brain.add_check("Map.md", "~ exists").change
    brain.undo(brain.log()[0].id)
    brain.undo(report.change)
    assert vault.read("Map.md") == text


@pytest.mark.parametrize("check", ["~/a contains -->", "~/a contains password=hunter2x", "nonsense", "a\nb exists"])
def test_what_cannot_be_added_is_refused(vault, brain, check):
    vault.write("Map.md", "Text.\n")
    with pytest.raises(InputError):
        brain.add_check("Map.md:1", check)
    assert vault.read("Map.md") == "Text.\n"


def test_a_command_runs_only_where_that_exact_check_is_allowed(vault, brain, home, monkeypatch, tmp_path):
    python = shlex.quote(sys.executable)
    check = f"""`{python} -c "open('ran', 'w'); print('hot')"` prints hot"""
    waiting = outcome(vault, brain, check)
    assert waiting.state == "not-allowed" and not (home / "ran").exists()
    assert brain.allow_check(waiting.id).checks[0].state == "passed"
    (home / "ran").unlink()
    brain.status()
    assert outcome(vault, brain, check + "ter").state == "not-allowed" and not (home / "ran").exists()
    monkeypatch.setattr(machine, "MAX_SECONDS", 0.2)
    slow = outcome(vault, brain, f"`{python} -c 'import time; time.sleep(60)'` succeeds")
    assert "didn't finish" in brain.allow_check(slow.id).findings[0].message
    assert brain.status().warnings
    assert brain.disallow_check("all").checks[0].state == "not-allowed" and not brain.status().warnings


def test_a_url_is_fetched_only_when_allowed_and_no_redirect_is_followed(vault, brain, monkeypatch):
    asked = []

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            asked.append(self.path)
            self.send_response(302 if self.path == "/moved" else 200)
            self.send_header("Location", "/up")
            self.end_headers()
            self.wfile.write(b"kiln is up")

    monkeypatch.setenv("no_proxy", "*")
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        for check, state in {
            "up contains is up": "passed",
            "up contains down": "failed",
            "moved responds": "failed",
        }.items():
            waiting = outcome(vault, brain, f"http://127.0.0.1:{server.server_port}/{check}")
            assert brain.allow_check(waiting.id).checks[0].state == state
        server.shutdown()
    assert asked == ["/up", "/up", "/moved"]


def test_suggestions_follow_edits_renames_and_demotion(vault, brain):
    def suggested():
        return [(one.path, one.check) for one in brain.checks().suggestions]

    vault.write("B.md", CONTRACT + "~/b is on branch main.\n")
    assert suggested() == [("B.md", "~/b is on branch main")]
    vault.write("A.md", CONTRACT + "~/a is on branch main.\n")
    assert suggested() == [("A.md", "~/a is on branch main"), ("B.md", "~/b is on branch main")]
    (vault.path / "B.md").rename(vault.path / "C.md")
    brain.demote("A.md")
    assert suggested() == [("C.md", "~/b is on branch main")]


def test_sentences_suggest_checks(vault, brain):
    lines = [
        "`~/.zshrc` is a symlink to `~/dotfiles/zshrc`.",
        "~/.vimrc -> ~/dotfiles/vimrc (symlink)",
        "~/dotfiles is on branch main.",
        "Photos live in `~/My Pictures`.",
        "If ~/a is a symlink to ~/b, stop.",
        "~/a is not a symlink to ~/b.",
    ]
    vault.write("Map.md", CONTRACT + "".join(f"- {line}\n" for line in lines))
    assert [one.check for one in brain.check().suggestions] == [
        "~/.zshrc is a symlink to ~/dotfiles/zshrc",
        "~/.vimrc is a symlink to ~/dotfiles/vimrc",
        "~/dotfiles is on branch main",
        '"~/My Pictures" exists',
    ]
    report = brain.accept_checks("all")
    assert [one.line for one in report.findings] == [7, 8, 9] and not report.suggestions
