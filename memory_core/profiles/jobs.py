from uuid import UUID

from django.db import transaction

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from foundation.spaces.models import Space
from foundation.spaces.scope import lock_space
from memory_core.profiles.sources import profiles_fed_by
from memory_core.profiles.writing import write_next
from memory_core.topics.models import Consolidation


@job("write_profile", priority=2, asks_model=True)
def write_profile(claimed: Job) -> None:
    if write_next(UUID(claimed.args["profile"])):
        enqueue(write_profile, space=claimed.space, **claimed.args)


@job("refresh_profiles", priority=2)
def refresh_profiles(claimed: Job) -> None:
    """The timer has run out, or the space now feeds other profiles."""
    assert claimed.space_id
    with transaction.atomic():
        refresh_now(lock_space(claimed.space_id))


def refresh_now(space: Space) -> None:
    Consolidation.objects.filter(space=space).update(unprofiled_memories=0, profile_requested=False)
    for profile in profiles_fed_by(space):
        enqueue(write_profile, space=profile.space, profile=profile.id)
