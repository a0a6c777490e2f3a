"""Why a model gave no usable reply. Catch `SeamError` to carry on without one."""

from garner.errors import ModelError


class SeamError(ModelError):
    """The base of every failure to get a reply."""


class NoModelError(SeamError):
    """The owner hasn't named a model for this purpose, or its settings can't be used. Nothing was sent."""


class WithheldError(SeamError):
    """The owner hasn't allowed this text to be sent. Nothing was, and other text may still be."""


class BudgetError(SeamError):
    """Garner's budget or the provider's spend cap is reached. Trying again at once won't help."""


class CallError(SeamError):
    """The model couldn't be reached, failed or took too long."""

    def __init__(self, message: str, *, maybe_billed: bool = False) -> None:
        super().__init__(message)
        self.maybe_billed = maybe_billed


class ReplyError(SeamError):
    """The model replied, and was paid, but the reply is empty, cut off or not in the form that was asked for."""
