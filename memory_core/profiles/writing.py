"""L3: bringing a profile up to date with the topics that changed. A step that fails leaves nothing behind."""

from uuid import UUID

from django.db import transaction

from foundation.spaces.models import Space
from foundation.spaces.scope import SpaceErased, lock_space
from foundation.versions import IS_LIVE
from memory_core.profiles.composition import compose
from memory_core.profiles.material import Step, live_topics_of, unread_topics
from memory_core.profiles.models import Checkpoint, Profile
from memory_core.profiles.protocol import WrittenProfile
from memory_core.profiles.sources import source_spaces
from memory_core.profiles.stages import L3
from memory_core.topics.models import TopicVersion
from prompts_registry.generation import Generated, generate
from prompts_registry.lineage import record_outputs


def write_next(profile_id: UUID) -> bool:
    """One step, with no call to an engine if no topic has changed. Says whether there may be more to do."""
    begun = Profile.objects.select_related("space").get(id=profile_id)
    step = Step.of(begun, source_spaces(begun))
    generated = None
    if step.changed:
        owner = begun.space.agent or begun.space.team
        assert owner
        generated = generate(L3, step.material, owner=owner, space=begun.space, inputs=step.inputs)
    with transaction.atomic():
        if not _still_true(step, begun):
            return True
        profile = Profile.objects.get(id=profile_id)
        if generated:
            _store(profile, step, generated)
        for source_id, seq in step.reached.items():
            Checkpoint.objects.update_or_create(
                space=begun.space, profile=profile, source_id=source_id, defaults={"seq": seq}
            )
        sources = source_spaces(begun)
        if not profile.is_doctrine and not live_topics_of(sources).exists():
            profile.live = profile.basis = None
        profile.epoch += 1
        profile.save()
        return unread_topics(profile, sources).exists()


def _still_true(step: Step, begun: Profile) -> bool:
    """Locks the sources and then the profile's space, as a withdrawal does, and looks at them again."""
    used = {topic.id: topic.space_id for topic in [*step.changed, *step.listed]}
    spaces = set(used.values())
    try:
        for space_id in sorted(spaces - {begun.space_id}):
            lock_space(space_id)
    except SpaceErased:
        return False
    home: Space = lock_space(begun.space_id)
    return (
        Profile.objects.filter(space=home, id=begun.id, epoch=begun.epoch).exists()
        and TopicVersion.objects.filter(IS_LIVE, id__in=used).count() == len(used)
        and source_spaces(begun).filter(id__in=spaces).count() == len(spaces)
    )


def _store(profile: Profile, step: Step, generated: Generated[WrittenProfile]) -> None:
    text = compose(generated.answer.profile, step.titles)
    if step.basis and step.basis.text == text:
        return
    version = profile.revise(
        publish=not profile.is_doctrine,
        space_id=profile.space_id,
        text=text,
        based_on=profile.basis,
        generation=generated.generation,
    )
    profile.basis = version.number
    record_outputs(generated.generation, {version.ref: step.sources})
