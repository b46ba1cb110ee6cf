"""L2: filing new memories into topics, a step at a time. A step that fails leaves nothing behind."""

from collections.abc import Collection

from django.db import transaction
from django.utils import timezone

from foundation.spaces.models import Space
from foundation.spaces.scope import lock_space
from memory_core.profiles import triggers as profiles
from memory_core.search.indexing import end_validity, index
from memory_core.topics.material import Step, durable_memories, live_topics, unfiled_memories
from memory_core.topics.models import Consolidation, Filing, Topic, TopicVersion
from memory_core.topics.passages import entry_for
from memory_core.topics.protocol import TopicChanges, TopicDraft, within_limits
from memory_core.topics.stages import L2
from prompts_registry.generation import Generated, generate
from prompts_registry.lineage import record_outputs


def file_next(space: Space) -> bool:
    """One step. Says whether there may be more to do."""
    assert space.agent
    with transaction.atomic():
        lock_space(space.id)
        begun = consolidation_of(space)
    topics = [] if begun.restart else list(live_topics(space))
    step = Step.of(topics, durable_memories(space) if begun.restart else unfiled_memories(space))
    generated = None
    if step.memories:
        generated = generate(L2, step.material, owner=space.agent, space=space, inputs=step.inputs)
    with transaction.atomic():
        space = lock_space(space.id)
        state = consolidation_of(space)
        if state.epoch != begun.epoch:
            return True
        if state.restart:
            _clear(space, state)
        if generated:
            _store(space, step, generated)
            state.unprofiled_memories += len(step.memories)
            state.profile_requested |= bool(generated.answer.profile_update_reason)
        # A worker whose lease ran out may be on this same step.
        state.epoch += 1
        state.save()
        has_more = unfiled_memories(space).exists()
        if not has_more:
            profiles.topics_changed(space, state)
    return has_more


def consolidation_of(space: Space) -> Consolidation:
    """Call under the space's lock."""
    return Consolidation.objects.get_or_create(space=space)[0]


def take_down(space: Space, versions: Collection[TopicVersion]) -> None:
    """From now on they are history."""
    for version in versions:
        Topic.objects.filter(id=version.head_id, live=version.number).update(live=None)
    end_validity(space, [version.id for version in versions], timezone.now())


def _clear(space: Space, state: Consolidation) -> None:
    take_down(space, live_topics(space))
    Filing.objects.filter(space=space).delete()
    profiles.restart_portrait(space)
    state.restart = False


def _store(space: Space, step: Step, generated: Generated[TopicChanges]) -> None:
    drafts = within_limits(generated.answer.topics, step.material.topics)
    take_down(space, {step.topics[name] for draft in drafts for name in draft.replaces})
    sources = {}
    for draft in drafts:
        version = _head_for(space, draft, step).revise(
            publish=True,
            space=space,
            title=draft.title,
            text=draft.text,
            profile_request=generated.answer.profile_update_reason or "",
            seq=space.advance(),
            generation=generated.generation,
        )
        sources[version] = step.sources(draft, drafts)
    index(space, map(entry_for, sources))
    record_outputs(generated.generation, {version.ref: refs for version, refs in sources.items()})
    Filing.objects.bulk_create(
        [Filing(space=space, memory_id=memory.id, seq=memory.seq) for memory in step.memories.values()],
        update_conflicts=True,
        unique_fields=["memory_id"],
        update_fields=["seq"],
    )


def _head_for(space: Space, draft: TopicDraft, step: Step) -> Topic:
    """A topic keeps its id through a rewrite, and through a rebuild that gives it the same title."""
    vacant = Topic.objects.filter(space=space, live=None).order_by("id")
    titles = vacant.values_list("id", "versions__title")
    return (
        vacant.filter(id__in=[step.topics[name].head_id for name in draft.replaces]).first()
        or vacant.filter(id__in=[topic_id for topic_id, title in titles if title == draft.title]).first()
        or Topic.objects.create(space=space)
    )
