"""Which space a page is of, and what its reader may do there, so that nothing else is offered."""

from collections.abc import Sequence

from msgspec import Struct
from starlette.requests import Request

from garner.rules.constitution import MINE, TEAM, Action, Actor, Role
from garner.web import addresses, context


class Seat(Struct, frozen=True):
    """By default a stranger's."""

    actor: Actor = Actor(role=Role.READ_ONLY)
    space: str = ""  # only where there are several
    chosen: str = ""  # with the switch. A link may lead into the other space without moving it
    spaces: Sequence[str] = ()
    links: Sequence[tuple[str, str]] = ()
    is_local: bool = False

    @classmethod
    def of(cls, request: Request) -> Seat:
        if context.VISIT not in request.scope:
            return cls()
        visit, brain = context.visit(request), context.brain(request)
        space, chosen = (brain.spaces[0], visit.brain.spaces[0]) if brain.spaces[1:] else ("", "")
        return cls(brain.actor, space, chosen, visit.spaces, visit.links, brain.root is not None)

    @property
    def own(self) -> str:
        """The name of the reader's own space, if there is another."""
        return self.space and MINE

    @property
    def in_team(self) -> bool:
        return self.space == TEAM

    @property
    def may_propose(self) -> bool:
        return self.actor.may(Action.PROPOSE)

    @property
    def may_share(self) -> bool:
        return bool(self.space) and self.decides(MINE) and self.actor.within(TEAM).may(Action.PROPOSE)

    def decides(self, space: str = "") -> bool:
        return (self.actor.within(space) if space else self.actor).decides

    def url(self, address: str, /, within: str = "", **query: object) -> str:
        """An address in this page's space, or `within` another."""
        within = self.space and (within or self.space)
        return addresses.url(address, **query, within=within if within != self.chosen else "")
