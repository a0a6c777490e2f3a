"""The rules that no policy can change."""

from enum import StrEnum

from msgspec import Struct
from msgspec.structs import replace

from garner.errors import RefusedError
from garner.rules.layout import GARNER_FOLDER as GARNER_FOLDER

FORMAT_VERSION = 1
EVIDENCE_FOLDER = f"{GARNER_FOLDER}/evidence"  # of the paths that imports are cited by; no such folder exists
POLICY_PATH = f"{GARNER_FOLDER}/policy.md"
MICTLAN_POLICY_PATH = "_system/dream-policy.md"
POLICY_PATHS = (POLICY_PATH, MICTLAN_POLICY_PATH)

VAULT = "vault"  # the one space of a folder
SOLE_OWNER = "owner"  # the id of its owner
MINE, TEAM = "mine", "team"  # the spaces that a person reaches on a server

MAX_NOTE_MB = 10
MAX_NOTE_BYTES = MAX_NOTE_MB * 1024 * 1024

CONTRACT_TYPES = ("permanent", "decision", "playbook")
CAPTURE_TYPES = ("inbox", "fleeting")

# A section signed with one of these names is an agent's, whatever the policy lists besides.
KNOWN_AGENTS = (
    "Agent", "ChatGPT", "Claude", "Claude Code", "Claude Desktop", "Codex",
    "Copilot", "Cursor", "Gemini", "Hermes", "OpenClaw",
)  # fmt: skip


class Way(StrEnum):
    """The explicit acts by which text becomes citable."""

    CONTRACT = "contract"
    ADOPTION = "adoption"
    STANDING = "standing"


# How text that is no note was vetted, for its receipt.
TRUSTED = "trusted"
ASSERTED = "asserted"
APPROVED = "approved"


class Tier(StrEnum):
    """Who may cite a text. Each tier has a word index of its own, so none can sway another's ranking."""

    SHARED = "shared"
    PRIVATE = "private"
    WAITING = "waiting"
    PRIVATE_WAITING = "private-waiting"


class Sensitive(StrEnum):
    """Classes of fact that never publish themselves, and that agents can't write unless the policy names them."""

    HEALTH = "health"
    MONEY = "money"
    IDENTITY = "identity"
    CREDENTIALS = "credentials"
    CHILD = "child"


class Role(StrEnum):
    OWNER = "owner"  # whoever decides in a space: in a team's, its owners and reviewers
    MEMBER = "member"  # a person who proposes to a team
    AGENT = "agent"
    CURATOR = "curator"  # an agent that the owner also hands staged evidence to
    READ_ONLY = "read-only"


class Surface(StrEnum):
    CLI = "cli"
    PYTHON = "python"
    MCP = "mcp"
    HOOK = "hook"
    WEB = "web"
    API = "api"


class Action(StrEnum):
    """What a journal event can say was done."""

    INIT = "init"
    CAPTURE = "capture"
    ADOPT = "adopt"
    DEMOTE = "demote"
    PROMOTE = "promote"
    UNDO = "undo"
    WRITE_OFF = "write-off"
    INGEST = "ingest"
    MIRROR = "mirror"
    TRUST = "trust"
    REMEMBER = "remember"
    PROPOSE = "propose"
    DECIDE = "decide"
    MERGE = "merge"
    COMPILE = "compile"
    ROLLBACK = "rollback"
    FORGET = "forget"
    APPEND = "append"
    STAGE = "stage"
    DREAM = "dream"
    SPEND = "spend"
    RECONCILE = "reconcile"
    OBSERVE = "observe"
    MUTE = "mute"
    CHECK = "check"
    CONFIRM = "confirm"
    TEND = "tend"
    HARVEST = "harvest"
    GAP = "gap"
    TALLY = "tally"
    TRIAGE = "triage"
    FEEDBACK = "feedback"
    REPORT = "report"
    DELETE_REPORT = "delete-report"
    SKILL = "skill"
    EVAL = "eval"
    EVAL_BAR = "eval-bar"
    EVAL_CASE = "eval-case"
    RELEASE = "release"
    DIGEST = "digest"
    INTRODUCE = "introduce"
    POLICY = "policy"


_AGENT_ACTIONS = frozenset(
    {
        Action.CAPTURE,
        Action.APPEND,
        Action.PROPOSE,
        Action.SPEND,
        Action.TEND,
        Action.GAP,
        Action.FEEDBACK,
        Action.REPORT,
    }
)
_ALLOWED = {
    Role.OWNER: frozenset(Action),
    Role.MEMBER: _AGENT_ACTIONS | {Action.INTRODUCE},
    Role.AGENT: _AGENT_ACTIONS,
    Role.CURATOR: _AGENT_ACTIONS | {Action.DREAM},
    Role.READ_ONLY: frozenset[Action](),
}


class Actor(Struct, frozen=True):
    """Who is calling. The id goes into the journal; the name never does."""

    id: str = SOLE_OWNER
    role: Role = Role.OWNER
    surface: Surface = Surface.PYTHON
    name: str | None = None
    roles: tuple[tuple[str, Role], ...] = ()  # by space, on a server; `role` is that in the space worked in

    def within(self, space: str) -> Actor:
        """The same actor, with the role that it has in that space."""
        return replace(self, role=dict(self.roles).get(space, Role.READ_ONLY)) if self.roles else self

    @property
    def decides(self) -> bool:
        return self.role is Role.OWNER

    @property
    def is_agent(self) -> bool:
        return self.role in (Role.AGENT, Role.CURATOR)

    @property
    def sees_private(self) -> bool:
        return Tier.PRIVATE in self.citable_tiers

    @property
    def citable_tiers(self) -> tuple[Tier, ...]:
        return (Tier.SHARED, Tier.PRIVATE) if self.role is Role.OWNER else (Tier.SHARED,)

    @property
    def waiting_tiers(self) -> tuple[Tier, ...]:
        """The unvetted text that the actor may be told the amount of. Only an owner may see it."""
        return (Tier.WAITING, Tier.PRIVATE_WAITING) if self.role is Role.OWNER else (Tier.WAITING,)

    def citable_in(self, space: str) -> tuple[Tier, ...]:
        return self.within(space).citable_tiers

    def waiting_in(self, space: str) -> tuple[Tier, ...]:
        return self.within(space).waiting_tiers

    def may(self, action: Action) -> bool:
        return action in _ALLOWED[self.role]

    def require(self, action: Action) -> None:
        if not self.may(action):
            raise RefusedError(f"The {self.role} role may not {action}. Ask {self._decider} to do it.")

    def require_owner(self, doing: str) -> None:
        if not self.decides:
            raise RefusedError(f"Only {self._decider} may {doing}.")

    @property
    def _decider(self) -> str:
        return "the space's owner or a reviewer" if self.roles else "the vault's owner"
