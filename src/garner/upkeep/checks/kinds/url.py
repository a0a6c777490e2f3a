"""A URL responds, perhaps with a text. A redirect fails, since it leads to an address that nobody allowed."""

import time

from garner.upkeep.checks.kinds.content import require_text
from garner.upkeep.checks.machine import MAX_BYTES, MAX_SECONDS, Machine, MismatchError, bounded


def responds(machine: Machine, url: str, text: str = "") -> None:
    import httpx2

    data, deadline = bytearray(), time.monotonic() + MAX_SECONDS
    try:
        with httpx2.stream("GET", url, timeout=MAX_SECONDS, headers={"Accept-Encoding": "identity"}) as reply:
            if not reply.is_success:
                raise MismatchError(f"{url} answered {reply.status_code}")
            for chunk in reply.iter_raw() if text else ():
                data += chunk
                if time.monotonic() > deadline:
                    raise MismatchError(f"{url} didn't finish in {MAX_SECONDS} seconds")
                if len(data) > MAX_BYTES:
                    break
    except (httpx2.HTTPError, httpx2.InvalidURL, UnicodeError) as error:
        raise MismatchError(f"{url} can't be reached ({type(error).__name__})") from error
    require_text(bounded(url, bytes(data)), text)
