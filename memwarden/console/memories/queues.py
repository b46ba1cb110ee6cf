"""Memories in the review queue."""

from collections.abc import Iterator

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from foundation.access.actors import Actor
from foundation.errors import NotFound
from memory_core.memories.decisions import approve_memory, reject_memory
from memory_core.memories.models import Memory
from memwarden.console.shell.areas import Waiting
from memwarden.console.shell.markup import page_of


def held_memories(actor: Actor, limit: int) -> Iterator[Waiting]:
    for memory in _candidates().exclude(hold=Memory.Hold.CONFLICT)[:limit]:
        yield _waiting(memory, memory.get_hold_display())


def conflicts(actor: Actor, limit: int) -> Iterator[Waiting]:
    for memory in _candidates().filter(hold=Memory.Hold.CONFLICT).select_related("conflicts_with")[:limit]:
        other = memory.conflicts_with
        yield _waiting(memory, _("Would replace: %(text)s") % {"text": other.text} if other else "")


def decide(actor: Actor, memory_id: str, approve: bool, reason: str) -> None:
    if not (memory := Memory.objects.filter(id=memory_id).first()):
        raise NotFound(_("There is no such memory."))
    (approve_memory if approve else reject_memory)(actor, memory)


def _candidates() -> QuerySet[Memory]:
    return Memory.objects.filter(status=Memory.Status.CANDIDATE).select_related("space__agent").order_by("id")


def _waiting(memory: Memory, why: str) -> Waiting:
    return Waiting(
        title=memory.text,
        url=page_of(Memory, memory.id),
        since=memory.created_at,
        agent=memory.space.agent,
        risk="medium" if memory.hold == Memory.Hold.LIVE_STATE else "low",
        note=f"{memory.space.subject} · {why}",
        token=str(memory.id),
    )
