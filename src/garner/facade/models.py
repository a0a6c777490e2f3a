"""The language models that the owner has named on this machine."""

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any

from garner.facade.base import Base

if TYPE_CHECKING:
    from garner.llm.overview import Overview
    from garner.llm.settings import Model, Settings


class Models(Base):
    def use_model(self, purposes: str | Iterable[str], provider: str, name: str = "", **options: Any) -> Model:
        """Name a model for `dream`, `summary`, `answer`, `tend`, `gaps` or `judge`, which consents to sending it text.

        `provider` is anthropic, openai, command or claude. The options are the fields of `llm.choice.Choice`.
        """
        from garner.llm.choice import Choice, model_of
        from garner.llm.settings import naming

        self.actor.require_owner("choose models")
        self._require_machine("choose models")
        model = model_of(Choice(provider, name, **options))
        self._set(naming(purposes, model))
        return model

    def remove_model(self, purposes: str | Iterable[str]) -> None:
        from garner.llm.settings import naming

        self._set(naming(purposes, None))

    def set_budgets(self, *, daily: float | None = None, monthly: float | None = None) -> None:
        """In US dollars. One that isn't given stays as it is."""
        from msgspec.structs import replace

        given = {period: limit for period, limit in (("daily", daily), ("monthly", monthly)) if limit is not None}
        self._set(lambda old: replace(old, budgets=replace(old.budgets, **given)))

    def models(self) -> Overview:
        """What is named on this machine, and what all machines have spent today and this month."""
        from garner.llm.overview import overview

        return self._looking("see the models and their spend", lambda space: overview(space, self.actor))

    def _set(self, edit: Callable[[Settings], Settings]) -> None:
        from garner.llm import settings

        self.actor.require_owner("choose models and budgets")
        self._require_machine("choose models and set their budgets")
        settings.update(self._spaces[0].local, edit)
