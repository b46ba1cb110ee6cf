"""What is taken away short of an erasure enters the ledger too, and is taken away again after a restore."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import Max

from foundation.access.actors import SYSTEM, Actor, Role
from foundation.access.keys import WEAKEST_FIRST, revoke_key
from foundation.audit.log import audit, change
from foundation.audit.models import AuditEntry
from foundation.spaces.models import Space
from foundation.spaces.scope import SpaceErased, lock_space
from foundation.tenants.models import Key, Membership
from governance.rules.decisions import close
from governance.rules.models import LIVE, Rule, readable_rules
from memory_core.documents.library import remove_document
from memory_core.documents.models import Document
from memory_core.memories.forgetting import Spans, forget_again
from memwarden.workflows import ledger
from memwarden.workflows.ledger import Removal
from memwarden.workflows.models import Listener
from memwarden.workflows.notifications.listeners import remove_listener

_FORGOTTEN = "memory.forgotten"


def record_audited(instance: AuditEntry, **_: Any) -> None:
    """By the audit log, so that every way of revoking or removing reaches the ledger."""
    if instance.action in _AGAIN:
        removal = Removal(
            id=instance.id,
            at=instance.created_at,
            action=instance.action,
            tenant_id=instance.tenant_id,
            target_id=instance.target_id,
            role=instance.details.get("role"),
        )
        ledger.append([removal])


def record_forgetting(space: Space, memory_id: UUID, memory_ids: list[UUID], spans: Spans, **_: Any) -> None:
    entry = AuditEntry.objects.filter(action=_FORGOTTEN, target_id=memory_id).latest("number")
    removal = Removal(
        id=entry.id,
        at=entry.created_at,
        action=_FORGOTTEN,
        tenant_id=space.tenant_id,
        target_id=memory_id,
        space_id=space.id,
        memory_ids=memory_ids,
        spans={message_id: list(found) for message_id, found in spans.items()},
    )
    ledger.append([removal])


def remove_again(removals: Iterable[Removal]) -> int:
    """Says how many still had something to take. The audit log shows which were carried out here."""
    # Of a member's changes of role, the last holds.
    latest = {(each.action, each.target_id): each for each in sorted(removals, key=lambda each: each.at)}
    done, count = _last_audited(), 0
    for name, removal in latest.items():
        if name not in done or done[name] < removal.at:
            with suppress(SpaceErased), change(system := Actor.system(), SYSTEM):
                count += _carry_out(system, removal)
    return count


def _last_audited(**only: Any) -> dict[tuple[str, UUID], datetime]:
    entries = AuditEntry.objects.filter(action__in=[_FORGOTTEN, *_AGAIN], **only)
    times = entries.values_list("action", "target_id").annotate(at=Max("created_at"))
    return {(action, target_id): at for action, target_id, at in times}


def _carry_out(system: Actor, removal: Removal) -> bool:
    # Asked again under the tenant's lock, which a removal under way holds until it commits.
    done = _last_audited(target_id=removal.target_id).get((removal.action, removal.target_id))
    if done and done >= removal.at:
        return False
    if removal.space_id:
        space = lock_space(removal.space_id)
        return forget_again(system, space, removal.target_id, removal.memory_ids, removal.spans)
    model, again = _AGAIN[removal.action]
    target = model.objects.filter(id=removal.target_id).first()
    return target is not None and again(system, target, removal) is not False


def _remove_member(system: Actor, member: Membership, _: Removal) -> None:
    """Even the last admin: the one who replaced them may be newer than the backup."""
    audit(system, "member.removed", member, user=member.user_id)
    member.delete()


def _lower_role(system: Actor, member: Membership, removal: Removal) -> bool:
    """A line in a file never grants anything."""
    role = Role(removal.role or "")
    if WEAKEST_FIRST.index(role) >= WEAKEST_FIRST.index(Role(member.role)):
        return False
    member.role = role
    member.save()
    audit(system, "member.role_changed", member, role=role)
    return True


def _void_password(system: Actor, member: Membership, _: Removal) -> bool:
    """The old one may have been changed because it was known, and the new one is not in the backup."""
    if not member.user.has_usable_password():
        return False
    member.user.set_unusable_password()
    member.user.save(update_fields=["password"])
    audit(system, "member.password_set", member)
    return True


def _retire(system: Actor, rule: Rule, removal: Removal) -> bool:
    """Unless a person has approved it since. A rule that was rejected may have been live before an edit."""
    if not readable_rules().filter(id=rule.id, status__in=LIVE, decided_at__lt=removal.at).exists():
        return False
    close(system, rule, "It was withdrawn after the backup or export that brought it back.")
    return True


_AGAIN: dict[str, tuple[Any, Callable[[Actor, Any, Removal], bool | None]]] = {
    "document.removed": (Document, lambda system, document, _: remove_document(system, document)),
    "key.revoked": (Key, lambda system, key, _: revoke_key(system, key)),
    "member.removed": (Membership, _remove_member),
    "member.role_changed": (Membership, _lower_role),
    "member.password_set": (Membership, _void_password),
    "notification.removed": (Listener, lambda system, listener, _: remove_listener(system, listener)),
    "rule.rejected": (Rule, _retire),
    "rule.retired": (Rule, _retire),
}
