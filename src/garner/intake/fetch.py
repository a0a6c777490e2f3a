"""Downloading a calendar. Its URL is all that it takes to read it, so no message and no item may hold it."""

import re
import time
from urllib.parse import quote, unquote, urlsplit

from garner.errors import InputError
from garner.intake.formats.common import MB, unfolded
from garner.rules.secrets import REDACTED

MAX_SECONDS = 60

_SILENCE_SECONDS = 20
_SCHEMES = {"http": "http", "https": "https", "webcal": "https", "webcals": "https"}
_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]+)://(?:[^/?#]*@)?([^/?#]*)")


def is_url(place: str) -> bool:
    return bool(_URL.match(place))


def without_secrets(place: str) -> str:
    return f"{match[1]}://{match[2]}/…" if (match := _URL.match(place)) else place


def fetch(url: str, limit_mb: int) -> bytes:
    from http.client import HTTPException
    from urllib.error import HTTPError

    try:
        data = _download(url.strip(), limit_mb)
    except HTTPError as error:
        raise InputError(f"the server answered {error.code}. Check that the calendar is still shared there.") from None
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        why = "no answer in time" if isinstance(reason, TimeoutError) else getattr(reason, "strerror", None)
        raise InputError(f"it can't be fetched ({why or 'no whole answer'}). Check the URL and the network.") from None
    # A feed may cite its own address.
    return unfolded(data).replace(_URL.sub(r"\2", url.strip(), count=1).encode(), REDACTED.encode())


def _download(url: str, limit_mb: int) -> bytes:
    from base64 import b64encode
    from http.client import IncompleteRead
    from urllib.request import Request, urlopen

    parts = urlsplit(url)
    if parts.scheme not in _SCHEMES:
        raise InputError("only http, https and webcal URLs can be read. Download it, and import the file.")
    login, _, host = parts.netloc.rpartition("@")
    address = parts._replace(scheme=_SCHEMES[parts.scheme], netloc=host, path=quote(parts.path, "/%@:+=,;~!$&'()*"))
    request = Request(address.geturl(), headers={"User-Agent": "Garner", "Accept": "text/calendar, */*"})
    if login:
        request.add_unredirected_header("Authorization", f"Basic {b64encode(unquote(login).encode()).decode()}")
    data, deadline = bytearray(), time.monotonic() + MAX_SECONDS
    with urlopen(request, timeout=min(_SILENCE_SECONDS, MAX_SECONDS)) as response:
        while chunk := response.read1(MB):
            data += chunk
            if len(data) > limit_mb * MB:
                raise InputError(f"it is over the limit of {limit_mb} MB for a calendar. Share a shorter period.")
            if time.monotonic() > deadline:
                raise TimeoutError
        if response.length:
            raise IncompleteRead(b"")
    return bytes(data)
