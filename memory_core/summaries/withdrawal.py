"""Takes back the summaries that covered a message, at once, and has them built again."""

from collections.abc import Iterable
from uuid import UUID

from django.db.models import Q, QuerySet

from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from memory_core.search.indexing import unindex
from memory_core.summaries.models import Summary
from memory_core.threads.models import Message


def outdate_summaries(space: Space, messages: Iterable[Message]) -> None:
    """Their rows stay, for the runs that were served them."""
    _withdraw(space, messages).update(current=False, outdated=True)


def forget_summaries(space: Space, messages: Iterable[Message]) -> None:
    _withdraw(space, messages).delete()


def _withdraw(space: Space, messages: Iterable[Message]) -> QuerySet[Summary]:
    earliest: dict[UUID, int] = {}
    for message in messages:
        earliest[message.thread_id] = min(message.seq, earliest.get(message.thread_id, message.seq))
    covering = Q(id__in=[])
    for thread_id, seq in earliest.items():
        covering |= Q(thread=thread_id, through__gte=seq)
    summaries = Summary.objects.filter(covering)
    served = dict(summaries.filter(current=True).values_list("id", "thread"))
    if served:
        unindex(space, served)
    for thread_id in served.values():
        enqueue("summaries.summarise", space=space, behind=1, thread=thread_id)
    return summaries
