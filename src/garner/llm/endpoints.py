"""Calls over HTTP, through the vendors' own SDKs."""

import os
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any
from urllib.parse import urlsplit

from garner.llm.choice import is_loopback
from garner.llm.errors import BudgetError, CallError, NoModelError
from garner.llm.replies import Reply, Tokens
from garner.llm.settings import Model, Provider
from garner.rules.secrets import REDACTED, redact

ATTEMPTS = 3
LONGEST_WAIT_SECONDS = 20

_SPEND_CAPS = ("enforced_spend_limit_reached", "insufficient_quota", "usage limit", "spend limit", "credit balance")
_SHOWN = 200
_NO_KEY = "no-key-is-needed"  # given none, the SDKs would look for a key of their own to send


def call(model: Model, instructions: str, data: str, max_tokens: int) -> Reply:
    import httpx2

    key = _key(model)
    sdk = import_module(model.provider)
    send = _anthropic if model.provider is Provider.ANTHROPIC else _openai
    # No proxy and no redirect may take text meant for one address to another.
    with httpx2.Client(trust_env=not is_loopback(model.url), follow_redirects=False) as http:
        # The SDKs' own retries would repeat a call that hit a spend cap, or that timed out and was billed.
        client = {
            "api_key": key,
            "base_url": model.url,
            "timeout": model.timeout,
            "max_retries": 0,
            "http_client": http,
        }
        try:
            return _retrying(sdk, lambda: send(client, model, instructions, data, max_tokens))
        except sdk.APIStatusError as error:
            raise _refusal(model, error, key) from None
        except sdk.APIConnectionError as error:
            if isinstance(error.__cause__, httpx2.ConnectError | httpx2.ConnectTimeout):
                raise CallError(f"{model.url} can't be reached. Check the address, and that it is running.") from error
            late = isinstance(error, sdk.APITimeoutError)
            problem = f"took over {model.timeout:g} s. Raise its --timeout" if late else "hung up. Try again later"
            raise CallError(f"{model.name} {problem}.", maybe_billed=True) from error
        except (sdk.APIError, AttributeError, LookupError, TypeError, ValueError) as error:
            problem = f"{model.url} didn't answer in {model.provider}'s protocol. Check the address."
            raise CallError(problem, maybe_billed=True) from error


def anthropic_tokens(usage: dict[str, Any]) -> Tokens:
    return Tokens(
        _count(usage["input_tokens"]),
        _count(usage["output_tokens"]),
        _count(usage.get("cache_creation_input_tokens")),
        _count(usage.get("cache_read_input_tokens")),
        _count((usage.get("server_tool_use") or {}).get("web_search_requests")),
        _count((usage.get("cache_creation") or {}).get("ephemeral_1h_input_tokens")),
    )


def _key(model: Model) -> str:
    key = os.environ.get(model.key_env, "").strip() if model.key_env else _NO_KEY
    if not (key and key.isascii() and key.isprintable()):
        raise NoModelError(f"{model.name} needs its key in the environment variable {model.key_env}. Set that.")
    return key


def _anthropic(client: dict[str, Any], model: Model, instructions: str, data: str, max_tokens: int) -> Reply:
    from anthropic import Anthropic

    message = Anthropic(**client).messages.create(
        model=model.name, max_tokens=max_tokens, system=instructions, messages=[{"role": "user", "content": data}]
    )
    text = "".join(block.text for block in message.content if block.type == "text")
    tokens = anthropic_tokens(message.usage.to_dict()) if message.usage else None
    return Reply(text, tokens, message.stop_reason not in ("end_turn", "stop_sequence", None))


def _openai(client: dict[str, Any], model: Model, instructions: str, data: str, max_tokens: int) -> Reply:
    from openai import OpenAI

    # OpenAI's newer models refuse the older name, and Ollama ignores the newer.
    newer = (urlsplit(model.url).hostname or "").endswith((".openai.com", ".azure.com"))
    completion = OpenAI(**client).chat.completions.create(
        model=model.name,
        messages=[{"role": "system", "content": instructions}, {"role": "user", "content": data}],
        extra_body={"max_completion_tokens" if newer else "max_tokens": max_tokens},
    )
    choice, tokens = completion.choices[0], _openai_tokens(completion.usage.to_dict()) if completion.usage else None
    text = choice.message.content
    return Reply(text if isinstance(text, str) else "", tokens, choice.finish_reason in ("length", "content_filter"))


def _openai_tokens(usage: dict[str, Any]) -> Tokens:
    details = usage.get("prompt_tokens_details") or {}
    written, read = _count(details.get("cache_write_tokens")), _count(details.get("cached_tokens"))
    return Tokens(_count(usage["prompt_tokens"] - written - read), _count(usage["completion_tokens"]), written, read)


def _count(reported: Any) -> int:
    return max(int(reported or 0), 0)


def _retrying(sdk: Any, send: Callable[[], Reply]) -> Reply:
    for attempt in range(1, ATTEMPTS):
        try:
            return send()
        except sdk.APIStatusError as error:
            passing = error.status_code in (408, 409, 429) or error.status_code >= 500
            asked = error.response.headers.get("retry-after", "")
            wait = float(asked) if asked.replace(".", "", 1).isdecimal() else attempt
            if not passing or _is_spend_cap(error) or wait > LONGEST_WAIT_SECONDS:
                raise
            time.sleep(wait)
    return send()


def _is_spend_cap(error: Any) -> bool:
    return error.status_code in (400, 429) and any(sign in str(error.body).lower() for sign in _SPEND_CAPS)


def _refusal(model: Model, error: Any, key: str) -> BudgetError | CallError:
    if _is_spend_cap(error):
        return BudgetError(f"Your account at {model.url} has reached its spend cap. Raise it there, or wait.")
    body = error.body.get("error", error.body) if isinstance(error.body, dict) else error.body
    said = str(body.get("message", "") if isinstance(body, dict) else body or "")
    said = " ".join(redact(said.replace(key, REDACTED)).split())[:_SHOWN]
    advice = "Try again later" if error.status_code == 429 or error.status_code >= 500 else "Check its name and key"
    return CallError(f"{model.name} was refused with status {error.status_code} ({said}). {advice}.")
