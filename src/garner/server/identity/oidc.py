"""An OpenID Connect provider: the code flow with PKCE for browsers, and its signed access tokens for programs."""

import hmac
import logging
import threading
import time
from datetime import UTC, datetime
from typing import Any

import httpx2
from authlib.common.errors import AuthlibBaseError
from authlib.integrations.httpx_client import OAuth2Client
from authlib.oidc.core import CodeIDToken
from joserfc import jwt
from joserfc.errors import InvalidKeyIdError, JoseError
from joserfc.jwk import KeySet
from joserfc.jws import JWSRegistry

from garner.errors import RefusedError, UnavailableError
from garner.server.identity.callers import Identity
from garner.server.identity.tokens import Kind
from garner.server.settings import Oidc, require_secure

PERSON_SCOPE = "garner.person"

Claims = dict[str, Any]

# Never a shared-secret algorithm, with which anyone who has the public key could sign.
_ALGORITHMS = ["RS256", "RS384", "RS512", "PS256", "PS384", "PS512", "ES256", "ES384", "ES512", "EdDSA", "Ed25519"]
_REGISTRY = JWSRegistry(algorithms=_ALGORITHMS, strict_check_header=False)
_BAD_TOKEN = (JoseError, AuthlibBaseError, ValueError, TypeError, KeyError, RecursionError)
_LEEWAY_SECONDS = 60
_KEYS_KEPT_SECONDS = 3600
_BETWEEN_FETCHES_SECONDS = 30  # or made-up key ids would have us call the provider on each request
_TIMEOUT_SECONDS = 10


class Provider:
    def __init__(self, settings: Oidc, callback: str) -> None:
        self._settings, self._callback = settings, callback
        self._known: tuple[Claims, KeySet] | None = None
        self._fetched = self._tried = float("-inf")
        self._fetching = threading.Lock()

    def sign_in_url(self, attempt: str, *, afresh: bool) -> str:
        """`attempt` is a secret that the browser keeps until it comes back, so any node can finish."""
        again = {"prompt": "login", "max_age": "0"} if afresh else {}
        derived = {name: _derived(attempt, name) for name in ("state", "nonce", "code_verifier")}
        with self._client() as client:
            endpoint = self._published()[0]["authorization_endpoint"]
            return str(client.create_authorization_url(endpoint, **derived, **again)[0])

    def signed_in(self, attempt: str, state: str, code: str) -> tuple[Identity, datetime | None]:
        """Who it is, and when they last showed that to the provider, if it says."""
        if not hmac.compare_digest(state.encode(errors="replace"), _derived(attempt, "state").encode()):
            raise RefusedError("This sign-in wasn't started in this browser. Start again.")
        try:
            with self._client() as client:
                endpoint, verifier = self._published()[0]["token_endpoint"], _derived(attempt, "code_verifier")
                given = client.fetch_token(endpoint, grant_type="authorization_code", code=code, code_verifier=verifier)
            token = self._verified(given["id_token"], self._settings.client_id)
            expected = {"nonce": _derived(attempt, "nonce"), "client_id": self._settings.client_id}
            CodeIDToken(token.claims, token.header, {}, expected).validate(leeway=_LEEWAY_SECONDS)
            proven = token.claims.get("auth_time")
            return self._identity(token.claims), datetime.fromtimestamp(
                min(proven, time.time()), UTC
            ) if proven else None
        except httpx2.HTTPError as error:
            raise UnavailableError("The sign-in provider can't be reached. Try again in a moment.") from error
        except _BAD_TOKEN as error:
            raise RefusedError(f"The provider's answer can't be accepted ({str(error)[:200]}). Start again.") from None

    def bearer(self, secret: str) -> tuple[Identity, Kind] | None:
        """Its holder is the person's agent, unless the provider gave it the scope to act as them."""
        if not self._settings.audience:
            return None
        try:
            claims = self._verified(secret, self._settings.audience).claims
            scopes = claims.get("scope") or claims.get("scp") or ""
            is_person = PERSON_SCOPE in (scopes.split() if isinstance(scopes, str) else scopes)
            return self._identity(claims), Kind.PERSON if is_person else Kind.AGENT
        except _BAD_TOKEN:
            return None

    def _verified(self, secret: str, audience: str) -> jwt.Token:
        try:
            token = jwt.decode(secret, self._published()[1], registry=_REGISTRY)
        except InvalidKeyIdError:
            token = jwt.decode(secret, self._published(again=True)[1], registry=_REGISTRY)
        jwt.JWTClaimsRegistry(
            leeway=_LEEWAY_SECONDS,
            iss={"essential": True, "value": self._settings.issuer},
            aud={"essential": True, "value": audience},
            sub={"essential": True},
            exp={"essential": True},
        ).validate(token.claims)
        return token

    def _identity(self, claims: Claims) -> Identity:
        named = self._settings.tenant_claim
        for name in filter(None, ("sub", named)):
            if not (isinstance(value := claims.get(name), str) and value and value.isprintable()):
                raise ValueError(f"it has no `{name}`")
        return Identity(self._settings.issuer, claims[named] if named else "", claims["sub"])

    def _client(self) -> OAuth2Client:
        client_id, secret = self._settings.client_id, self._settings.client_secret or None
        options: dict[str, Any] = {"scope": "openid", "code_challenge_method": "S256", "timeout": _TIMEOUT_SECONDS}
        return OAuth2Client(client_id, secret, redirect_uri=self._callback, **options)

    def _published(self, *, again: bool = False) -> tuple[Claims, KeySet]:
        """Its endpoints and keys. While it is down, or another thread is asking it, the last ones serve."""
        is_due = again or time.monotonic() - self._fetched > _KEYS_KEPT_SECONDS
        if is_due and self._fetching.acquire(blocking=again or not self._known):
            try:
                if time.monotonic() - self._tried > _BETWEEN_FETCHES_SECONDS:
                    self._refresh()
            finally:
                self._fetching.release()
        if not self._known:
            raise UnavailableError("The sign-in provider can't be used just now. The server's log says why.")
        return self._known

    def _refresh(self) -> None:
        issuer = self._settings.issuer
        try:
            with httpx2.Client(timeout=_TIMEOUT_SECONDS) as client:
                found = client.get(f"{issuer.rstrip('/')}/.well-known/openid-configuration").raise_for_status().json()
                if found["issuer"] != issuer:
                    raise ValueError(f"it calls itself {found['issuer']}")
                for name in ("authorization_endpoint", "token_endpoint", "jwks_uri"):
                    require_secure(found[name], name)
                self._known = found, KeySet.import_key_set(client.get(found["jwks_uri"]).raise_for_status().json())
            self._fetched = time.monotonic()
        except (httpx2.HTTPError, *_BAD_TOKEN) as error:
            logging.getLogger(__name__).error("The provider %s can't be used: %r", issuer, error)
        self._tried = time.monotonic()


def _derived(attempt: str, purpose: str) -> str:
    return hmac.new(attempt.encode(), purpose.encode(), "sha256").hexdigest()
