"""Today: what needs me, what changed, and the boxes to ask and to capture. Also every page's undo button."""

from datetime import date

from msgspec import Struct
from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.brain import Brain
from garner.errors import InputError, NotFoundError
from garner.rules.constitution import Action
from garner.rules.wording import count
from garner.upkeep.status import Status
from garner.web import context
from garner.web.rendering import Form, action, done, render
from garner.web.seat import Seat

_CHANGES = 6
_GAPS = 3
_ROUTINE = (
    Action.COMPILE,
    Action.SPEND,
    Action.TALLY,
    Action.OBSERVE,
    Action.INTRODUCE,
    Action.EVAL,
    Action.EVAL_BAR,
    Action.DIGEST,
)


class Need(Struct, frozen=True):
    number: int
    what: str  # with {s} where a plural goes
    address: str
    remarks: list[str] = []
    tone: str = ""


def today(request: Request) -> Response:
    brain = context.brain(request)
    if not brain.actor.decides:
        return render(request, "today.html", today=date.today(), needs=_awaited(request), changes=None, is_new=False)
    status = brain.status()
    changes = [entry for entry in brain.log(limit=10 * _CHANGES) if entry.action not in _ROUTINE]
    return render(
        request,
        "today.html",
        today=date.today(),
        needs=[need for need in _needs(brain, status) if need.number],
        changes=[entry for entry in changes if entry.description][:_CHANGES],
        is_new=brain.root is not None
        and all(entry.action in (Action.INIT, Action.CAPTURE) for entry in changes)
        and len(changes) < _CHANGES,
    )


def _needs(brain: Brain, status: Status) -> list[Need]:
    counts, me = status.counts, (brain.actor.id, brain.actor.name)
    gaps = [gap for gap in brain.gaps(fresh=False).gaps if gap.is_waiting]
    mine = [gap.question for gap in gaps if not gap.owner or gap.owner in me]
    theirs = [f"{gap.question} ({gap.owner})" for gap in gaps if gap.owner and gap.owner not in me]
    failures = [warning.removeprefix("Warning: ") for warning in status.warnings[:_GAPS]]
    return [
        Need(counts["failing_checks"], "Failing check{s}", "/upkeep/checks", failures, "bad"),
        Need(counts["cards"], "Card{s} to decide", "/review"),
        Need(len(mine), "Question{s} for you to answer", "/gaps", mine[:_GAPS]),
        Need(counts["harvest"], "Item{s} to harvest", "/harvest", [_inbox(brain, status)]),
        Need(len(theirs), "Question{s} assigned to someone", "/gaps", theirs[:_GAPS]),
        Need(counts["skill_notices"], "Skill change{s} to acknowledge", "/skills"),
        Need(counts["findings"], "Thing{s} to tidy in your notes", "/upkeep"),
        Need(counts["stale_skills"], "Skill{s} to look over", "/skills"),
    ]


def _awaited(request: Request) -> list[Need]:
    """Someone who doesn't decide for the team is needed only in their own space."""
    seat = Seat.of(request)
    if not seat.decides(seat.own):
        return []
    own = context.brain(request).working_in(seat.own)
    needs = (need for need in _needs(own, own.status()) if need.number)
    return [replace(need, address=seat.url(need.address, within=seat.own)) for need in needs]


def _inbox(brain: Brain, status: Status) -> str:
    since = status.days_since_harvest
    last = "No harvest yet." if since is None else f"Last harvest: {_ago(since)}."
    try:
        items = brain.harvest(brain.policy(fresh=False).inbox).items if status.counts["inbox"] else []
    except NotFoundError:
        items = []
    if not items:
        return last
    age = (date.today() - date.fromisoformat(min(item.date for item in items)[:10])).days
    return f"{len(items):,} in the Inbox, the oldest from {_ago(age)}. {last}"


def _ago(days: int) -> str:
    return f"{count(days, 'day')} ago" if days > 0 else "today"


@action
def capture(request: Request, form: Form) -> Response:
    captured = context.brain(request).capture(form["text"])
    where = " in your own space" * Seat.of(request).in_team
    return done(request, "/", f"Captured as {captured.path}{where}. It can be cited once you harvest it.")


@action
def undo(request: Request, form: Form) -> Response:
    if not form.all("id"):
        raise InputError("This form names nothing to undo. The Log lists every change.")
    for change in reversed(form.all("id")):
        context.brain(request).undo(change)
    return done(request, form["back"], "Undone.")


routes = [Route("/", today), Route("/capture", capture, methods=["POST"]), Route("/undo", undo, methods=["POST"])]
