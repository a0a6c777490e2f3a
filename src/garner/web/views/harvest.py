"""The walk through what waits to be vetted."""

import hashlib
from collections import Counter

from msgspec.structs import replace
from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.brain import Brain
from garner.errors import InputError, StaleError
from garner.rules.constitution import CONTRACT_TYPES
from garner.rules.wording import count
from garner.upkeep.harvest.model import Harvested, Item, ItemKind
from garner.upkeep.promotion import Promotion
from garner.web import context
from garner.web.addresses import obsidian_url, url
from garner.web.rendering import Form, action, done, number, render

_LISTED = 50
_KINDS = {"inbox": "In the Inbox", "edit": "Edited", "new": "New", "import": "Imported"}


def listed(request: Request) -> Response:
    waiting, folder = context.brain(request).harvest(), request.query_params.get("folder")
    folders = Counter(map(_top, waiting.items))
    folder = folder if folder in folders else None
    items = [item for item in waiting.items if folder in (None, _top(item))]
    start = number(request, "start") if number(request, "start") < len(items) else 0
    shown = {"items": items, "start": start, "size": _LISTED, "folder": folder, "folders": folders}
    new = _new(waiting.items, folder)
    return render(request, "harvest.html", waiting=waiting, kinds=_KINDS, new=new, seen=_digest(new), **shown)


def _new(items: list[Item], folder: str | None) -> list[Item]:
    return [item for item in items if item.kind is ItemKind.NEW and folder in (None, _top(item))]


def _digest(items: list[Item]) -> str:
    return hashlib.sha256(repr(sorted((item.path, item.hash) for item in items)).encode()).hexdigest()


def _top(item: Item) -> str:
    return item.folder.partition("/")[0] or "/"


def one(request: Request) -> Response:
    return _item_page(request, request.query_params.get("path", ""))


def _item_page(request: Request, path: str, typed: Promotion | None = None, problem: str = "") -> Response:
    brain = context.brain(request)
    shown, items = brain.harvest_show(path), brain.harvest().items
    path = shown.item.path
    at = next((place for place, item in enumerate(items) if item.path == path), None)
    suggestion = brain.harvest_suggest(path) if "promote" in shown.choices else None
    return render(
        request,
        "harvest_item.html",
        400 if problem else 200,
        here=url("/harvest/item", path=path),
        shown=shown,
        questions=() if at is None else items[at].questions,
        place="" if at is None else f"{at + 1:,} of {len(items):,}",
        following=url("/harvest/item", path=items[at + 1].path) if at is not None and items[at + 1 :] else "/harvest",
        suggestion=suggestion,
        answers=typed or (suggestion and replace(suggestion.answers, links=())),
        problem=problem,
        kinds=_KINDS,
        types=CONTRACT_TYPES,
        obsidian=obsidian_url(brain.root, path),
    )


@action
def decide(request: Request, form: Form) -> Response:
    brain = context.brain(request)
    acts = {"Adopted": brain.harvest_adopt, "Archived": brain.harvest_archive, "Deleted": brain.harvest_delete}
    if form["do"] not in acts:
        raise InputError("Choose adopt, archive or delete.")
    if not form.all("item") and not form["all"]:
        return done(request, form["back"], "Tick at least one item first.", tone="warn")
    try:
        items = _all_new(brain, form) if form["all"] else _as_shown(brain, form.all("item"))
        result = acts[form["do"]](items)
    except StaleError as error:
        return done(request, form["back"], str(error), tone="warn")
    brain.harvest_finish()
    text, tone = _told(form["do"], items, result), result.passed_over or result.dangling
    to = form["next"] or form["back"]
    return done(request, to, text, undo=result.id, tone="warn" if tone else "good", after_undo=form["back"])


def _as_shown(brain: Brain, given: list[str]) -> list[Item]:
    """Each with the hash that its form carried, so that text nobody saw is never vetted."""
    hashes = {path: digest for digest, _, path in (one.partition(" ") for one in given)}
    waiting = {item.path: item for item in brain.harvest().items} if len(hashes) > 1 else {}
    return [replace(waiting.get(path) or brain.harvest_show(path).item, hash=seen) for path, seen in hashes.items()]


def _all_new(brain: Brain, form: Form) -> list[Item]:
    items = _new(brain.harvest().items, form["folder"] or None)
    if _digest(items) != form["all"]:
        raise StaleError("Notes were added or changed after this list was shown, so none was adopted. Look again.")
    return items


def _told(verb: str, items: list[Item], result: Harvested) -> str:
    taken = [item for item in items if item.path in result.paths]
    parts = [f"{verb}: {taken[0].title if len(taken) == 1 else count(len(taken), 'item')}."]
    if len(taken) == 1 and (moved := result.paths[taken[0].path]) != taken[0].path:
        parts.append(f"It is now at {moved}.")
    if result.passed_over:
        parts.append(f"Left for you to see one by one, being drafts or scratch: {', '.join(result.passed_over)}.")
    if result.dangling:
        parts.append(f"These now have a dead link: {', '.join(result.dangling)}.")
    return " ".join(parts)


@action
def promote(request: Request, form: Form) -> Response:
    brain = context.brain(request)
    stated = {name: form[name].strip() or None for name in ("type", "summary", "source", "name")}
    answers = Promotion(**stated, folder=form["folder"].strip(), links=form.all("link"), hash=form["hash"] or "unseen")
    try:
        promoted = brain.promote(form["path"], answers)
    except (InputError, StaleError) as error:
        return _item_page(request, form["path"], answers, str(error))
    brain.harvest_finish()
    text = f"Promoted to {promoted.path}. It can be cited now."
    return done(request, form["next"], text, undo=promoted.id, after_undo=form["back"])


routes = [
    Route("/harvest", listed),
    Route("/harvest/item", one),
    Route("/harvest/decide", decide, methods=["POST"]),
    Route("/harvest/promote", promote, methods=["POST"]),
]
