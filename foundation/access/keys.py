"""Issuing, recognising and revoking keys."""

import hashlib
import secrets
import time
from datetime import datetime, timedelta

from django.conf import settings
from django.db import DEFAULT_DB_ALIAS
from django.db.models import OuterRef, Subquery
from django.utils import timezone

from foundation.access.actors import ADMINS, SYSTEM, Actor, Role
from foundation.access.denials import log_denial
from foundation.access.rate import count_request
from foundation.audit.log import audit, change
from foundation.compiled import CompiledQuery, Slot
from foundation.errors import Refusal
from foundation.logs import note_tenant
from foundation.tenants.models import Agent, Key, Membership

SHOWN_CHARACTERS = 10
WEAKEST_FIRST = [Role.AUDITOR, Role.REVIEWER, Role.ADMIN]

_key_by_digest = CompiledQuery(
    lambda: (
        Key.across_tenants.filter(digest=Slot("digest"), revoked_at=None)
        .annotate(
            member_role=Subquery(
                Membership.across_tenants.filter(
                    tenant=OuterRef("tenant"), user=OuterRef("user"), user__is_active=True
                ).values("role")
            )
        )
        .values_list(
            *("id", "tenant", "expires_at", "read_only", "trusted_writer", "user", "role", "member_role"),
            *("user__signed_on_at", "agent", "agent__team", "agent__slug", "tenant__audit_head"),
        )
    )
)


class SignOnLapsed(Refusal):
    status = 401


def _digest(secret: str) -> str:
    # A key is 256 random bits, so a slow hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()


def issue_key(
    actor: Actor,
    holder: Agent | Membership,
    *,
    role: Role | None = None,
    label: str = "",
    read_only: bool = False,
    trusted_writer: bool = False,
    expires_at: datetime | None = None,
) -> tuple[Key, str]:
    """Returns the secret too: this is the only time that it is known."""
    secret = f"mw_{secrets.token_urlsafe(32)}"
    with change(actor, ADMINS | SYSTEM):
        key = Key(
            label=label,
            prefix=secret[:SHOWN_CHARACTERS],
            digest=_digest(secret),
            read_only=read_only,
            trusted_writer=trusted_writer,
            expires_at=expires_at,
        )
        if isinstance(holder, Agent):
            key.agent = holder
        else:
            key.user, key.role = holder.user, role or holder.role
        key.save()
        audit(actor, "key.issued", key, agent=key.agent)
    return key, secret


def revoke_key(actor: Actor, key: Key) -> None:
    with change(actor, ADMINS | SYSTEM):
        key.refresh_from_db()
        if not key.revoked_at:
            key.revoked_at = timezone.now()
            key.save()
            audit(actor, "key.revoked", key, agent=key.agent)


def authenticate(secret: str) -> Actor | None:
    """Asks the database every time, so that a revocation holds at once in every process.

    Raises `TooManyRequests` for a key that is over its rate, and `SignOnLapsed`.
    """
    rows = _key_by_digest(digest=_digest(secret))
    if not rows:
        log_denial("unknown or revoked key")
        return None
    key_id, tenant_id, expires_at, read_only, trusted, user_id, key_role, member_role, *of_holder = rows[0]
    signed_on_at, agent_id, team_id, slug, audit_head = of_holder
    note_tenant(tenant_id)
    if expires_at and expires_at <= timezone.now():
        log_denial("expired key", tenant=tenant_id, key=key_id)
        return None
    count_request(key_id, now=time.monotonic())
    if user_id:
        if not member_role:
            log_denial("the key's holder is no longer a member", tenant=tenant_id, key=key_id)
            return None
        if signed_on_at and timezone.now() - signed_on_at > timedelta(days=settings.SIGN_ON_TOKEN_DAYS):
            log_denial("the key's holder has not signed on lately", tenant=tenant_id, key=key_id)
            raise SignOnLapsed(
                "Sign in to the console again through single sign-on, and this token will work again: "
                f"it lasts {settings.SIGN_ON_TOKEN_DAYS} days from each sign-on."
            )
        role = min(Role(key_role), Role(member_role), key=WEAKEST_FIRST.index)
        return Actor(tenant_id, role, user_id, None, key_id, read_only, trusted)
    agent = Agent.from_db(
        DEFAULT_DB_ALIAS, ["id", "tenant_id", "team_id", "slug"], [agent_id, tenant_id, team_id, slug]
    )
    return Actor(tenant_id, Role.AGENT, None, agent, key_id, read_only, trusted, audit_head)
