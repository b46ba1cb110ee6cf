"""How long episodes last, and the retiring of memories whose time has run out."""

from datetime import date, datetime, timedelta

from django.db import transaction
from django.utils import timezone

from foundation.spaces.scope import lock_space
from governance.policies.serving import ServedPolicy
from memory_core.memories.ledger import Ledger
from memory_core.memories.models import Memory

_FURTHEST_PLAN_DAYS = 3650


def episode_expiry(recorded_at: datetime, happened_on: date | None, policy: ServedPolicy) -> datetime:
    """Counted from when it was recorded, so that imported history is of use; for a plan, from its day."""
    ahead = (happened_on - recorded_at.date()).days if happened_on else 0
    return recorded_at + timedelta(
        policy.document.retention.episode_days + min(max(ahead, 0), _FURTHEST_PLAN_DAYS)
    )


def retire_expired() -> None:
    """Search drops them by itself; topics and profiles need telling."""
    now = timezone.now()
    expired = Memory.objects.filter(status=Memory.Status.ACTIVE, pinned=False, expires_at__lte=now)
    for space_id in set(expired.values_list("space", flat=True)):
        with transaction.atomic():
            ledger = Ledger(lock_space(space_id))
            for memory in expired.filter(space=space_id):
                ledger.end(memory, Memory.Ending.EXPIRED, at=memory.expires_at or now)
            ledger.commit()
