"""What a check can say. To add a kind, write its function in `kinds` and list its wording in KINDS."""

import re
from collections.abc import Callable
from functools import cache
from hashlib import sha256

from msgspec import Struct

from garner.errors import InputError
from garner.upkeep.checks.kinds import command, content, paths, repository, url

MAX_LENGTH = 1000

_QUOTED = r""""[^"]+"|'[^']+'|`[^`]+`|“[^”]+”"""
_SLOTS = {"URL": r"""(["'`<]?https?://\S+)""", "TEXT": r"(\S.*)", "COMMAND": f"({_QUOTED})"}
_WORD = rf"""(?!["'`<]?https?://)({_QUOTED}|[^\s"'`“]\S*)"""


class Kind(Struct, frozen=True):
    wording: str  # with a word in capitals for each argument
    test: Callable[..., None]
    needs_leave: bool = False  # it runs only where the owner has allowed it


KINDS = (
    Kind("PATH exists", paths.exists),
    Kind("PATH is a symlink to PATH", paths.is_symlink),
    Kind("PATH matches PATH", content.matches),
    Kind("PATH matches PATH at REF", repository.matches_at),
    Kind("PATH contains TEXT", content.contains),
    Kind("PATH is on branch NAME", repository.is_on_branch),
    Kind("URL responds", url.responds, needs_leave=True),
    Kind("URL contains TEXT", url.responds, needs_leave=True),
    Kind("COMMAND succeeds", command.succeeds, needs_leave=True),
    Kind("COMMAND prints TEXT", command.succeeds, needs_leave=True),
)


class Check(Struct, frozen=True, array_like=True):
    text: str
    machine: str = ""  # the only one that runs it

    @property
    def digest(self) -> str:
        return sha256(f"{self.machine}\0{self.text}".encode(errors="replace")).hexdigest()

    @property
    def comment(self) -> str:
        return f"<!-- check{f' on {self.machine}' if self.machine else ''}: {self.text} -->"

    def parsed(self) -> tuple[Kind, list[str]]:
        if len(self.text) > MAX_LENGTH or not self.text.isprintable():
            raise InputError(f"A check is one line of at most {MAX_LENGTH:,} visible characters.")
        for kind in KINDS:
            if found := _pattern(kind.wording).fullmatch(self.text):
                return kind, [_unquoted(word) for word in found.groups()]
        forms = "; ".join(kind.wording for kind in KINDS)
        raise InputError(f"“{self.text}” isn't a check. Quote what has spaces, and write one of: {forms}.")


@cache
def _pattern(wording: str) -> re.Pattern[str]:
    return re.compile(" +".join(_SLOTS.get(word, _WORD) if word.isupper() else word for word in wording.split()))


def _unquoted(word: str) -> str:
    return word[1:-1] if re.fullmatch(rf"{_QUOTED}|<http\S+>", word) else word
