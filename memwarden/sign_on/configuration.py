"""The operator's choice of provider, and of what its groups may do. Django's settings read this."""

import os
from typing import Literal
from urllib.parse import urlsplit

from pydantic import BaseModel, Field, Json, field_validator

PREFIX = "MEMWARDEN_OIDC_"
_THIS_MACHINE = ("localhost", "127.0.0.1", "::1")


class SignOn(BaseModel):
    """Each field is the environment variable MEMWARDEN_OIDC_<FIELD>."""

    issuer: str
    client_id: str
    client_secret: str | None = Field(None, repr=False)
    # By tenant, then by group.
    roles: Json[dict[str, dict[str, Literal["admin", "reviewer", "auditor"]]]]
    groups_claim: str = "groups"
    scopes: str = "profile"

    @field_validator("issuer")
    @classmethod
    def _is_private(cls, issuer: str) -> str:
        parts = urlsplit(issuer)
        if parts.scheme != "https" and not (parts.scheme == "http" and parts.hostname in _THIS_MACHINE):
            raise ValueError("Give an https:// address")
        return issuer


def sign_on_from_environment() -> SignOn | None:
    given = {name: value for name in SignOn.model_fields if (value := os.environ.get(PREFIX + name.upper()))}
    return SignOn.model_validate(given) if given else None
