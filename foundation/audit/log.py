"""Changes of state, and the hash-chained log that they leave."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import orjson
from django.db import models, transaction

from foundation.access.actors import Actor, Role
from foundation.audit.models import AuditEntry
from foundation.tenants.current import current_tenant_id
from foundation.tenants.history import acting_user_id
from foundation.tenants.models import Agent, Tenant


def _lock_tenant() -> Tenant:
    return Tenant.objects.select_for_update(no_key=True).get(id=current_tenant_id())


@contextmanager
def change(actor: Actor, roles: frozenset[Role]) -> Iterator[None]:
    """Checks permission and opens a transaction that holds the tenant's lock.

    A tenant's audited changes therefore happen one at a time: read your rows again inside, and they
    stay as read. Always enter this before locking a space, never after.
    """
    actor.require_write(roles)
    token = acting_user_id.set(actor.user_id)
    try:
        with transaction.atomic():
            _lock_tenant()
            yield
    finally:
        acting_user_id.reset(token)


def audit(
    actor: Actor, action: str, target: models.Model, *, agent: Agent | None = None, **details: Any
) -> None:
    """Call inside `change`. `details` takes our ids, numbers and fixed words, never anyone's text."""
    tenant = _lock_tenant()
    entry = AuditEntry(
        number=tenant.audit_count + 1,
        role=actor.role,
        user_id=actor.user_id,
        key_id=actor.key_id,
        action=action,
        target_kind=target._meta.label_lower,
        target_id=target.pk,
        agent=agent or actor.agent,
        details=orjson.loads(orjson.dumps(details)),
    )
    entry.hash = entry.hash_after(tenant.audit_head)
    entry.save(force_insert=True)
    Tenant.objects.filter(id=tenant.id).update(audit_count=entry.number, audit_head=entry.hash)


def first_broken_entry() -> int | None:
    """The number at which the open tenant's chain stops verifying, or None if it is whole."""
    tenant = Tenant.objects.get(id=current_tenant_id())
    previous, count = "", 0
    for entry in AuditEntry.objects.filter(number__lte=tenant.audit_count).order_by("number").iterator():
        count += 1
        if entry.hash != entry.hash_after(previous):
            return count
        previous = entry.hash
    return None if previous == tenant.audit_head else count + 1
