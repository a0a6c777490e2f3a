"""The modules that a brief command puts off behave as ever once they are used."""

import annotationlib
import subprocess
import sys

import pytest

from garner.deferred import annotations

SCRIPT = r"""
import sys
from garner import deferred

deferred.load_libraries()
loaded = {"annotationlib", "ast", "inspect", "textwrap", "gettext", "typing_extensions"}.intersection(sys.modules)
assert not loaded, f"loading click and msgspec now uses {loaded}"

import typing

import click
import msgspec


class Plain(msgspec.Struct):
    sizes: list[int]


assert msgspec.json.decode(b'{"sizes": [1]}', type=Plain) == Plain([1])
assert "annotationlib" not in sys.modules, "a plain struct now needs more of annotationlib"


class Early(msgspec.Struct):
    one: Late
    other: typing.Optional["Late"] = None


class Late(msgspec.Struct):
    plain: "Plain"


given = {"plain": {"sizes": [2]}}
assert msgspec.convert({"one": given, "other": given}, Early) == Early(Late(Plain([2])), Late(Plain([2])))
assert isinstance(typing.ForwardRef("int"), typing.ForwardRef) and typing.ForwardRef("int").evaluate() is int
assert typing.get_type_hints(Late) == {"plain": Plain}
assert typing.NamedTuple("Pair", [("first", int)])(1).first == 1

assert click.Option(["--x"], help="  One\n    two").help == "One\ntwo"
assert msgspec.json.schema(list[int]) == {"type": "array", "items": {"type": "integer"}}
assert msgspec.toml.decode(b"a = 1") == {"a": 1}
import inspect

assert inspect.__file__
"""


CHANGED = "Python, click or msgspec no longer works as garner.deferred assumes. Mend or drop that stand-in."


def run(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def test_what_was_put_off_loads_when_it_is_needed():
    done = run("-c", SCRIPT)
    assert done.returncode == 0, f"{CHANGED}\n{done.stderr}"


LATER_LIBRARIES = """
from garner import deferred

deferred.load_libraries()
from typing import ForwardRef

import annotationlib, httpx2, pydantic, typing_extensions

assert ForwardRef is annotationlib.ForwardRef
httpx2.Client().close()


class Node(pydantic.BaseModel):
    below: list["Node"] = []


assert Node.model_validate({"below": [{}]}).below == [Node()]
"""


def test_libraries_that_load_later_meet_no_stand_in():
    done = run("-c", LATER_LIBRARIES)
    assert done.returncode == 0, f"{CHANGED}\n{done.stderr}"


def test_the_stand_in_for_annotationlib_matches_the_real_one():
    answers = annotations.answers()
    assert set(answers) <= set(annotationlib.__all__), CHANGED
    assert vars(answers["Format"]) == {format.name: format.value for format in annotationlib.Format}, CHANGED


@pytest.mark.parametrize("arguments", [["search", "--help"], ["search", "--limit", "0", "x"], ["read", "a", "b", "c"]])
def test_click_says_the_same_with_and_without_the_stand_ins(arguments):
    brief, plain = run("-m", "garner", *arguments), run("-c", "from garner.cli import main; main()", *arguments)
    assert "Usage: garner" in plain.stdout + plain.stderr
    assert (brief.returncode, brief.stdout, brief.stderr) == (plain.returncode, plain.stdout, plain.stderr), CHANGED


@pytest.mark.parametrize("command", [["search", "--keyword", "kiln"], ["capture", "Buy clay."]])
def test_a_brief_command_loads_nothing_that_was_put_off(vault, brain, command):
    vault.write("Kiln.md", "The kiln is hot.\n")
    brain.adopt(".")
    brain.sync(keyword=True)
    program = [sys.executable, "-X", "importtime", "-m", "garner", *command, "--vault", str(brain.root)]
    report = subprocess.run(program, check=True, capture_output=True, text=True).stderr
    loaded = {line.rpartition("|")[2].strip() for line in report.splitlines()}
    assert "garner.facade.base" in loaded
    assert not loaded & {"ast", "inspect", "garner.brain", "garner.cli.remote", "garner.server"}
