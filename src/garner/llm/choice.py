"""What the owner says about a model, checked and filled in."""

import ipaddress
import os
import re
import shutil
from collections.abc import Sequence
from urllib.parse import urlsplit

from msgspec import Struct

from garner.errors import InputError
from garner.llm.settings import Model, Provider
from garner.rules.secrets import redact

CLAUDE_MODEL = "claude-haiku-5-5"

_HOMES = {
    Provider.ANTHROPIC: ("https://api.anthropic.com", "ANTHROPIC_API_KEY"),
    Provider.OPENAI: ("https://api.openai.com/v1", "OPENAI_API_KEY"),
}
_NO_KEYS = "Garner stores no keys. Put it in an environment variable, and give --key-env that variable's name."


class Choice(Struct, frozen=True, forbid_unknown_fields=True):
    provider: str
    name: str = ""
    url: str = ""
    key_env: str = ""
    command: Sequence[str] = ()
    local: bool | None = None  # by default a command is, and so is a keyless endpoint on this machine
    price: tuple[float, float] | None = None
    timeout: float = 120.0
    allow_sensitive: bool = False
    allow_private: bool = False


def model_of(choice: Choice) -> Model:
    if choice.provider not in tuple(Provider):
        raise InputError(f"There is no provider {choice.provider!r}. Give one of: {', '.join(Provider)}.")
    if any(redact(text) != text for text in (choice.name, choice.url, choice.key_env, " ".join(choice.command))):
        raise InputError(f"That looks like a key. {_NO_KEYS}")
    provider = Provider(choice.provider)
    url, key_env, command = "", "", tuple[str, ...]()
    if provider in _HOMES:
        url, key_env = _endpoint(provider, choice)
        name, local = choice.name, provider is Provider.OPENAI and is_loopback(url) and not key_env
    else:
        command = _command(provider, choice)
        local = provider is Provider.COMMAND
        name = choice.name or (os.path.basename(command[0]) if local else CLAUDE_MODEL)
    local = local and not choice.price if choice.local is None else choice.local
    allowed = choice.allow_sensitive, choice.allow_private
    return Model(provider, name, url, key_env, command, local, choice.price, choice.timeout, *allowed)


def is_loopback(url: str) -> bool:
    host = urlsplit(url).hostname or ""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _endpoint(provider: Provider, choice: Choice) -> tuple[str, str]:
    if not choice.name or choice.command:
        raise InputError(f"Give {provider} the name of one model, and no command.")
    if not re.fullmatch(r"([A-Za-z_]\w{0,63})?", choice.key_env, re.ASCII):
        raise InputError(f"That is not a variable's name. {_NO_KEYS}")
    # A vendor's usual key goes only to that vendor, unless the owner names it.
    home, usual_key = _HOMES[provider]
    url = (choice.url or home).rstrip("/")
    key_env = choice.key_env or (usual_key if url == home else "")
    try:
        parts = urlsplit(url)
        usable = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and url.isprintable()
    except ValueError:
        usable = False
    if not usable or parts.username or parts.query:
        raise InputError("Give the endpoint as a plain address, such as http://localhost:11434/v1.")
    if key_env and parts.scheme == "http" and not (is_loopback(url) or choice.local):
        raise InputError("The key would cross the network unencrypted. Use https, or --local for a server of your own.")
    return url, key_env


def _command(provider: Provider, choice: Choice) -> tuple[str, ...]:
    if choice.url or choice.key_env:
        raise InputError(f"An address and a key are for anthropic and openai, not for {provider}.")
    words = choice.command or ["claude"] * (provider is Provider.CLAUDE)
    if not words or isinstance(words, str):
        raise InputError("Give the program and its arguments as separate words: command -- ollama run llama3.2")
    # A scheduler's PATH is shorter than a terminal's.
    if not (program := shutil.which(words[0])):
        raise InputError(f"There is no program {words[0]!r}. Install it or give its path, with its arguments apart.")
    return (os.path.abspath(program), *words[1:])
