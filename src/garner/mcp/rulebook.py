"""The tools that serve the rules, and that add text under them."""

from collections.abc import Callable

import msgspec

from garner.brain import Brain
from garner.mcp import replies

# The folder lists and ignore patterns name what an agent may not see.
_RULES_FOR_AGENTS = (
    "version",
    "inbox",
    "agents_may_capture",
    "agents_may_write",
    "ways",
    "contract_types",
    "max_note_mb",
    "reply_tokens",
)


def tools(brain: Brain) -> tuple[Callable[..., str], Callable[..., str]]:
    def capture(text: str) -> str:
        """Save Markdown to the person's inbox for their review. Its first line names it. It is not citable."""
        return replies.encode({"path": brain.capture(text).path, "vetted": False})

    def policy() -> str:
        """The vault's present rules for agents."""
        rules = msgspec.structs.asdict(brain.policy())
        return replies.encode({name: rules[name] for name in _RULES_FOR_AGENTS})

    return capture, policy
