"""An OpenID Connect provider on loopback. It checks the client's secret, the redirect and PKCE, as a real one does."""

import base64
import hashlib
import json
import secrets
import threading
import time
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import ECKey

CLIENT, SECRET, AUDIENCE = "garner-web", "the-clients-secret", "api://garner"


def new_key():
    return ECKey.generate_key("P-256", auto_kid=True)


class Provider(ThreadingHTTPServer):
    """`account` holds the claims of whoever signs in next."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.issuer, self.key = f"http://localhost:{self.server_port}", new_key()
        self.account, self.codes, self.asked, self.key_fetches = {}, {}, {}, 0
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()

    def __exit__(self, *exception):
        self.shutdown()
        super().__exit__(*exception)

    def token(self, key=None, alg="ES256", **claims):
        now, key = int(time.time()), key or self.key
        claims = {"iss": self.issuer, "aud": AUDIENCE, "iat": now, "exp": now + 300, **claims}
        given = {name: value for name, value in claims.items() if value is not None}
        return jwt.encode({"alg": alg, "kid": key.kid}, given, key)


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        provider, address = self.server, urlsplit(self.path)
        if address.path == "/authorize":
            provider.asked = provider.codes[code := secrets.token_hex()] = asked = dict(parse_qsl(address.query))
            self._reply(
                302, {}, Location=f"{asked['redirect_uri']}?{urlencode({'code': code, 'state': asked['state']})}"
            )
        elif address.path == "/keys":
            provider.key_fetches += 1
            self._reply(200, {"keys": [provider.key.as_dict(private=False)]})
        else:
            paths = {"authorization_endpoint": "/authorize", "token_endpoint": "/token", "jwks_uri": "/keys"}
            self._reply(
                200, {"issuer": provider.issuer} | {name: provider.issuer + path for name, path in paths.items()}
            )

    def do_POST(self):
        provider, given = self.server, dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        asked = provider.codes.pop(given["code"], {})
        challenge = base64.urlsafe_b64encode(hashlib.sha256(given["code_verifier"].encode()).digest()).rstrip(b"=")
        is_client = self.headers["Authorization"] == f"Basic {base64.b64encode(f'{CLIENT}:{SECRET}'.encode()).decode()}"
        expected = asked.get("code_challenge"), asked.get("redirect_uri")
        if not is_client or expected != (challenge.decode(), given["redirect_uri"]):
            return self._reply(400, {"error": "invalid_grant"})
        claims = {"aud": CLIENT, "nonce": asked["nonce"], "auth_time": int(time.time()), **provider.account}
        return self._reply(
            200, {"access_token": "unused", "token_type": "Bearer", "id_token": provider.token(**claims)}
        )

    def _reply(self, status, body, **headers):
        self.send_response(status)
        for name, value in {"Content-Type": "application/json", **headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass
