"""The playbooks that agents are served."""

from starlette.requests import Request
from starlette.responses import Response
from starlette.routing import Route

from garner.errors import NotFoundError
from garner.hosts.skills import homes
from garner.learning.skills.acts import SkillChange
from garner.web import context
from garner.web.addresses import url
from garner.web.dashboards import paged, show
from garner.web.rendering import Form, action, done


def listed(request: Request) -> Response:
    overview = context.brain(request).skill_overview()
    return show(request, "skills.html", overview=overview, listed=paged(request, overview.skills), hosts=list(homes()))


def notices(request: Request) -> Response:
    return show(request, "skills_notices.html", listed=paged(request, context.brain(request).skill_notices()[::-1]))


def one(request: Request) -> Response:
    brain, name = context.brain(request), request.query_params.get("name", "")
    overview = brain.skill_overview()
    if not (skill := next((skill for skill in overview.skills if skill.name == name), None)):
        raise NotFoundError("There is no skill of that name.")
    history = brain.skill_history(name)[::-1] if skill.revision else []
    text = brain.skill(name).text if skill.state == "approved" else ""
    findings = [found for found in overview.findings if f"/{name}/" in found.path]
    return show(request, "skill.html", skill=skill, text=text, listed=paged(request, history), findings=findings)


def diff(request: Request) -> Response:
    name, old, new = (request.query_params.get(key, "") for key in ("name", "old", "new"))
    changes = context.brain(request).skill_diff(name, old or None, new or None)
    return show(request, "skill_diff.html", name=name, old=old, new=new, changes=changes)


@action
def propose(request: Request, form: Form) -> Response:
    offered = context.brain(request).propose_skill(form["text"], why=form["why"])
    if not offered.card:
        return done(request, form["back"], "That text is approved already, or was turned down before.", tone="warn")
    return done(
        request, url("/review", card=offered.card), f"Agents get this {offered.name} once its card is approved."
    )


@action
def restore(request: Request, form: Form) -> Response:
    return _changed(request, form, context.brain(request).restore_skill(form["name"], form["revision"] or None))


@action
def delete(request: Request, form: Form) -> Response:
    return _changed(request, form, context.brain(request).delete_skill(form["name"]))


@action
def keep(request: Request, form: Form) -> Response:
    return _changed(request, form, context.brain(request).keep_skill(form["name"]))


@action
def acknowledge(request: Request, form: Form) -> Response:
    return _changed(request, form, context.brain(request).acknowledge_skills(form["id"] or None))


@action
def install(request: Request, form: Form) -> Response:
    brain, host = context.brain(request), form["host"]
    installed = brain.uninstall_skills(host) if form["remove"] else brain.install_skills(host)
    told = f"Took the skills out of {host}." if form["remove"] else f"The skills are kept current in {host}."
    return done(request, "/skills", " ".join(installed.problems) or told, tone="bad" if installed.problems else "good")


def _changed(request: Request, form: Form, change: SkillChange) -> Response:
    return done(request, form["back"], change.told, undo=change.id)


_ACTIONS = propose, restore, delete, keep, acknowledge, install

routes = [
    Route("/skills", listed),
    Route("/skills/notices", notices),
    Route("/skills/one", one),
    Route("/skills/diff", diff),
    *(Route(f"/skills/{act.__name__}", act, methods=["POST"]) for act in _ACTIONS),
]
