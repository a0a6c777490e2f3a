"""A brain's methods as calls of the server's API. They take and return what a local brain's do."""

import inspect
from annotationlib import Format
from collections.abc import Callable
from functools import cached_property, partial
from typing import Any

from garner.cli.remote import logins
from garner.cli.remote.address import Address
from garner.cli.remote.wire import Wire
from garner.errors import RefusedError
from garner.rules.constitution import Actor
from garner.web.api.table import CALLS, PREFIX


class Calls:
    root = None

    def __init__(self, address: Address, actor: Actor) -> None:
        self.address = address
        self.actor = actor

    @cached_property
    def wire(self) -> Wire:
        return Wire(self.address.origin, logins.token_for(self.address.origin, self.actor))

    def close(self) -> None:
        if wire := self.__dict__.pop("wire", None):
            wire.close()

    def __getattr__(self, name: str) -> Callable[..., Any]:
        if name not in CALLS:
            raise only_for_folders()
        return partial(self.call_in, self.address.space, name)

    def call_in(self, space: str, name: str, /, *given: object, **named: object) -> Any:
        call = CALLS[name]
        bound = inspect.signature(call.method, annotation_format=Format.STRING).bind(self, *given, **named).arguments
        arguments = {field: value for field, value in bound.items() if field not in ("self", "progress")}
        reply = self.wire.post(f"{PREFIX}/{name}", arguments, {"Garner-Space": space})
        # Where a result is one of several structs, a smaller one would fit the larger's fields too.
        kinds = sorted(call.results, key=lambda kind: -len(getattr(kind, "__struct_fields__", ())))
        return self.wire.decoded(reply, *kinds)


def only_for_folders() -> RefusedError:
    return RefusedError(
        "That works on a vault in a folder, and not through a server, so nothing was done. Name a folder with "
        "--vault, or look for it in the server's web app."
    )
