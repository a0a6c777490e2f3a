"""A command succeeds, perhaps printing a text. It runs without a shell."""

import os
import shlex

from garner.upkeep.checks.machine import Content, Machine, MismatchError, run


def succeeds(machine: Machine, command: str, text: str = "") -> None:
    try:
        program, *arguments = map(os.path.expanduser, shlex.split(command))
    except ValueError:
        raise MismatchError(f"`{command}` is empty, or has a quote that isn't closed") from None
    code, output = run([program, *arguments])
    if code:
        raise MismatchError(f"`{command}` exited with {code}")
    if text.encode() not in output:
        sides = Content("the note", text.encode()), Content("the output", output)
        raise MismatchError(f"`{command}` didn't print “{text}”", sides)
