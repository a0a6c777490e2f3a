import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from support import Vault


@pytest.fixture
def files(tmp_path):
    """A folder outside the vault."""
    return Vault(tmp_path / "downloads")


@pytest.fixture
def feed(monkeypatch):
    """A calendar server on loopback. Set its `body`, `status`, `length` or `stalls`."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            server.authorization = self.headers["Authorization"]
            if server.stalls:
                done.wait()
                return
            self.send_response(server.status)
            self.send_header("Content-Length", str(server.length or len(server.body.encode())))
            self.end_headers()
            self.wfile.write(server.body.encode())

        def log_message(self, *arguments):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    server, done = ThreadingHTTPServer(("127.0.0.1", 0), Handler), threading.Event()
    server.body, server.status, server.length, server.stalls = "", 200, None, False
    server.url = f"http://127.0.0.1:{server.server_port}/heron-8841/basic.ics"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    done.set()
    server.shutdown()
    server.server_close()
