"""Sending by mail, chat or webhook. Where to, and what has gone, is kept on this machine and never in the vault."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING
from urllib.parse import unquote

import msgspec
from msgspec import Struct, field

from garner import extras
from garner.errors import InputError, NotFoundError, VaultError
from garner.home import write_private
from garner.store.change import timestamp
from garner.store.lock import Lock

if TYPE_CHECKING:
    from apprise import Apprise

TOPICS = ("weekly", "gaps", "skills")

_LONGEST_URL = 2000
_TIMEOUT_SECONDS = 60
_NAME = re.compile(r"\w[\w-]{0,39}")
# What a chat would make a mention or a disguised link of.
_LIVE = re.compile(r"(?<!\w)@(?=\S)|<(?=[!@#]|\w+:)|\](?=\()")
_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")


class Message(Struct, frozen=True):
    key: str  # the same for as long as it is the same news. It holds none of the text
    topic: str
    title: str  # Garner's words only
    body: str
    at: str = ""  # if given, a destination that was added later doesn't get it
    person: str = ""  # whom a gap is assigned to


class Failure(Struct, frozen=True):
    since: str
    attempts: int
    unsent: int
    reason: str


class Destination(Struct):
    """What may be shown. Even the host of a URL can be a token, so only its scheme is here."""

    name: str
    scheme: str
    topics: list[str]
    person: str  # if given, of the gaps only this person's are sent
    added: str
    last_sent: str | None = None
    failure: Failure | None = None


class Delivered(Struct, frozen=True):
    sent: int = 0
    problems: list[str] = field(default_factory=list)
    switched_off: bool = False  # by the policy


class _Kept(Struct):
    destination: Destination
    url: str
    sent: set[str] = field(default_factory=set)

    def wants(self, message: Message) -> bool:
        to = self.destination
        is_theirs = not (to.person and message.person) or to.person.casefold() == message.person.casefold()
        is_news = message.key not in self.sent and (message.at or to.added) >= to.added
        return message.topic in to.topics and is_theirs and is_news


class Outbox:
    def __init__(self, local: Path) -> None:
        self._folder = local / "notify"
        self._file = self._folder / "destinations.json"

    def destinations(self) -> list[Destination]:
        return [kept.destination for kept in self._read()]

    def add(self, name: str, url: str, topics: Sequence[str], person: str) -> Destination:
        url = url.strip().removeprefix("\ufeff")
        if not _NAME.fullmatch(name):  # not quoted, since it may be the URL in the wrong place
            raise InputError("Give the destination a name of up to 40 letters, digits and dashes, and then its URL.")
        if not set(topics) <= set(TOPICS):
            raise InputError(f"What can be sent is: {', '.join(TOPICS)}.")
        _client(url)
        added = Destination(name, url.partition("://")[0], list(topics or TOPICS), person.strip(), timestamp())
        with self._editing() as everyone:
            for other in everyone:
                if other.destination.name == name or (other.url, other.destination.person) == (url, added.person):
                    taken = other.destination.name
                    raise InputError(f"That is set up already. To change it, run `garner notify remove {taken}` first.")
            everyone.append(_Kept(added, url))
        return added

    def remove(self, name: str) -> Destination:
        with self._editing() as everyone:
            everyone.remove(kept := _named(everyone, name))
        return kept.destination

    def test(self, name: str | None) -> Delivered:
        everyone = self._read()
        if not everyone:
            raise NotFoundError("No destination is set up on this machine. Run `garner notify add NAME`.")
        message = Message("", "", "Garner: a test", "Garner can reach you here.")
        chosen = [_named(everyone, name)] if name else everyone
        failed = [f"{one.destination.name}: {reason}" for one in chosen if (reason := _send(one.url, message))]
        return Delivered(len(chosen) - len(failed), failed)

    def deliver(self, messages: Sequence[Message]) -> Delivered:
        """Send each destination what it hasn't had. What fails stays due, and holds up no other destination."""
        with self._editing() as everyone:
            sent = sum(self._deliver_to(kept, messages, everyone) for kept in everyone)
        return Delivered(sent, problems([kept.destination for kept in everyone]))

    def _deliver_to(self, kept: _Kept, messages: Sequence[Message], everyone: list[_Kept]) -> int:
        to, due = kept.destination, list(filter(kept.wants, messages))
        for done, message in enumerate(due):
            if reason := _send(kept.url, message):
                since, attempts = (to.failure.since, to.failure.attempts) if to.failure else (timestamp(), 0)
                to.failure = Failure(since, attempts + 1, len(due) - done, reason)
                return done
            kept.sent.add(message.key)
            to.last_sent = timestamp()
            self._write(everyone)  # at once, so that a kill repeats one message at most
        to.failure = None
        return len(due)

    @contextmanager
    def _editing(self) -> Iterator[list[_Kept]]:
        try:
            self._folder.mkdir(mode=0o700, exist_ok=True)
            with Lock(self._folder / "lock"):
                yield (everyone := self._read())
                self._write(everyone)
        except OSError as error:
            raise VaultError(f"{self._file} can't be written: {error.strerror}. Check its disk.") from error

    def _read(self) -> list[_Kept]:
        try:
            return msgspec.json.decode(self._file.read_text("utf-8-sig"), type=list[_Kept])
        except FileNotFoundError:
            return []
        except OSError, ValueError:
            raise VaultError(f"{self._file} can't be read. Delete it, and run `garner notify add` again.") from None

    def _write(self, everyone: list[_Kept]) -> None:
        write_private(self._file, msgspec.json.encode(everyone, order="deterministic"))


def problems(destinations: Sequence[Destination]) -> list[str]:
    return [
        f"{to.name}: {failure.unsent:,} unsent since {failure.since[:10]}. {failure.reason}"
        for to in destinations
        if (failure := to.failure)
    ]


def _named(everyone: Sequence[_Kept], name: str) -> _Kept:
    for kept in everyone:
        if kept.destination.name == name:
            return kept
    raise NotFoundError("There is no destination of that name. `garner notify list` shows them.")


def _client(url: str) -> Apprise:
    try:
        from apprise import Apprise
    except ImportError:
        raise InputError(extras.missing("Sending", "notify")) from None
    if len(url) > _LONGEST_URL or re.search(r"\s", url) or not (service := Apprise.instantiate(url)):
        raise InputError(
            "That is no URL that Apprise can send to. Give one, without spaces, such as "
            "mailtos://USER:PASSWORD@example.com or, for a webhook, jsons://example.com/PATH."
        )
    return Apprise(service)


def _send(url: str, message: Message) -> str | None:
    """Returns why it failed, if it did."""
    body = _LIVE.sub("\\g<0>\u200b", _UNPRINTABLE.sub(" ", message.body))
    try:
        client = _client(url)
    except InputError as error:
        return str(error)
    with client.notify(
        body, message.title, body_format="text", interpret_escapes=False, timeout=_TIMEOUT_SECONDS, log_level=30
    ) as result:
        if result:
            return None
        said = next((entry.message for entry in result.logs()), "The service didn't take it.")
    return " ".join(_without(url, said).split())[:200]


def _without(url: str, text: str) -> str:
    """A service's complaint may quote any part of its URL."""
    rest = url.partition("://")[2]
    parts = {part for spelling in (rest, unquote(rest)) for part in re.split(r"[/:@?&=,]", spelling) if part}
    pattern = "|".join(map(re.escape, sorted(parts, key=len, reverse=True)))
    return re.sub(rf"(?<![^\W_])(?:{pattern})(?![^\W_])", "…", text, flags=re.IGNORECASE) if parts else text
