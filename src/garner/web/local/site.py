"""The app on a loopback port."""

import os
import socket
from contextlib import closing

import uvicorn

from garner.brain import Brain
from garner.errors import InputError
from garner.web.app import build_app
from garner.web.local.door import LocalDoor
from garner.web.local.nights import Nights


class Site:
    """It listens from the start, so its link may be followed before `run` is called."""

    def __init__(self, brain: Brain, port: int, *, keyword: bool = False, agent: str = "Agent") -> None:
        self._socket = _listen(port)
        self.nights = Nights(brain, keyword)
        self.door = LocalDoor(brain, self._socket.getsockname()[1], agent, self.nights.warnings)
        # An access log would hold the link's secret and every question.
        config = uvicorn.Config(
            build_app(self.door, keyword=keyword),
            access_log=False,
            log_config=None,
            proxy_headers=False,
            server_header=False,
            ws="none",
            lifespan="off",
            timeout_graceful_shutdown=3,
        )
        self._server = uvicorn.Server(config)

    def run(self) -> None:
        with self._socket, closing(self.door), closing(self.nights):
            self._server.run([self._socket])

    def stop(self) -> None:
        self._server.should_exit = True


def _listen(port: int) -> socket.socket:
    try:
        listening = socket.create_server(("127.0.0.1", port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise InputError(f"Port {port} can't be used: {cause}. Choose another with --port, or 0 for any.") from error
    listening.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # or each reply's body waits 40 ms
    return listening
