"""Installed outside the checkout, from a wheel or a git URL, Garner does its main job.

Only Garner is installed. Its dependencies come from the running environment, which keeps this quick.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

CHECKOUT = Path(__file__).parent.parent


def run(*command, cwd, env=None):
    done = subprocess.run(command, cwd=cwd, env=env, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


def built_wheel(folder):
    # `build` makes the wheel from the sdist, so this also finds a file that the sdist lacks.
    # That the declared build requirements are enough is shown by pip, with the git URL.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", folder, CHECKOUT, cwd=folder)
    [wheel] = folder.glob("*.whl")
    return str(wheel)


def git_url(folder):
    """A repository of the files as they are now, so that uncommitted work is tested too."""
    shutil.copytree(CHECKOUT / "src", folder / "src", ignore=shutil.ignore_patterns("__pycache__"))
    for name in ["pyproject.toml", "README.md", "LICENSE", ".gitignore"]:
        shutil.copy(CHECKOUT / name, folder)
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run(*git, "init", cwd=folder)
    run(*git, "add", ".", cwd=folder)
    run(*git, "commit", "-m", "Snapshot", cwd=folder)
    return f"git+{folder.as_uri()}"


@pytest.mark.parametrize("source", [built_wheel, git_url])
def test_an_installed_copy_answers_from_vetted_notes(source, tmp_path, tmp_path_factory):
    site = tmp_path / "site"
    requirement = source(tmp_path_factory.mktemp("source"))
    run(
        sys.executable, "-m", "pip", "install", "--no-deps", "--no-compile", "--target", site, requirement, cwd=tmp_path
    )
    vault = shutil.copytree(CHECKOUT / "examples" / "household", tmp_path / "household")
    env = os.environ | {"PYTHONPATH": str(site), "GARNER_HOME": str(tmp_path / "home")}
    env.pop("PYTHONDONTWRITEBYTECODE", None)  # so that what is used is compiled once

    def garner(*arguments):
        return run(site / "bin" / "garner", *arguments, "--vault", vault, cwd=vault, env=env)

    imported = run(sys.executable, "-c", "import garner; print(garner.__file__)", cwd=vault, env=env)
    assert Path(imported.strip()) == site / "garner" / "__init__.py"
    assert (site / "garner" / "py.typed").is_file()

    garner("init")
    garner("adopt", ".")
    garner("sync")
    answer = json.loads(garner("ask", "Where is the main water shutoff valve?", "--json"))
    assert answer["status"] == "answered"
    assert {citation["path"] for citation in answer["citations"]} == {"House/Water shutoff.md"}
