"""The operator's settings: a private TOML file, and the environment on top of it."""

import os
import tomllib
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, get_origin
from urllib.parse import urlsplit

import msgspec
from msgspec import Meta, Struct

from garner.errors import InputError
from garner.home import LOOPBACK, home, write_private
from garner.rules.policy import Policy
from garner.server.flags import Flag
from garner.server.schema import Logins

if TYPE_CHECKING:
    from garner.server.node import Node

DEFAULT_PORT = 4277

_PREFIX = "GARNER_SERVER_"
_FILE = f"{_PREFIX}SETTINGS"
_SECTIONS = ("logins", "policy", "oidc", "limits", "flags")
_LISTS = {field.name for field in msgspec.structs.fields(Policy) if get_origin(field.type) is tuple}

Rate = Annotated[int, Meta(ge=0)]  # a minute, on each node; 0 for no limit


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    requests: Rate = 600  # for a person, and as many again for their agents
    tenant_requests: Rate = 6000
    sign_ins: Rate = 60  # for an address
    request_kb: Annotated[int, Meta(ge=16, le=4000)] = 4000
    space_mb: Annotated[int, Meta(ge=1)] = 2000
    people: Annotated[int, Meta(ge=1)] = 1000  # in a tenant


class Oidc(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    issuer: str
    client_id: str
    client_secret: str = ""
    name: str = "your organisation"
    tenant_claim: str = ""  # such as `tid`, where the provider has tenants
    audience: str = ""  # of bearer tokens; without one, none is taken

    def __post_init__(self) -> None:
        require_secure(self.issuer, "`issuer`")
        if self.audience == self.client_id:
            raise ValueError("`audience` must differ from `client_id`, or an ID token would pass as a bearer token")


class Settings(Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    logins: Logins
    url: str = f"http://127.0.0.1:{DEFAULT_PORT}"
    proxies: str = "127.0.0.1"  # whose X-Forwarded-For is believed
    open_spaces: Annotated[int, Meta(ge=2)] = 64
    cache_mb: Annotated[int, Meta(ge=1)] = 10_000
    keyword: bool = False
    metrics_token: str = ""  # without one, nobody may read /metrics
    policy: Policy | None = None
    oidc: Oidc | None = None
    limits: Limits = Limits()
    flags: dict[Flag, bool] = {}

    def __post_init__(self) -> None:
        msgspec.structs.force_setattr(self, "url", origin_of(self.url))
        if self.policy:
            self.policy.protects("any")  # compiles the patterns, which may be malformed

    @property
    def port(self) -> int:
        """To listen on. An https address is a proxy's, and says nothing of ours."""
        return (urlsplit(self.url).port or 80) if self.url.startswith("http:") else DEFAULT_PORT

    def node(self) -> Node:
        from garner.server.node import Node

        return Node(
            self.logins,
            open_spaces=self.open_spaces,
            cache_mb=self.cache_mb,
            ceiling=self.policy,
            keyword=self.keyword,
            space_mb=self.limits.space_mb,
        )


def require_secure(url: str, what: str) -> None:
    parts = urlsplit(url)
    if not parts.hostname or not (parts.scheme == "https" or (parts.scheme == "http" and parts.hostname in LOOPBACK)):
        raise ValueError(f"{what} must begin with https://, or with http:// on this machine alone")


def origin_of(url: str) -> str:
    """As a browser would write it."""
    require_secure(url, "the server's address")
    parts = urlsplit(url)
    if parts.path.strip("/") or parts.query or parts.fragment or "@" in parts.netloc or parts.port == 0:
        raise ValueError("the server's address is only a host and port, such as https://garner.example.com")
    return f"{parts.scheme}://{parts.netloc.lower()}".removesuffix(":443" if parts.scheme == "https" else ":80")


def path() -> Path:
    return Path(os.environ[_FILE]).expanduser() if os.environ.get(_FILE) else home() / "server.toml"


def find() -> Settings | None:
    """None before the server has been set up."""
    given = _written()
    for name, value in os.environ.items():
        key = name.removeprefix(_PREFIX).lower()
        if not name.startswith(_PREFIX) or not value:
            continue
        section, _, inner = key.partition("_")
        if section in _SECTIONS and inner and isinstance(given.setdefault(section, {}), dict):
            is_list = section == "policy" and inner in _LISTS
            given[section][inner] = [item.strip() for item in value.split(",")] if is_list else value
        elif key in Settings.__struct_fields__:  # others are Kubernetes' own, for a service of this name
            given[key] = value
    if "logins" not in given:
        return None
    try:
        return msgspec.convert(given, Settings, strict=False)
    except msgspec.ValidationError as error:
        cause = str(error).replace("$.", "")
        raise InputError(f"The settings in {path()} and {_PREFIX}* can't be used: {cause}.") from None


def load() -> Settings:
    if found := find():
        return found
    raise InputError(f"There are no settings in {path()}. Run `garner server init`, or name the file in {_FILE}.")


def update(**values: object) -> None:
    """The rest of the file stays as the operator wrote it."""
    import tomlkit

    file = path()
    try:
        document = tomlkit.parse(file.read_text("utf-8") if file.exists() else "")
        document.update(values)
        write_private(file, tomlkit.dumps(document).encode())
    except OSError as error:
        raise InputError(f"{file} can't be written: {error.strerror}. Name another file in {_FILE}.") from error


def _written() -> dict[str, Any]:
    file = path()
    try:
        if os.name == "posix" and file.stat().st_mode & 0o007:
            raise InputError(f"Anyone on this machine can read the passwords in {file}. Run `chmod 600` on it.")
        return tomllib.loads(file.read_text("utf-8"))
    except FileNotFoundError:
        return {}
    except (OSError, ValueError) as error:
        raise InputError(f"{file} can't be read: {error}.") from None
