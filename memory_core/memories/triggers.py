"""When extraction runs."""

from collections.abc import Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import F

from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from foundation.spaces.scope import lock_space
from governance.policies.serving import ServedPolicy
from memory_core.memories.batches import learnable
from memory_core.memories.models import Progress
from memory_core.threads.models import Message
from prompts_registry.endpoint import model_is_set

_EXTRACT, _SUMMARISE = "memories.extract", "summaries.summarise"
# Long enough for a burst of calls to be read as one batch.
_SETTLING = timedelta(seconds=1)


def messages_arrived(space: Space, messages: Sequence[Message], policy: ServedPolicy) -> None:
    """Call with the stored messages, under the space's lock."""
    settings = policy.document.memory
    if any((message.position + 1) % settings.summarise_every == 0 for message in messages):
        enqueue(_SUMMARISE, space=space, after=_SETTLING, behind=settings.summarise_every)
    if all(message.role != Message.Role.USER for message in messages):
        return
    if not model_is_set():
        enqueue(_EXTRACT, space=space, after=_SETTLING)
    elif _unread_turns(space, settings.after_turns) >= settings.after_turns:
        enqueue(_EXTRACT, space=space)
    else:
        enqueue(_EXTRACT, space=space, after=timedelta(minutes=settings.after_idle_minutes), idle=True)


def extract_now(space: Space, rebuild: bool = False) -> None:
    """Runs L1 without waiting, and then L2 and L3. `rebuild` reads every message again."""
    with transaction.atomic():
        lock_space(space.id)
        if rebuild:
            Progress.objects.filter(space=space).update(checkpoint=0, epoch=F("epoch") + 1, rebuilding=True)
        enqueue(_EXTRACT, space=space, consolidate=True, rebuild=rebuild)
        enqueue(_SUMMARISE, space=space, behind=1)


def _unread_turns(space: Space, most: int) -> int:
    checkpoint = Progress.objects.filter(space=space).values_list("checkpoint", flat=True).first()
    return learnable(space).filter(seq__gt=checkpoint or 0)[:most].count()
