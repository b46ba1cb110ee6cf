"""What was made under a prompt that is no longer in force."""

from typing import Any

from django.db.models import Q, QuerySet

from foundation.tenants.models import Agent, Team
from prompts_registry.models import Generation
from prompts_registry.resolver import resolve
from prompts_registry.stages import Stage, stage_named


def outdated_generations(stage: Stage[Any, Any]) -> QuerySet[Generation]:
    """Those that succeeded under another text than today's, and that no rebuild has replaced."""
    current = Q(pk=None)
    for agent in Agent.objects.all():
        current |= Q(agent=agent, content_hash=resolve(stage, agent).content_hash)
    for team in Team.objects.all():
        current |= Q(team=team, content_hash=resolve(stage, team).content_hash)
    made = Generation.objects.filter(stage=stage.name, status=Generation.Status.SUCCEEDED, trial=False)
    return made.filter(rebuild_ordered_at=None).exclude(current)


def is_outdated(generation: Generation) -> bool:
    owner = generation.agent or generation.team
    if not owner or generation.trial or not generation.output_refs:
        return False
    return generation.content_hash != resolve(stage_named(generation.stage), owner).content_hash
