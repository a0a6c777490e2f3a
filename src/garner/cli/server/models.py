"""Naming the language models that a server's machine may call."""

from typing import Any

from garner.cli.models import chosen, naming_options, show_model
from garner.cli.output import Session, say
from garner.cli.server import operators_command
from garner.home import home
from garner.llm import overview, settings
from garner.llm.choice import model_of
from garner.llm.overview import Named


@operators_command
@naming_options
def model(session: Session, **naming: Any) -> None:
    """List, name or remove the language models that this machine calls, for all its tenants.

    The arguments are those of `garner model`. Run it on each machine that has a node or a worker; they need no
    restart. `garner server budget` limits what a tenant spends.
    """
    if wanted := chosen(**naming):
        purposes, choice = wanted
        settings.update(home(), settings.naming(purposes, model_of(choice) if choice else None))
    session.show(overview.named(settings.read(home())), _show)


def _show(models: list[Named]) -> None:
    for named in models:
        show_model(named)
    if not models:
        say("No model is named on this machine, so no tenant's text is sent to one.")
