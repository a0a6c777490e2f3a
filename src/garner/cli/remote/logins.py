"""The tokens that this machine holds, in a file for each origin that only the user can read."""

import re
from contextlib import closing, suppress
from pathlib import Path

import msgspec
from filelock import FileLock
from msgspec import Struct, field

from garner.cli.remote.wire import Caller, SignedOutError, Wire
from garner.errors import InputError, RefusedError
from garner.home import home, light_sha256, write_private
from garner.rules.constitution import Actor, Role
from garner.web.api.table import PREFIX

_TOKEN = re.compile(r"[A-Za-z0-9._~+/=-]{1,8000}")


class Login(Struct):
    origin: str
    token: str
    caller: Caller
    agents: dict[str, str] = field(default_factory=dict)  # the tokens made with it, by agent


class _Made(Struct):
    token: str


def log_in(origin: str, token: str) -> Caller:
    """Nothing is kept unless the server knows the token."""
    if not _TOKEN.fullmatch(token := token.strip()):
        raise InputError(f"That is no token. Make one at {origin}/account, and paste it whole.")
    if not (caller := _whose(origin, token)):
        raise RefusedError(f"{origin} doesn't know that token. Make one at {origin}/account.")
    with _lock(origin):
        earlier = None
        with suppress(InputError):
            earlier = _read(origin)
        agents = {
            name: held
            for name, held in (earlier.agents if earlier else {}).items()
            if (theirs := _whose(origin, held)) and (theirs.name, theirs.tenant) == (caller.name, caller.tenant)
        }
        _write(Login(origin, token, caller, agents))
    return caller


def log_out(origin: str) -> bool:
    was_there = _file(origin).exists()
    _file(origin).unlink(missing_ok=True)
    return was_there


def listed() -> list[Login]:
    return sorted(map(_decoded, (home() / "logins").glob("*.json")), key=lambda login: login.origin)


def token_for(origin: str, actor: Actor) -> str:
    """An agent never acts with a person's token. It gets its own on first use, and no other once that is revoked."""
    login, only_reads = _required(origin), actor.role is Role.READ_ONLY
    if actor.role is Role.OWNER:
        return login.token
    if login.caller.agent:
        if only_reads and login.caller.role != Role.READ_ONLY:
            raise RefusedError(f"This machine's token can write. Log in to {origin} with one that only reads.")
        return login.token
    name = f"{actor.role} {actor.name}"
    if name not in login.agents:
        with _lock(origin):
            if name not in (login := _required(origin)).agents:
                with closing(Wire(origin, login.token)) as wire:
                    made = wire.post(f"{PREFIX}/agent_token", {"name": actor.name, "read_only": only_reads})
                    login.agents[name] = wire.decoded(made, _Made).token
                _write(login)
    return login.agents[name]


def _whose(origin: str, token: str) -> Caller | None:
    with closing(Wire(origin, token)) as wire, suppress(SignedOutError):
        return wire.caller()
    return None


def _required(origin: str) -> Login:
    if login := _read(origin):
        return login
    raise RefusedError(f"This machine isn't logged in to that server. Run `garner login {origin}`.")


def _file(origin: str) -> Path:
    return home() / "logins" / f"{light_sha256(origin.encode()).hexdigest()[:32]}.json"


def _lock(origin: str) -> FileLock:
    try:
        _file(origin).parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"{error.filename} can't be made: {error.strerror}. Check GARNER_HOME.") from error
    return FileLock(_file(origin).with_suffix(".lock"), mode=0o600)


def _read(origin: str) -> Login | None:
    login = _decoded(_file(origin)) if _file(origin).exists() else None
    return login if login and login.origin == origin else None


def _decoded(file: Path) -> Login:
    try:
        return msgspec.json.decode(file.read_bytes(), type=Login)
    except (OSError, ValueError) as error:
        raise InputError(f"{file} can't be read. Delete it, and run `garner login` again.") from error


def _write(login: Login) -> None:
    file = _file(login.origin)
    try:
        write_private(file, msgspec.json.encode(login))
    except OSError as error:
        raise InputError(f"{file} can't be written: {error.strerror}. Check GARNER_HOME.") from error
