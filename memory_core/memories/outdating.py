"""Marks the messages behind memories that are no longer true, so that they are recalled as out of date."""

from collections.abc import Iterable
from datetime import datetime
from uuid import UUID

from django.utils import timezone

from foundation.spaces.models import Space
from memory_core.memories.models import Memory, Source
from memory_core.summaries.withdrawal import outdate_summaries
from memory_core.threads.models import Message
from memory_core.threads.passages import index_messages

_UNTRUE = {Memory.Ending.SUPERSEDED, Memory.Ending.WITHDRAWN}


def outdate_sources(locked: Space, ended: Iterable[Memory]) -> None:
    untrue = {memory.id: memory for memory in ended if memory.ending in _UNTRUE}
    if not untrue:
        return
    successors = filter(None, (memory.superseded_by_id for memory in untrue.values()))
    said_in = set(Source.objects.filter(memory__in={*untrue, *successors}).values_list("memory", "message"))
    ended_at: dict[UUID, datetime] = {}
    for memory_id, message_id in said_in:
        # A message that holds the successor too corrects itself.
        if (memory := untrue.get(memory_id)) and (memory.superseded_by_id, message_id) not in said_in:
            at = memory.valid_until or timezone.now()
            ended_at[message_id] = min(at, ended_at.get(message_id, at))
    outdated = list(Message.objects.filter(id__in=ended_at, superseded_at=None))
    for message in outdated:
        message.superseded_at = ended_at[message.id]
    outdate_summaries(locked, outdated)
    Message.objects.bulk_update(outdated, ["superseded_at"], batch_size=500)
    index_messages(locked, outdated)
