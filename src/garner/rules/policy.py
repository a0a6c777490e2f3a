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
    MICTLAN_POLICY_PATH,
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


SIGNATURE = "## {date} — {agent}"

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
    review_contracts: bool = False  # a contract only opens a card, as it always does in a team's space
    max_note_mb: Annotated[int, Meta(ge=1, le=MAX_NOTE_MB)] = MAX_NOTE_MB
    reply_tokens: Annotated[int, Meta(ge=1000, le=20_000)] = 4000
    language: Language = "english"
    single_valued: tuple[str, ...] = ()
    agents_may_write: tuple[Sensitive, ...] = ()
    cards_per_producer: Annotated[int, Meta(ge=1, le=1000)] = 20
    signature: str = SIGNATURE
    protected_paths: tuple[str, ...] = ()
    off_limits: tuple[str, ...] = ()
    suppressed_sources: tuple[str, ...] = ()
    retention_days: Annotated[int, Meta(ge=1, le=36_500)] = 180
    worth_keeping: tuple[Keepsake, ...] = get_args(Keepsake)
    proactive_delivery: bool = True
    time_zone: str = ""  # of the brain's calendar days; empty for the machine's own
    stale_task_days: Annotated[int, Meta(ge=1, le=36_500)] = 45
    stale_mark_days: Annotated[int, Meta(ge=1, le=36_500)] = 30
    untended_days: Annotated[int, Meta(ge=1, le=36_500)] = 90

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

    def protects(self, path: str) -> bool:
        """Whether agents may not write there. The rules themselves always are protected."""
        path = path.casefold()
        if path.startswith(GARNER_FOLDER + "/") or path == MICTLAN_POLICY_PATH:
            return True
        spellings = (path, path.removesuffix(".md"))
        return bool(self.protected_paths) and any(map(_ignore_rule(self.protected_paths), spellings))

    def off_limits_in(self, text: str) -> bool:
        if not self.off_limits:
            return False
        from garner.rules.policy_terms import names_topic

        return names_topic(text, self.off_limits)

    def suppresses(self, *names: str | None) -> bool:
        """Whether any of these hosts, projects, senders or calendars is suppressed."""
        if not self.suppressed_sources:
            return False
        from garner.rules.policy_terms import is_source

        return any(is_source(entry, name) for name in names if name for entry in self.suppressed_sources)

    def require_writable(self, path: str) -> None:
        if self.protects(path):
            raise RefusedError(f"The vault's policy doesn't let agents write to {path} (`protected_paths`).")

    def require_within_limits(self, text: str) -> None:
        if self.off_limits_in(text):
            raise RefusedError("That is on a topic which the vault's policy rules out (`off_limits`). Don't keep it.")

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
