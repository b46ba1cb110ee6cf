"""The code flow. Authlib keeps the state, nonce and PKCE verifier in the session, and checks the ID token."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.utils.translation import gettext as _

from foundation.errors import Forbidden
from memwarden.sign_on.configuration import SignOn

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 5


@dataclass(frozen=True)
class Claims:
    issuer: str
    sub: str
    name: str
    groups: frozenset[str]


def send_to_provider(request: HttpRequest, sign_on: SignOn, *, back_to: str) -> HttpResponse:
    with _client(sign_on) as client:
        redirect: HttpResponse = client.authorize_redirect(request, back_to)
        return redirect


def claims_from_provider(request: HttpRequest, sign_on: SignOn) -> Claims:
    with _client(sign_on) as client:
        audience = {"aud": {"essential": True, "values": [sign_on.client_id]}}
        token = client.authorize_access_token(request, claims_options=audience)
        claims = token["userinfo"] if "id_token" in token else None
        if claims and sign_on.groups_claim not in claims and "userinfo_endpoint" in client.server_metadata:
            more = client.userinfo(token=token)
            # Authlib leaves this check of OpenID Connect's to its caller.
            claims = {**more, **claims} if more.get("sub") == claims["sub"] else None
    if not claims:
        raise Forbidden(_("The provider's answer could not be verified. Tell the operator."))
    groups = claims.get(sign_on.groups_claim)
    return Claims(
        issuer=sign_on.issuer,
        sub=str(claims["sub"]),
        name=str(claims.get("preferred_username") or claims.get("email") or claims.get("name") or ""),
        groups=frozenset(
            group for group in (groups if isinstance(groups, list) else [groups]) if isinstance(group, str)
        ),
    )


@contextmanager
def _client(sign_on: SignOn) -> Iterator[Any]:
    """A failure is told in our own words: anyone can put theirs in the callback's address."""
    from authlib.common.errors import (
        AuthlibBaseError,
    )  # Slow to import, and many installations never need it.
    from requests import RequestException

    try:
        yield _registered(sign_on.issuer, sign_on.client_id, sign_on.client_secret, sign_on.scopes)
    except RequestException as error:
        logger.warning("The sign-on provider did not answer (%s).", type(error).__name__)
        raise Forbidden(_("The sign-on provider cannot be reached. Try again later.")) from None
    except AuthlibBaseError as error:
        logger.warning("Sign-on failed (%s).", type(error).__name__)
        raise Forbidden(_sentence_for(error.error)) from None


def _sentence_for(code: str | None) -> str:
    match code:
        case "access_denied":
            return _("The provider did not let you in.")
        case "mismatching_state" | "invalid_grant":
            return _("This sign-in has expired, or began in another browser. Try again.")
        case "invalid_client" | "unauthorized_client" | "invalid_scope":
            return _("The provider refuses Memwarden's client id, secret or scopes. Tell the operator.")
        case "mismatching_issuer":
            return _("The provider names another issuer than MEMWARDEN_OIDC_ISSUER. Tell the operator.")
    return _("The provider's answer could not be verified. Tell the operator.")


@cache
def _registered(issuer: str, client_id: str, client_secret: str | None, scopes: str) -> Any:
    from authlib.integrations.django_client import OAuth

    return OAuth().register(
        "provider",
        issuer=issuer,
        client_id=client_id,
        client_secret=client_secret,
        server_metadata_url=f"{issuer.rstrip('/')}/.well-known/openid-configuration",
        client_kwargs={
            "scope": " ".join(dict.fromkeys(["openid", *scopes.split()])),
            "code_challenge_method": "S256",
            "default_timeout": TIMEOUT_SECONDS,
        },
    )
