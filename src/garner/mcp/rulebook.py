"""The tools that serve the rules, and that add text under them."""

from collections.abc import Callable
from typing import Annotated, Literal

from pydantic import Field

from garner.brain import Brain
from garner.mcp import replies


def tools(brain: Callable[[], Brain]) -> tuple[Callable[..., str], Callable[..., str]]:
    def capture(text: str, to: str = "") -> str:
        """Save Markdown for the person's review: to their inbox, named by its first line, or with `to` as a signed
        section at the end of that vetted note. It is not citable until they approve it."""
        if not to:
            return replies.encode({"path": brain().capture(text).path, "vetted": False})
        added = brain().capture(text, to=to)
        return replies.encode({"path": added.path, "vetted": added.status == "approved", "status": added.status})

    def policy(
        part: Literal["", "settings", "policy", "dream", "ingest"] = "", skip: Annotated[int, Field(ge=0)] = 0
    ) -> str:
        """The vault's present rules for agents, the procedure for a dream pass, and who ingests what.
        Ask by `part` for any that `more` lists, and go on with the values in `next`."""
        rules = brain().rulebook()
        tokens = rules.settings["reply_tokens"]
        texts = {"policy": rules.policy, "dream": rules.dream, "ingest": rules.ingest}
        if part:
            return replies.part_reply(part, texts.get(part, replies.encode(rules.settings)), skip, tokens)
        wanted = {"settings": rules.settings} | {name: {name: texts[name]} for name in ("dream", "ingest", "policy")}
        return replies.whole_parts_reply(wanted, tokens)

    return capture, policy
