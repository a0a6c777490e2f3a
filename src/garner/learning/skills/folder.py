"""The files that people edit. They are inside `_garner/`, which is never indexed, so none can be cited as a note."""

from msgspec import Struct

from garner.errors import GarnerError, InputError, NotFoundError
from garner.index.forgotten import Forgotten
from garner.index.space import Space
from garner.learning.skills.format import cleaned, parse
from garner.rules.constitution import GARNER_FOLDER
from garner.rules.secrets import redact
from garner.store.change import Change

FOLDER = f"{GARNER_FOLDER}/skills"
FILE = "SKILL.md"


class File(Struct, frozen=True):
    raw: str | None = None  # None if it is missing or unreadable
    text: str = ""  # as it would be approved; empty if it is missing or has a problem
    problem: str | None = None


def path_of(name: str) -> str:
    return f"{FOLDER}/{name}/{FILE}"


def names(space: Space) -> list[str]:
    return listed(space, FOLDER)


def listed(space: Space, path: str) -> list[str]:
    """Every review comes here, so a linked folder mustn't stop it. Reading a file through the link says why."""
    try:
        return [name for name in space.store.names_in(path) if not name.startswith(".")]
    except GarnerError:
        return ["*"]


def read(space: Space, name: str) -> File:
    raw = None
    try:
        raw = space.store.read(path_of(name)).decode()
        text = cleaned(raw)
        if (stated := parse(text).front.name) != name:
            raise InputError(f"Its `name` is {stated}. Give the folder and the skill the same name.")
        require_unforgotten(space, text)
    except NotFoundError:
        return File()
    except UnicodeDecodeError:
        return File(problem="It isn't UTF-8. Save it as that.")
    except GarnerError as error:
        return File(raw, problem=str(error))
    return File(raw, text)


def require_unforgotten(space: Space, text: str) -> None:
    if Forgotten(space.db).shows_in(text):
        raise InputError("The skill names something that the owner had forgotten. Leave that out.")


def write(space: Space, change: Change, name: str, text: str) -> None:
    """No text removes the file. One is left alone if the record for undoing this couldn't, or mustn't, hold it."""
    file = read(space, name)
    if file.raw is None:
        if text and not file.problem:
            change.write(path_of(name), None, text)
    elif (file.problem or file.text != text) and _may_be_recorded(space, file.raw):
        saved = text.replace("\n", "\r\n") if "\r\n" in file.raw else text
        change.write(path_of(name), file.raw, "\ufeff" * file.raw.startswith("\ufeff") + saved if text else None)


def _may_be_recorded(space: Space, text: str) -> bool:
    return redact(text) == text and not Forgotten(space.db).shows_in(text)
