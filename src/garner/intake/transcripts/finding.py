"""Which logs a run reads: those that were named, or those of the connected hosts."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from garner.home import connected_hosts
from garner.intake.formats.common import Problem, one_line
from garner.intake.transcripts import logs
from garner.intake.transcripts.events import Adapter
from garner.intake.transcripts.staging import Staging


class Log(Struct, frozen=True):
    path: Path
    adapter: Adapter | None = None
    since: float = 0  # it is backlog if it hasn't changed since


def named(paths: Sequence[Path]) -> Iterator[Log]:
    for path in paths:
        if path.is_dir():
            yield from (Log(file) for file in sorted(path.rglob("*")) if file.is_file() and logs.is_transcript(file))
        else:
            yield Log(path)


def of_hosts(staging: Staging, local: Path, hosts: Sequence[str] | None, backlog: bool) -> Iterator[Log]:
    for name, error in logs.installed()[1].items():
        staging.result.failed.append(_broken(name, error))
    for host in dict.fromkeys([*connected_hosts(local), *logs.third_party_hosts()] if hosts is None else hosts):
        if (adapter := logs.adapter_of(host)) and staging.allows(host, host):
            since = 0 if backlog else _connected_at(local, host)
            try:
                yield from [Log(path, adapter, since) for path in logs.find(host)]
            except Exception as error:
                staging.result.failed.append(_broken(host, error))


def _connected_at(local: Path, host: str) -> float:
    with suppress(FileNotFoundError):
        return (local / "hosts" / f"{host}.json").stat().st_mtime
    return 0


def _broken(name: str, error: Exception) -> Problem:
    return Problem(name, f"its transcript adapter failed ({one_line(repr(error))}). Update or uninstall it.")
