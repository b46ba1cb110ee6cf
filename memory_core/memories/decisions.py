"""What people decide about memories. Each decision is audited, and a rebuild leaves it standing."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import REVIEWERS, Actor
from foundation.audit.log import audit, change
from foundation.errors import Conflict, Invalid, NotFound
from foundation.spaces.scope import lock_space
from governance.policies.serving import policy_in_force
from memory_core.gate.screening import screen
from memory_core.memories.comparing import fingerprint
from memory_core.memories.ledger import Ledger
from memory_core.memories.models import Memory
from memory_core.memories.writing import checked_text
from prompts_registry.lineage import derive
from prompts_registry.refs import Ref

Status = Memory.Status


def approve_memory(actor: Actor, memory: Memory, *, keep_both: bool = False) -> Memory:
    """It replaces the memory that it conflicts with, unless both are to be kept."""
    with _deciding(actor, memory, Status.CANDIDATE, "memory.approved") as ledger:
        memory.confidence_method = Memory.Method.REVIEWED
        disputed = [memory.conflicts_with_id] if memory.conflicts_with_id else []
        ledger.activate(memory, disputed=disputed, prevails=not keep_both)
    return memory


def reject_memory(actor: Actor, memory: Memory) -> Memory:
    with _deciding(actor, memory, Status.CANDIDATE, "memory.rejected"):
        memory.status = Status.REJECTED
    return memory


def retire_memory(actor: Actor, memory: Memory) -> Memory:
    """It stops being served, and stays as history."""
    with _deciding(actor, memory, Status.ACTIVE, "memory.retired") as ledger:
        ledger.end(memory, Memory.Ending.WITHDRAWN, at=timezone.now())
    return memory


def pin_memory(actor: Actor, memory: Memory, *, pinned: bool = True) -> Memory:
    """A pinned memory ranks higher, never expires, and is replaced only by a person."""
    with _deciding(actor, memory, Status.ACTIVE, "memory.pinned" if pinned else "memory.unpinned") as ledger:
        memory.pinned = pinned
        ledger.refresh(memory)
    return memory


def correct_memory(actor: Actor, memory: Memory, text: str) -> Memory:
    """Gives the new memory, which supersedes the old."""
    text = checked_text(text)
    with _deciding(actor, memory, Status.ACTIVE, "memory.corrected") as ledger:
        assert ledger.space.agent is not None
        policy, now = policy_in_force(ledger.space.agent), timezone.now()
        screened = screen(text, "user", policy.document.privacy)
        if screened.authority_request:
            raise Invalid(_("A memory cannot give authority. Change the policy."), field="text")
        if screened.text == memory.text:
            raise Invalid(_("This is what it says already."), field="text")
        kept = (
            "space",
            "kind",
            "key",
            "scene",
            "speaker",
            "importance",
            "pinned",
            "expires_at",
            "happened_on",
        )
        correction = Memory(
            **{name: getattr(memory, name) for name in kept},
            text=screened.text,
            confidence_method=Memory.Method.REVIEWED,
            said_at=now,
            last_said_at=now,
            origin=Memory.Origin.CORRECTED,
            policy_version_id=policy.version_ids[0],
            creator_id=actor.user_id,
            reviewer_id=actor.user_id,
            reviewed_at=now,
        )
        fingerprint(correction)
        ledger.activate(correction, disputed=[memory.id], prevails=True)
        derive(ledger.space, {Ref("memory", correction.id): [Ref("memory", memory.id)]})
    return correction


def reread(memory: Memory) -> None:
    """Call under the space's lock."""
    try:
        memory.refresh_from_db()
    except Memory.DoesNotExist:
        raise NotFound(_("There is no such memory.")) from None


@contextmanager
def _deciding(actor: Actor, memory: Memory, needed: str, action: str) -> Iterator[Ledger]:
    with change(actor, REVIEWERS):
        ledger = Ledger(lock_space(memory.space_id))
        reread(memory)
        if memory.status != needed:
            raise Conflict(
                _("This cannot be done to a memory that is now: %(status)s.")
                % {"status": memory.get_status_display().lower()}
            )
        memory.reviewer_id, memory.reviewed_at = actor.user_id, timezone.now()
        ledger.track(memory)
        yield ledger
        ledger.commit()
        audit(actor, action, memory, agent=ledger.space.agent)
