"""What the memories tell L2 and L3. Each call joins its caller's transaction."""

from collections.abc import Collection
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet

from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from foundation.spaces.scope import lock_space
from memory_core.profiles.withdrawal import withdraw_topics
from memory_core.search.indexing import unindex
from memory_core.topics.filing import consolidation_of, take_down
from memory_core.topics.jobs import file_topics
from memory_core.topics.material import live_topics
from memory_core.topics.models import Filing, TopicVersion
from prompts_registry.models import BUILTIN_ENGINE, Derivation, Generation
from prompts_registry.refs import Ref


def memories_changed(space: Space) -> None:
    enqueue(file_topics, space=space)


@transaction.atomic
def consolidate_now(space: Space, rebuild: bool = False) -> None:
    """Runs L2 and then L3 without waiting for their triggers; with `rebuild`, both from scratch."""
    state = consolidation_of(lock_space(space.id))
    state.profile_requested = True
    if rebuild:
        state.restart, state.epoch = True, state.epoch + 1
    state.save()
    memories_changed(space)


@transaction.atomic
def withdraw_sources(space: Space, memory_ids: Collection[UUID], forget: bool = False) -> None:
    """Stops serving whatever was built on these memories, and has it made again without them.

    With `forget`, the old versions lose their text too, which leaves a gap in the runs that were served them.
    """
    if not memory_ids:
        return
    state = consolidation_of(lock_space(space.id))
    state.epoch += 1
    touched = list(_versions_built_on(space, memory_ids, forget).values_list("id", flat=True))
    if touched:
        standing = list(live_topics(space).filter(id__in=touched))
        take_down(space, standing)
        their_memories = Derivation.objects.filter(output_id__in=[version.id for version in standing])
        Filing.objects.filter(
            memory_id__any=list(their_memories.values_list("source_id", flat=True))
        ).delete()
        withdraw_topics(touched, forget=forget)
        state.profile_requested = True
        memories_changed(space)
    if forget:
        TopicVersion.objects.filter(id__in=touched).update(title="", text="", profile_request="")
        unindex(space, touched)
    Filing.objects.filter(space=space, memory_id__in=memory_ids).delete()
    state.save()


def _versions_built_on(space: Space, memory_ids: Collection[UUID], forget: bool) -> QuerySet[TopicVersion]:
    # Fetched first: as a subquery, and with the planner's statistics out of date, it may run once a row.
    derived = Derivation.objects.filter(source_id__in=memory_ids, output_kind="topic")
    built = Q(id__any=list(derived.values_list("output_id", flat=True)))
    if forget:
        # A model may have put what it was shown into any topic, in any words, and cited nothing.
        wanted = {Ref("memory", memory_id) for memory_id in memory_ids}
        by_model = Generation.objects.filter(space=space, stage="l2").exclude(model=BUILTIN_ENGINE)
        steps = (
            by_model.exclude(output_refs=[]).order_by("created_at").values_list("created_at", "input_refs")
        )
        if since := next(
            (at for at, shown in steps if not wanted.isdisjoint(map(Ref.from_json, shown))), None
        ):
            built |= Q(generation__created_at__gte=since)
    return TopicVersion.objects.filter(built, space=space)
