"""What a model sends back, and how to find the answer in it."""

import json
import re
from typing import Any

from msgspec import Struct

from garner.llm.errors import ReplyError

MAX_REPLY_BYTES = 1_000_000

_JSON_START = re.compile(r"""\{\s*["'}]|\[\s*[{"\]]""")


class Tokens(Struct, frozen=True):
    """No token is in two of these counts, but for the hour-long cache writes, which are among the cache writes."""

    input: int = 0
    output: int = 0
    cache_write: int = 0
    cache_read: int = 0
    searches: int = 0
    cache_write_1h: int = 0


class Reply(Struct, frozen=True):
    text: str
    tokens: Tokens | None = None  # if the model reports them
    cut_off: bool = False


def without_reasoning(text: str) -> str:
    """Local reasoning models print their thoughts before their answer."""
    return text.partition("</think>")[2].strip() if text.lstrip().startswith("<think>") else text.strip()


def json_in(text: str) -> Any:
    """The longest JSON object or list in a reply, whatever chat or fences surround it.

    Raises ReplyError if any is broken, since a whole piece of a broken list would pass for the answer.
    """
    decoder, found, at = json.JSONDecoder(strict=False), [], 0
    while start := _JSON_START.search(text, at):
        try:
            value, at = decoder.raw_decode(text, start.start())
        except ValueError, RecursionError:
            raise ReplyError("The model's reply is broken JSON. A larger model may do better.") from None
        found.append((at - start.start(), value))
    if not found:
        raise ReplyError("The model's reply holds no JSON. A larger model may do better.")
    return max(found, key=lambda pair: pair[0])[1]
