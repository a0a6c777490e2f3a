"""A server's URL, as `--vault` takes it."""

import re
from typing import Self
from urllib.parse import urlsplit

from msgspec import Struct

from garner.errors import InputError
from garner.home import LOOPBACK
from garner.rules.constitution import MINE, TEAM

_USUAL_PORTS = {"https": 443, "http": 80}
_HOST = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*|[0-9a-f:]*:[0-9a-f:.]*")
_SHAPE = "Write it as https://garner.example.com, with /mine after it for your own space."


class Address(Struct, frozen=True):
    origin: str
    space: str = TEAM

    @classmethod
    def of(cls, url: str) -> Self:
        """An error never repeats the URL, which may have a token in it."""
        try:
            parts = urlsplit(url.strip())
            host, port, space = (parts.hostname or "").encode("idna").decode(), parts.port, parts.path.strip("/")
        except ValueError:
            raise InputError(f"That is no server's address. {_SHAPE}") from None
        if "@" in parts.netloc or parts.query or parts.fragment:
            raise InputError(f"A server's address holds no token or password; `garner login` asks for it. {_SHAPE}")
        if parts.scheme not in _USUAL_PORTS or not _HOST.fullmatch(host) or port == 0 or space not in ("", MINE, TEAM):
            raise InputError(f"That is no server's address. {_SHAPE}")
        if parts.scheme == "http" and host not in LOOPBACK:
            raise InputError(f"Over http, your token and notes would travel to {host} unencrypted. Use https.")
        place = (f"[{host}]" if ":" in host else host) + f":{port}" * (port not in (None, _USUAL_PORTS[parts.scheme]))
        return cls(f"{parts.scheme}://{place}", space or TEAM)

    @property
    def url(self) -> str:
        """Its one spelling."""
        return self.origin if self.space == TEAM else f"{self.origin}/{self.space}"
