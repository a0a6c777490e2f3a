"""A stand-in for a hosted model, on loopback. It speaks Anthropic's and OpenAI's protocols, and replies from a script.

with ModelServer('{"found": []}', Fails(429), Says("Hello", cache_read=900)) as server:
    server.name_for(brain, "dream")
    ...
    assert "canary" not in server.prompts[0]
"""

import json
import threading
from contextlib import suppress
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODELS = {"anthropic": "claude-haiku-4-5", "openai": "gpt-4o-mini"}
HANGS = object()  # until `server.release` is set


@dataclass
class Says:
    text: str
    input: int | None = 100  # without the cache's tokens. None reports no usage
    output: int = 20
    cache_write: int = 0
    cache_read: int = 0
    cache_write_1h: int = 0
    searches: int = 0
    cut_off: bool = False

    def anthropic(self):
        usage = {
            "input_tokens": self.input,
            "output_tokens": self.output,
            "cache_creation_input_tokens": self.cache_write,
            "cache_read_input_tokens": self.cache_read,
            "cache_creation": {
                "ephemeral_5m_input_tokens": self.cache_write - self.cache_write_1h,
                "ephemeral_1h_input_tokens": self.cache_write_1h,
            },
            "server_tool_use": {"web_search_requests": self.searches, "web_fetch_requests": 0},
        }
        return {
            "type": "message",
            "role": "assistant",
            "content": [{"type": "text", "text": self.text}],
            "stop_reason": "max_tokens" if self.cut_off else "end_turn",
            "usage": self.input and usage,
        }

    def openai(self):
        usage = {
            "prompt_tokens": (self.input or 0) + self.cache_write + self.cache_read,
            "completion_tokens": self.output,
            "prompt_tokens_details": {"cached_tokens": self.cache_read, "cache_write_tokens": self.cache_write},
        }
        message = {"role": "assistant", "content": self.text}
        choice = {"index": 0, "message": message, "finish_reason": "length" if self.cut_off else "stop"}
        return {"object": "chat.completion", "choices": [choice], "usage": self.input and usage}


@dataclass
class Fails:
    status: int
    error: dict = field(default_factory=lambda: {"message": "not now"})
    retry_after: str = "0"


class ModelServer(ThreadingHTTPServer):
    """A step of the script is text, Says, Fails, HANGS, a raw body as bytes, or a function from the prompt to one.

    The last step repeats.
    """

    def __init__(self, *script):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.script = list(script)
        self.requests, self.headers, self.prompts = [], [], []
        self.called, self.release = threading.Event(), threading.Event()
        self._turn = threading.Lock()

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *exception):
        self.release.set()
        self.shutdown()
        self.server_close()

    def url(self, provider="openai"):
        return f"http://127.0.0.1:{self.server_port}" + "/v1" * (provider == "openai")

    def name_for(self, brain, purposes="all", provider="openai", name=None, **options):
        """As a hosted model, which is charged for."""
        options = {"url": self.url(provider), "local": False, **options}
        return brain.use_model(purposes, provider, name or MODELS[provider], **options)

    def step_for(self, request, headers):
        parts = [request.get("system"), *(message["content"] for message in request["messages"])]
        prompt = "\n\n".join(filter(None, parts))
        with self._turn:
            self.requests.append(request)
            self.headers.append(headers)
            self.prompts.append(prompt)
            step = self.script.pop(0) if len(self.script) > 1 else self.script[0]
        self.called.set()
        step = step(prompt) if callable(step) else step
        if step is HANGS:
            self.release.wait(60)
            step = "At last."
        return Says(step) if isinstance(step, str) else step


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        protocol = {"/v1/messages": Says.anthropic, "/v1/chat/completions": Says.openai}.get(self.path)
        step = self.server.step_for(request, self.headers) if protocol else Fails(404)
        if protocol is Says.anthropic and {"temperature", "top_p", "top_k"} & request.keys():
            step = Fails(400, {"message": "sampling parameters are not supported"})
        if isinstance(step, Fails):
            self._send(step.status, json.dumps({"type": "error", "error": step.error}).encode(), step.retry_after)
        elif isinstance(step, Says):
            self._send(200, json.dumps({"id": "reply", "model": request["model"], **protocol(step)}).encode())
        else:
            self._send(200, step)

    def _send(self, status, body, retry_after="0"):
        with suppress(OSError):  # the client may have given up
            self.send_response(status)
            self.send_header("Content-Type", "application/json")
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Retry-After", retry_after)
            self.end_headers()
            self.wfile.write(body)

    def log_message(self, *arguments):
        pass
