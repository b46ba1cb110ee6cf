"""When L3 runs: at L2's request, after enough new memories, or when its timer runs out."""

from datetime import timedelta

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue
from foundation.spaces.models import Space
from governance.policies.serving import policy_in_force
from memory_core.profiles.jobs import refresh_now, refresh_profiles
from memory_core.profiles.sources import profiles_fed_by
from memory_core.profiles.withdrawal import start_afresh
from memory_core.topics.models import Consolidation, Topic


def topics_changed(space: Space, state: Consolidation) -> None:
    """L2 has caught up. Call under the space's lock, with its state saved."""
    assert space.agent
    if not Topic.objects.filter(space=space).exists():
        return
    settings = policy_in_force(space.agent).document.profile
    has_none = profiles_fed_by(space)[0].basis is None
    if has_none or state.profile_requested or state.unprofiled_memories >= settings.after_memories:
        refresh_now(space)
    # A timer that is running is left alone, or a talkative subject would push it back for ever.
    elif (
        state.unprofiled_memories and not Job.objects.filter(kind=refresh_profiles.name, space=space).exists()
    ):
        enqueue(refresh_profiles, space=space, after=timedelta(minutes=settings.after_minutes), idle=True)


def restart_portrait(space: Space) -> None:
    """The space's topics were made again from scratch, so its portrait will be too."""
    start_afresh(profiles_fed_by(space)[0])
