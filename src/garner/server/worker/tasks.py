"""What each kind of job does. Each may be cut short anywhere and run again: with nothing new, it writes nothing."""

from garner.brain import Brain
from garner.server import flags, mirrors
from garner.server.flags import Flag
from garner.server.jobs import Kind
from garner.server.node import Node
from garner.server.settings import Settings

_FLAGS = {
    Kind.MIRROR: Flag.MIRROR,
    Kind.DREAM: Flag.DREAM,
    Kind.DIGEST: Flag.DIGEST,
    Kind.EMBEDDING: Flag.MEANING,
    Kind.EVALS: Flag.EVALS,
}


class JobError(Exception):
    """Its words are Garner's own, so the operator may read them."""


def perform(node: Node, settings: Settings, kind: Kind, space: str) -> bool:
    """Returns False if the tenant has this switched off."""

    def is_on(flag: Flag) -> bool:
        return not (flag is Flag.MEANING and settings.keyword) and flags.is_on(node.broker, settings.flags, space, flag)

    if kind in _FLAGS and not is_on(_FLAGS[kind]):
        return False
    if kind is Kind.MIRROR:
        if any(synced.failure for synced in mirrors.sync(node, space)):
            raise JobError("a repository couldn't be fetched; `garner server mirror sync` says why")
        return True
    keyword = kind is Kind.EVALS and not is_on(Flag.MEANING)
    with node.working_in(space) as brain:
        _work(brain, kind, keyword)
    return True


def _work(brain: Brain, kind: Kind, keyword: bool) -> None:
    match kind:
        case Kind.COMPILE:
            brain.pages()  # which compiles those that are due
        case Kind.DREAM:
            if brain.dream(stage=False).problems:
                raise JobError("some conversations couldn't be read; check the dream model and the budget")
        case Kind.DIGEST:
            brain.digest()
        case Kind.RETENTION:
            brain.enforce_retention(keep_unread=True)
        case Kind.EMBEDDING:
            if brain.sync().notice:
                raise JobError("the embedding model can't be loaded on this worker")
        case Kind.LINT:
            brain.lint(limit=1)
        case Kind.EVALS:
            brain.evaluate(keyword=keyword)
        case Kind.CHECKUP:
            brain.record_vitals()
