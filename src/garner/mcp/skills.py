"""The tool by which agents list, load and propose skills."""

from collections.abc import Callable, Mapping, Sequence

from garner.brain import Brain
from garner.errors import InputError
from garner.mcp import replies

_FRAME_TOKENS = 150


def tools(brain: Callable[[], Brain]) -> list[Callable[..., str]]:
    def skills(name: str = "", text: str = "", why: str = "", skip: int = 0) -> str:
        """List this person's approved playbooks; check before a routine task. `name` loads one. `text`, a whole \
SKILL.md, proposes one as a card."""
        if text:
            return replies.encode(brain().propose_skill(text, why=why))
        if skip < 0:
            raise InputError("`skip` is 0 or more.")
        room = (brain().policy().reply_tokens - _FRAME_TOKENS) * replies.BYTES_PER_TOKEN
        if not name:
            listed = [{"name": skill.name, "description": skill.description} for skill in brain().skills()]
            return _paged({}, "skills", listed, skip, room)
        skill = brain().skill(name)
        frame = {"framing": skill.framing, "name": skill.name, "revision": skill.revision}
        return _paged(frame, "text", skill.text, skip, room)

    return [skills]


def _paged(frame: Mapping[str, object], field: str, whole: Sequence[object], skip: int, room: int) -> str:
    end = len(whole)
    while end > skip + 1 and len(replies.encode(whole[skip:end]).encode()) > room:
        end = skip + (end - skip) * 9 // 10
    return replies.encode({**frame, field: whole[skip:end]} | ({"next": {"skip": end}} if end < len(whole) else {}))
