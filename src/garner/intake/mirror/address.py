"""Where a repository is. Its credentials are split off at once, so that no message, record or command line has them."""

import os
import re
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit

from msgspec import Struct

from garner.errors import InputError

_LONGEST = 2000
_LIKE_SCP = re.compile(r"(?:(\w[\w.+-]*)@)?(\w[\w.-]+):(?!:|//)([^@]+)")
_HOST = re.compile(r"\w[\w.-]*|[0-9a-f:]+")
_LOOPBACK = re.compile(r"localhost|127(\.\d{1,3}){3}|::1")
_USUAL_VIEW = "/blob/{commit}/{path}"  # GitHub's, which GitLab, Gitea and Forgejo follow too
_VIEWS = {"bitbucket.org": "/src/{commit}/{path}", "git.sr.ht": "/tree/{commit}/item/{path}"}
_UNUSABLE = "That is no repository's address. Give a folder, an https:// or ssh:// URL, or user@host:path."


class Address(Struct, frozen=True):
    place: str  # a whole path, or a URL without credentials
    protocol: str
    link: str  # where its files are likely to be seen
    user: str = ""
    password: str = ""

    def __repr__(self) -> str:
        return self.place

    @property
    def is_local(self) -> bool:
        return self.protocol == "file"

    @property
    def name(self) -> str:
        return re.split(r"[/\\:]", re.sub(r"[/\\]?\.git$", "", self.place))[-1]


def address_of(given: str) -> Address:
    given = given.strip()
    if not given or len(given) > _LONGEST or not given.isprintable():
        raise InputError(_UNUSABLE)
    if "://" in given:
        try:
            return _of_url(urlsplit(given))
        except ValueError:
            raise InputError(_UNUSABLE) from None
    if os.path.isdir(os.path.expanduser(given)):
        return _of_folder(given)
    if match := _LIKE_SCP.fullmatch(given):
        return Address(given.rstrip("/"), "ssh", _link("https", match[2], match[3]))
    raise InputError(_UNUSABLE)  # it isn't repeated, as it may be a mistyped URL with a password


def _of_folder(given: str) -> Address:
    folder = Path(os.path.abspath(os.path.expanduser(given)))
    return Address(str(folder), "file", folder.as_uri() + "/{path}")


def _of_url(url: SplitResult) -> Address:
    if url.scheme == "file":
        return _of_folder(os.fspath(Path.from_uri(url.geturl())))
    host, path = url.hostname or "", url.path.rstrip("/")
    # A password with a slash in it would end the host early, and pass for a path.
    if url.scheme not in ("https", "http", "ssh") or not _HOST.fullmatch(host) or url.port == 0 or "@" in path:
        raise InputError(_UNUSABLE)
    if url.query or url.fragment:
        raise InputError("A repository's URL has no ? or # part. Give the address that `git clone` takes.")
    if url.scheme == "http" and not _LOOPBACK.fullmatch(host):
        raise InputError("Anyone on the way could change what comes over plain http. Use https or ssh.")
    if url.scheme == "ssh":
        if url.password is not None:
            raise InputError("ssh takes no password in a URL. Use a key, such as a deploy key.")
        return Address(f"ssh://{url.netloc}{path}", "ssh", _link("https", host, path))
    user, password = unquote(url.username or ""), unquote(url.password or "")
    if not (user + password).isprintable():
        raise InputError(_UNUSABLE)
    server = url.netloc.rpartition("@")[2]
    return Address(f"{url.scheme}://{server}{path}", url.scheme, _link(url.scheme, server, path), user, password)


def _link(scheme: str, server: str, path: str) -> str:
    return f"{scheme}://{server}/{path.strip('/').removesuffix('.git')}{_VIEWS.get(server, _USUAL_VIEW)}"
