"""The owner's rules. They may tighten the constitution, and open only the few defaults that it lists."""

from collections.abc import Callable
from functools import lru_cache
from typing import Annotated, Literal, get_args

from msgspec import Meta, Struct

from garner.errors import RefusedError
from garner.rules.constitution import (
    CONTRACT_TYPES,
    GARNER_FOLDER,
    KNOWN_AGENTS,
    MAX_NOTE_MB,
    Action,
    Actor,
    Sensitive,
    Way,
)
from garner.rules.folders import listed_folder

CAPTURE_FOLDERS = (
    "Inbox", "Fleeting", "Fleeting Notes", "Scratch", "Scratchpad", "Draft", "Drafts", "Clippings",
    "Web Clippings", "Templates", "Daily", "Dailies", "Daily Notes", "Daily Logs", "Journal", "Journals",
)  # fmt: skip

Language = Literal[
    "arabic", "danish", "dutch", "english", "finnish", "french", "german", "greek", "hungarian", "italian",
    "norwegian", "portuguese", "romanian", "russian", "spanish", "swedish", "tamil", "turkish",
]  # fmt: skip


Keepsake = Literal["decision", "fact", "section"]


class Policy(Struct, frozen=True, forbid_unknown_fields=True):
    version: Annotated[int, Meta(ge=1)] = 1
    inbox: Annotated[str, Meta(min_length=1)] = "Inbox"
    capture_folders: tuple[str, ...] = CAPTURE_FOLDERS
    private_folders: tuple[str, ...] = ("Private", "Private Notes")
    ignore: tuple[str, ...] = ()
    agents: tuple[str, ...] = ()
    agents_may_capture: bool = True
    ways: tuple[Way, ...] = tuple(Way)
    contract_types: tuple[str, ...] = CONTRACT_TYPES
    max_note_mb: Annotated[int, Meta(ge=1, le=MAX_NOTE_MB)] = MAX_NOTE_MB
    reply_tokens: Annotated[int, Meta(ge=1000, le=20_000)] = 4000
    language: Language = "english"
    single_valued: tuple[str, ...] = ()
    agents_may_write: tuple[Sensitive, ...] = ()
    cards_per_producer: Annotated[int, Meta(ge=1, le=1000)] = 20
    signature: str = "## {date} — {agent}"
    protected_paths: tuple[str, ...] = ()
    off_limits: tuple[str, ...] = ()
    suppressed_sources: tuple[str, ...] = ()
    retention_days: Annotated[int, Meta(ge=1)] = 180
    worth_keeping: tuple[Keepsake, ...] = get_args(Keepsake)
    proactive_delivery: bool = True

    def __post_init__(self) -> None:
        if wider := [name for name in self.contract_types if name not in CONTRACT_TYPES]:
            raise ValueError(
                f"`contract_types` may only leave out some of {', '.join(CONTRACT_TYPES)}, not add {wider[0]}"
            )
        self.ignores("any")  # compiles the patterns, which may be malformed
        if any(part[:1] in ("", ".") or part == GARNER_FOLDER for part in self.inbox.split("/")):
            raise ValueError("`inbox` must be a visible folder inside the vault, such as Inbox")

    @property
    def max_note_bytes(self) -> int:
        return self.max_note_mb * 1024 * 1024

    def capture_folder(self, folder: str) -> str | None:
        """The capture folder that holds this one. Where captures land always is one."""
        return listed_folder(folder, (*self.capture_folders, f"/{self.inbox}"))

    def private_folder(self, folder: str) -> str | None:
        return listed_folder(folder, self.private_folders)

    def ignores(self, path: str) -> bool:
        return bool(self.ignore) and _ignore_rule(self.ignore)(path.casefold())

    def names_agent(self, name: str) -> bool:
        return _agent_key(name) in map(_agent_key, (*KNOWN_AGENTS, *self.agents))

    def require(self, actor: Actor, action: Action) -> None:
        actor.require(action)
        if actor.is_agent and action in (Action.CAPTURE, Action.APPEND) and not self.agents_may_capture:
            raise RefusedError("The vault's policy doesn't let agents capture (`agents_may_capture`).")


@lru_cache(maxsize=16)
def _ignore_rule(patterns: tuple[str, ...]) -> Callable[[str], bool]:
    from pathspec import GitIgnoreSpec

    return GitIgnoreSpec.from_lines(pattern.casefold() for pattern in patterns).match_file


def _agent_key(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))
