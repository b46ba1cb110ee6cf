"""Deleting what each agent's policy says has been kept long enough."""

from collections.abc import Callable
from contextlib import suppress
from datetime import timedelta
from typing import Any
from uuid import UUID

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import audit, change
from foundation.spaces.models import Space
from foundation.spaces.personal import words_withdrawn
from foundation.spaces.scope import SpaceErased, lock_space
from foundation.tenants.models import Agent
from governance.feedback.models import Feedback
from governance.policies.serving import policy_in_force
from governance.rules.voting import remove_evidence
from governance.runs.models import Run
from memory_core.memories.forgetting import delete_memories
from memory_core.memories.models import Memory, Source
from memory_core.search.indexing import unindex
from memory_core.summaries.withdrawal import forget_summaries
from memory_core.threads.models import Message, Thread
from memory_core.topics.triggers import withdraw_sources
from memwarden.workflows.holdings import id_batches, plural_name
from prompts_registry.models import Derivation

BATCH = 1000

Delete = Callable[[Space, list[UUID]], None]


def apply() -> None:
    for agent in Agent.objects.order_by("id"):
        counts = {plural_name(rows.model): _delete_all(rows, delete) for rows, delete in _expired(agent)}
        if any(counts.values()):
            with change(system := Actor.system(), SYSTEM):
                audit(system, "retention.applied", agent, agent=agent, **counts)


def _expired(agent: Agent) -> list[tuple[QuerySet[Any], Delete]]:
    """Age counts from when a thing was recorded, so that imported history does not vanish on arrival."""
    kept, now = policy_in_force(agent).document.retention, timezone.now()
    unrepeated = Memory.objects.filter(pinned=False, last_said_at__lt=now - timedelta(kept.memory_days))
    layers: list[tuple[int, QuerySet[Any], Delete]] = [
        (kept.message_days, Message.objects.all(), _delete_messages),
        (kept.memory_days, unrepeated, _delete_memories),
        # A run's query and outcome are copies of a turn's messages.
        (kept.run_days or kept.message_days, Run.objects.all(), _delete_runs),
        (kept.feedback_days, Feedback.objects.all(), _delete_feedback),
    ]
    spaces = Space.objects.filter(agent=agent)
    return [
        (rows.filter(space__in=spaces, created_at__lt=now - timedelta(days)), delete)
        for days, rows, delete in layers
        if days
    ]


def _delete_all(expired: QuerySet[Any], delete: Delete) -> int:
    count = 0
    for space_id in list(expired.values_list("space", flat=True).distinct()):
        with suppress(SpaceErased):
            for ids in id_batches(expired.filter(space=space_id), BATCH):
                count += _delete_batch(expired.filter(id__in=ids), delete, space_id)
    return count


def _delete_batch(expired: QuerySet[Any], delete: Delete, space_id: UUID) -> int:
    with change(Actor.system(), SYSTEM):
        space = lock_space(space_id)
        if ids := list(expired.values_list("id", flat=True)):
            delete(space, ids)
            words_withdrawn.send(Space, space=space, sentences=[])
    return len(ids)


def _delete_messages(space: Space, ids: list[UUID]) -> None:
    messages = list(Message.objects.filter(id__in=ids).only("thread", "seq"))
    forget_summaries(space, messages)
    unindex(space, ids)
    Source.objects.filter(message__in=ids).delete()
    Derivation.objects.filter(source_id__in=ids).delete()
    Message.objects.filter(id__in=ids).delete()
    emptied = ~Exists(Message.objects.filter(thread=OuterRef("id")))
    Thread.objects.filter(emptied, id__in={message.thread_id for message in messages}).delete()


def _delete_memories(space: Space, ids: list[UUID]) -> None:
    withdraw_sources(space, ids, forget=True)
    delete_memories(space, ids)


def _delete_runs(space: Space, ids: list[UUID]) -> None:
    Run.objects.filter(id__in=ids).delete()


def _delete_feedback(space: Space, ids: list[UUID]) -> None:
    remove_evidence(Q(feedback__in=ids))
    Feedback.objects.filter(id__in=ids).delete()
