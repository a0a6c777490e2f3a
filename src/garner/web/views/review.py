"""Cards, one at a time or as a list to choose from."""

from collections import Counter

from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.brain import Brain
from garner.errors import InputError, StaleError
from garner.review.cards import Card
from garner.review.deciding import Decisions
from garner.rules.wording import count
from garner.web import context
from garner.web.addresses import url
from garner.web.rendering import Form, action, done, number, render

_LISTED = 50


def one(request: Request) -> Response:
    queue, wanted = context.brain(request).review(), request.query_params.get("card")
    cards = queue.cards
    at = next((place for place, card in enumerate(cards) if card.id == wanted), 0)
    around = {"following": cards[(at + 1) % len(cards)], "previous": cards[at - 1]} if len(cards) > 1 else {}
    return render(request, "review.html", queue=queue, at=at, **around)


def listed(request: Request) -> Response:
    queue, producer = context.brain(request).review(), request.query_params.get("producer")
    producers = Counter(card.producer for card in queue.cards)
    producer = producer if producer in producers else None
    cards = [card for card in queue.cards if producer in (None, card.producer)]
    start = number(request, "start") if number(request, "start") < len(cards) else 0
    shown = {"cards": cards, "start": start, "size": _LISTED, "producer": producer, "producers": producers}
    return render(request, "review_list.html", queue=queue, **shown)


@action
def decide(request: Request, form: Form) -> Response:
    if not form.all("card"):
        return done(request, form["back"], "Tick at least one card first.", tone="warn")
    try:
        decided = _decide(context.brain(request), form).decided
    except StaleError as error:
        return done(request, form["back"], f"Nothing was decided. {error}", tone="warn")
    what = decided[0].title if len(decided) == 1 else count(len(decided), "card")
    to = url("/review", card=form["next"]) if form["next"] else form["back"]
    text = f"{decided[0].outcome.capitalize()}: {what}"
    return done(request, to, text, undo=[card.id for card in decided], after_undo=form["back"])


def _decide(brain: Brain, form: Form) -> Decisions:
    cards = _as_shown(brain, form.all("card"))
    match form["do"]:
        case "approve":
            return brain.approve(cards)
        case "edit":
            return brain.approve(cards, edit=form["text"])
        case "reject" | "mute":
            return brain.reject(cards, mute=form["do"] == "mute")
    raise InputError("Choose approve, edit, reject or mute.")


def _as_shown(brain: Brain, given: list[str]) -> list[Card]:
    """Each with the target that its form carried, so that an approval of anything else is refused."""
    waiting = {card.id: card for card in brain.review().cards}
    targets = dict(one.partition(" ")[::2] for one in given)
    if not targets.keys() <= waiting.keys():
        raise StaleError("A card that you saw is no longer waiting: it was decided elsewhere, or its cause changed.")
    return [replace(waiting[card], target=target) for card, target in targets.items()]


routes = [Route("/review", one), Route("/review/all", listed), Route("/review/decide", decide, methods=["POST"])]
