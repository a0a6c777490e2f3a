"""A real node, in a process whose memory and CPU time are capped."""

import os
import subprocess
import sys
from contextlib import ExitStack, closing, contextmanager

import msgspec
import pytest
from support import needs
from team import TeamServer

from garner.server.settings import Settings

_NODE = """
import resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 30, 1 << 30))
resource.setrlimit(resource.RLIMIT_CPU, (int(sys.argv[1]),) * 2)
import msgspec
from garner.server import app
from garner.server.settings import Settings
listening = app.listen("127.0.0.1", 0)
url = f"http://127.0.0.1:{listening.getsockname()[1]}"
settings = msgspec.structs.replace(msgspec.json.decode(input(), type=Settings), url=url)
server = app.http_server(settings, settings.node())
print(url, flush=True)
server.run([listening])
"""


@contextmanager
def capped_node(logins, home, cpu_seconds=60, **given):
    """Tenants are set up through a second node, in this process."""
    needs(sys.platform == "linux", "only Linux enforces RLIMIT_AS")
    settings = Settings(logins, keyword=True, **given)
    # Each thread's own arena would reserve 64 MB of addresses.
    environment = {**os.environ, "GARNER_HOME": str(home / "capped"), "MALLOC_ARENA_MAX": "1"}
    command, pipes = (
        [sys.executable, "-c", _NODE, str(cpu_seconds)],
        dict.fromkeys(("stdin", "stdout"), subprocess.PIPE),
    )
    with ExitStack() as stack:
        process = stack.enter_context(subprocess.Popen(command, env=environment, bufsize=0, **pipes))
        stack.callback(process.kill)
        process.stdin.write(msgspec.json.encode(settings) + b"\n")
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("GARNER_HOME", str(home / "beside"))
            node = stack.enter_context(closing(settings.node()))
        server = TeamServer(settings, node, process.stdout.readline().decode().strip(), stack)
        server.pid = process.pid
        yield server
