"""What people and agents read about memories: the lists, the sources, the history and the use."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple
from uuid import UUID

from django.db.models import Count, Func, Max, Q, QuerySet, UUIDField
from django.utils import timezone

from foundation.spaces.models import Space
from governance.runs.models import Run
from memory_core.memories.models import Memory, Source

_LONGEST_HISTORY = 50


class Use(NamedTuple):
    times: int = 0
    last_at: datetime | None = None


def having_status(status: str) -> Q:
    """A memory is retired from the moment it expires, not from when the chore gets to it."""
    expired = Q(status=Memory.Status.ACTIVE, pinned=False, expires_at__lte=timezone.now())
    return Q(status=status) | expired if status == Memory.Status.RETIRED else Q(status=status) & ~expired


def valid_at(moment: datetime) -> Q:
    has_held = Q(status__in=[Memory.Status.ACTIVE, Memory.Status.RETIRED], said_at__lte=moment)
    return has_held & ~Q(valid_until__lte=moment) & ~Q(pinned=False, expires_at__lte=moment)


def spans_behind(memory_ids: Collection[UUID]) -> dict[UUID, list[Source]]:
    """Each memory's sources with their messages, one a message, oldest first."""
    sources = Source.objects.filter(memory__in=memory_ids).select_related("message__thread")
    found: dict[UUID, dict[UUID, Source]] = defaultdict(dict)
    for source in sources.defer("message__thread__checkpoint").order_by("message__said_at", "message__seq"):
        found[source.memory_id].setdefault(source.message_id, source)
    return {memory_id: list(by_message.values()) for memory_id, by_message in found.items()}


def history_of(memory: Memory) -> list[Memory]:
    """What it replaced and what replaced it, with itself, newest first."""
    found = {memory.id: memory}
    edge = [memory]
    while edge and len(found) < _LONGEST_HISTORY:
        linked = Q(superseded_by__in=edge) | Q(id__in=[each.superseded_by_id for each in edge])
        edge = list(Memory.objects.filter(linked, space=memory.space_id).exclude(id__in=found))
        found.update((each.id, each) for each in edge)
    return sorted(found.values(), key=lambda each: (each.said_at, each.id), reverse=True)


def runs_serving(memories: Sequence[Memory]) -> QuerySet[Run]:
    """A teammate's run lies in its own space for the same subject."""
    names = Space.objects.filter(id__in={memory.space_id for memory in memories}).values("subject")
    return Run.objects.filter(
        space__in=Space.objects.filter(subject__in=names),
        created_at__gte=min((memory.created_at for memory in memories), default=timezone.now()),
        served_ids__overlap=[memory.id for memory in memories],
    )


def use_of(memories: Sequence[Memory]) -> dict[UUID, Use]:
    """Counted from the runs when someone asks, so that serving a memory writes nothing."""
    served = runs_serving(memories).annotate(
        item=Func("served_ids", function="unnest", output_field=UUIDField())
    )
    counts = served.values("item").annotate(times=Count("id"), last_at=Max("created_at"))
    found = {row["item"]: Use(row["times"], row["last_at"]) for row in counts}
    return {memory.id: found.get(memory.id, Use()) for memory in memories}
