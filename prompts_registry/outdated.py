"""What was made under a prompt that is no longer in force."""

from typing import Any

from django.db.models import Q, QuerySet

from foundation.tenants.models import Agent, Team
from prompts_registry.models import Generation
from prompts_registry.resolver import resolve
from prompts_registry.stages import Stage, stage_named


def outdated_generations(stage: Stage[Any, Any]) -> QuerySet[Generation]:
    """Those that succeeded under another text than today's, and that no rebuild has replaced."""
    owners: list[tuple[Agent | Team, Q]] = [(each, Q(agent=each, team=None)) for each in Agent.objects.all()]
    owners += [(each, Q(agent=None, team=each)) for each in Team.objects.all()]
    earlier = Q(pk__in=[])
    for owner, its_own in owners:
        today = resolve(stage, owner).content_hash
        # Two ranges, which an index can find without reading what is up to date.
        for side in (Q(content_hash__lt=today), Q(content_hash__gt=today)):
            earlier |= its_own & side & Q(stage=stage.name)
    made = Generation.objects.filter(status=Generation.Status.SUCCEEDED, trial=False)
    return made.filter(earlier, rebuild_ordered_at=None)


def has_outdated(stage: Stage[Any, Any]) -> bool:
    return outdated_generations(stage).filter(space__isnull=False, space__erased_at=None).exists()


def is_outdated(generation: Generation) -> bool:
    owner = generation.agent or generation.team
    if not owner or generation.trial or not generation.output_refs:
        return False
    return generation.content_hash != resolve(stage_named(generation.stage), owner).content_hash
