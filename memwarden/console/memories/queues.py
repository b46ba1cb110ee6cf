"""Memories in the review queue."""

from django.db.models import Case, QuerySet, Value, When
from django.utils.translation import gettext as _

from foundation.access.actors import Actor
from foundation.errors import NotFound
from memory_core.memories.decisions import approve_memory, reject_memory
from memory_core.memories.models import Memory
from memwarden.console.shell.areas import Waiting
from memwarden.console.shell.queue import lined_up


def held_memories() -> QuerySet[Memory]:
    return _candidates().exclude(hold=Memory.Hold.CONFLICT)


def conflicts() -> QuerySet[Memory]:
    return _candidates().filter(hold=Memory.Hold.CONFLICT).select_related("conflicts_with")


def describe(memory: Memory) -> Waiting:
    other = memory.conflicts_with if memory.hold == Memory.Hold.CONFLICT else None
    why = _("Would replace: %(text)s") % {"text": other.text} if other else memory.get_hold_display()
    return Waiting(memory.text, f"{memory.space.subject} · {why}", str(memory.id))


def decide(actor: Actor, memory_id: str, approve: bool, reason: str) -> None:
    if not (memory := Memory.objects.filter(id=memory_id).first()):
        raise NotFound(_("There is no such memory."))
    (approve_memory if approve else reject_memory)(actor, memory)


def _candidates() -> QuerySet[Memory]:
    return lined_up(
        Memory.objects.filter(status=Memory.Status.CANDIDATE).select_related("space"),
        agent="space__agent",
        risk=Case(When(hold=Memory.Hold.LIVE_STATE, then=Value("medium")), default=Value("low")),
    )
