"""Writing other programs' files: all or none, only over what was read, and through symbolic links."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct

from garner.errors import InputError, StaleError
from garner.store.disk import staged

MAX_MB = 50


class Rewrite(Struct, frozen=True):
    path: Path
    before: bytes | None  # None: there is no such file
    after: bytes | None


def read(path: Path) -> bytes | None:
    try:
        if not path.is_file() and path.stat():
            raise InputError(f"{path} is not a file. Move it aside and try again.")
        if path.stat().st_size > MAX_MB * 1024 * 1024:
            raise InputError(f"{path} is over {MAX_MB} MB, which is too large to edit. Nothing was changed.")
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"{path} can't be read: {error.strerror}. Nothing was changed.") from error


def write(rewrites: Sequence[Rewrite]) -> None:
    changes = [rewrite for rewrite in rewrites if rewrite.before != rewrite.after]
    for change in changes:
        if change.before is not None and not os.access(change.path, os.W_OK):
            raise InputError(f"{change.path} is read-only. Make it writable, or make the change by hand.")
    mask = os.umask(0o077)  # a draft holds the host's keys before it is given the file's permissions
    try:
        with staged([(os.path.realpath(change.path), change.after) for change in changes]):
            for change in changes:
                if read(change.path) != change.before:
                    raise StaleError(f"{change.path} changed meanwhile, so nothing was written. Run this again.")
    except OSError as error:
        raise InputError(f"{error.filename or changes[0].path} can't be written: {error.strerror}.") from error
    finally:
        os.umask(mask)
