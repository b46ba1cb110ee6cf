"""An OpenID Connect provider on loopback. It insists on the secret and on PKCE, and can misbehave."""

import base64
import json
import secrets
import threading
import time
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl

import httpx
from authlib.oauth2.rfc7636 import create_s256_code_challenge
from joserfc import jwt
from joserfc.jwk import RSAKey

from memwarden.sign_on.configuration import SignOn

ROLES = """{
    "acme": {"leads": "admin", "support": "reviewer"},
    "acme-corp": {"support": "auditor"},
    "erased": {"alumni": "admin"}
}"""
KEY, ANOTHER_KEY = (RSAKey.generate_key(parameters={"kid": "1"}) for _ in range(2))
_FORM = (
    '<form method="post"><input name="sub"><button>Authorize</button><button name="action" value="deny">Deny'
)


class Provider(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://localhost:{self.server_port}"
        self.people, self.grants, self.signs_with, self.kept_for_userinfo = {}, {}, KEY, ()
        self.userinfo_is_of = None

    def describe(self, sub, **claims):
        self.people[sub] = claims | {"sub": sub}

    def answer(self, asked, **form):
        """Where the provider sends a browser that has filled in its form."""
        return httpx.post(asked, data=form).headers["Location"]


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        match httpx.URL(self.path).path:
            case "/.well-known/openid-configuration":
                names = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")
                self._send(
                    {"issuer": self.server.url} | {name: f"{self.server.url}/{name}" for name in names}
                )
            case "/jwks_uri":
                self._send({"keys": [KEY.as_dict(private=False)]})
            case "/userinfo_endpoint":
                sub = self.headers["Authorization"].removeprefix("Bearer ")
                self._send(self.server.people[self.server.userinfo_is_of or sub])
            case _:
                self._send(_FORM)

    def do_POST(self):
        form = dict(parse_qsl(self.rfile.read(int(self.headers["Content-Length"])).decode()))
        (self._issue if self.path == "/token_endpoint" else self._authorize)(form)

    def _authorize(self, form):
        asked, code = httpx.URL(self.path).params, secrets.token_hex()
        self.server.grants[code] = asked, form.get("sub")
        outcome = {"error": "access_denied"} if form.get("action") == "deny" else {"code": code}
        back = httpx.URL(asked["redirect_uri"], params=outcome | {"state": asked["state"]})
        self._send("", 302, Location=str(back))

    def _issue(self, form):
        provider, now = self.server, int(time.time())
        if self.headers["Authorization"] != f"Basic {base64.b64encode(b'memwarden:shared').decode()}":
            return self._send({"error": "invalid_client"}, 401)
        asked, sub = provider.grants.pop(form["code"])
        if create_s256_code_challenge(form["code_verifier"]) != asked["code_challenge"]:
            return self._send({"error": "invalid_grant"}, 400)
        claims = {
            "iss": provider.url,
            "aud": "memwarden",
            "iat": now,
            "exp": now + 60,
            "nonce": asked["nonce"],
        }
        claims |= {
            name: said
            for name, said in provider.people[sub].items()
            if name not in provider.kept_for_userinfo
        }
        signed = jwt.encode({"alg": "RS256", "kid": "1"}, claims, provider.signs_with)
        return self._send({"access_token": sub, "token_type": "Bearer", "id_token": signed})

    def _send(self, content, status=200, **headers):
        is_page = isinstance(content, str)
        self.send_response(status)
        for name, value in {
            "Content-Type": "text/html" if is_page else "application/json",
            **headers,
        }.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write((content if is_page else json.dumps(content)).encode())

    def log_message(self, *args):
        pass


@contextmanager
def running_provider(settings):
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, kwargs={"poll_interval": 0.01}, daemon=True).start()
        settings.SIGN_ON = SignOn(
            issuer=provider.url, client_id="memwarden", client_secret="shared", roles=ROLES
        )
        yield provider
        provider.shutdown()
