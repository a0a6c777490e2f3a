"""Real git repositories, and git's own HTTP server in front of them on loopback."""

import os
import subprocess
import threading
from base64 import b64encode
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from support import Vault, needs_program

_UNCONFIGURED = {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}


class Repo(Vault):
    def __init__(self, path, branch="main"):
        needs_program("git")
        super().__init__(path)
        self.git("init", "-q", "-b", branch)

    def git(self, *arguments, by="Ada Example", on="2026-03-04", check=True):
        said = {"NAME": by, "EMAIL": "someone@example.org", "DATE": f"{on}T12:00:00Z"}
        who = {f"GIT_{role}_{name}": value for role in ("AUTHOR", "COMMITTER") for name, value in said.items()}
        options = {"cwd": self.path, "env": {**os.environ, **_UNCONFIGURED, **who}, "check": check}
        return subprocess.run(["git", *arguments], capture_output=True, text=True, **options).stdout.strip()

    def commit(self, files=(), **who):
        """None deletes a file. Returns the commit."""
        for path, text in dict(files).items():
            self.delete(path) if text is None else self.write(path, text)
        self.git("add", "-A")
        self.git("commit", "-q", "--allow-empty", "-m", "Edit", **who)
        return self.git("rev-parse", "HEAD")


class GitServer(ThreadingHTTPServer):
    """`login` is the user:password that it wants. It answers `left` more requests, and fails those after."""

    def __init__(self, root):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.root, self.login, self.left, self.moved_to = root, None, None, None
        self.requests = []  # the method and the Authorization header of each
        self.host = f"127.0.0.1:{self.server_port}"

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.shutdown()
        self.server_close()

    def url(self, repo, login=None):
        return f"http://{f'{login}@' if login else ''}{self.host}/{repo.path.name}"


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        server, given = self.server, self.headers["Authorization"]
        body = self.rfile.read(int(self.headers["Content-Length"] or 0))
        server.requests.append((self.command, given))
        if server.moved_to:
            return self._answer(302, {"Location": f"http://{server.moved_to}{self.path}"})
        if server.login and given != f"Basic {b64encode(server.login.encode()).decode()}":
            return self._answer(401, {"WWW-Authenticate": 'Basic realm="git"'})
        if server.left is not None:
            if not server.left:
                return self._answer(503, {})
            server.left -= 1
        path, _, query = self.path.partition("?")
        request = {"REQUEST_METHOD": self.command, "PATH_INFO": path, "QUERY_STRING": query}
        request["CONTENT_TYPE"] = self.headers["Content-Type"] or ""
        request |= {f"HTTP_{name.upper().replace('-', '_')}": value for name, value in self.headers.items()}
        served = {"GIT_PROJECT_ROOT": str(server.root), "GIT_HTTP_EXPORT_ALL": "1", "PATH": os.environ["PATH"]}
        command = ["git", "http-backend"]
        done = subprocess.run(command, input=body, capture_output=True, env=request | served | _UNCONFIGURED)
        head, _, answer = done.stdout.partition(b"\r\n\r\n")
        headers = dict(line.split(": ", 1) for line in head.decode().split("\r\n"))
        return self._answer(int(headers.pop("Status", "200")[:3]), headers, answer)

    do_POST = do_GET

    def _answer(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(body)}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *arguments):
        pass
