"""A path exists, or is a symlink to another."""

import contextlib
import os

from garner.upkeep.checks.machine import Content, Machine, MismatchError


def exists(machine: Machine, path: str) -> None:
    machine.existing(path)


def is_symlink(machine: Machine, path: str, target: str) -> None:
    link, wanted = machine.existing(path), machine.locate(target)
    if not os.path.islink(link):
        raise _not_a_link(machine, path, target)
    if os.readlink(link) != target and os.path.realpath(link) != os.path.realpath(wanted):
        sides = Content("the note", target.encode()), Content(path, os.fsencode(os.readlink(link)))
        raise MismatchError(f"{path} is a symlink to somewhere other than {target}", sides)


def _not_a_link(machine: Machine, path: str, target: str) -> MismatchError:
    """It is usually a copy, and then what matters is how far the two have drifted."""
    message = f"{path} is not a symlink to {target}"
    with contextlib.suppress(MismatchError, OSError):
        expected, found = machine.read(target), machine.read(path)
        if expected.data == found.data:
            return MismatchError(f"{message}, but has the same content")
        return MismatchError(f"{message}, but a file whose content differs", (expected, found))
    return MismatchError(message)
