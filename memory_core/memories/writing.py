"""Memories written directly, by an agent or a person."""

from datetime import datetime

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import WRITERS, Actor
from foundation.errors import Invalid
from foundation.spaces.scope import Scope, ensure_space, lock_space
from governance.policies.serving import policy_in_force
from governance.rules.proposals import propose_authority_request
from memory_core.gate.screening import screen
from memory_core.memories.comparing import fingerprint
from memory_core.memories.expiry import episode_expiry
from memory_core.memories.extractive.dating import day_of_event
from memory_core.memories.ledger import Draft, Ledger
from memory_core.memories.models import LONGEST_MEMORY, Memory


def write_memory(
    actor: Actor,
    scope: Scope,
    text: str,
    *,
    kind: str = Memory.Kind.FACT,
    key: str = "",
    importance: float = 0.6,
    expires_at: datetime | None = None,
    said_at: datetime | None = None,
) -> Memory:
    """A repeat gives the memory that already says it."""
    actor.require_write(WRITERS)
    policy, now = policy_in_force(scope.agent), timezone.now()
    screened = screen(checked_text(text), "user", policy.document.privacy)
    with transaction.atomic():
        space = lock_space(ensure_space(scope.agent, scope.subject).id)
        memory = Memory(
            space=space,
            text=screened.text,
            kind=kind,
            key=screen(key.strip(), "user", policy.document.privacy).text,
            scene=scope.scene,
            importance=importance,
            confidence_method=Memory.Method.ASSERTED,
            said_at=said_at or now,
            last_said_at=said_at or now,
            expires_at=expires_at,
            origin=Memory.Origin.WRITTEN,
            policy_version_id=policy.version_ids[0],
            creator_id=actor.user_id,
            creator_key_id=actor.key_id,
        )
        if kind == Memory.Kind.EPISODE:
            memory.happened_on = day_of_event(memory.text, memory.said_at.date())
            memory.expires_at = expires_at or episode_expiry(now, memory.happened_on, policy)
        fingerprint(memory)
        if screened.authority_request:
            memory.status, memory.hold = Memory.Status.REJECTED, Memory.Hold.AUTHORITY
            propose_authority_request(space, memory.text)
        elif expires_at and expires_at <= now:
            memory.status, memory.ending = Memory.Status.RETIRED, Memory.Ending.EXPIRED
        else:
            if screened.thread_only:
                memory.hold = Memory.Hold.LIVE_STATE
            elif not actor.trusted_writer:
                memory.hold = Memory.Hold.UNTRUSTED
            ledger = Ledger(space)
            [placed] = ledger.enter([Draft(memory)])
            ledger.commit()
            return placed or memory
        memory.save(force_insert=True)
        return memory


def checked_text(text: str) -> str:
    text = text.replace("\0", "").strip()
    if not 0 < len(text) <= LONGEST_MEMORY:
        raise Invalid(_("Give from 1 to %(most)d characters.") % {"most": LONGEST_MEMORY}, field="text")
    return text
