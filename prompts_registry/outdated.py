"""What was made under a prompt that is no longer in force."""

from typing import Any
from uuid import UUID

from django.db.models import Q, QuerySet

from foundation.tenants.models import Agent, Team
from prompts_registry.models import Generation
from prompts_registry.resolver import resolve
from prompts_registry.stages import Stage, stage_named


def outdated_generations(stage: Stage[Any, Any]) -> QuerySet[Generation]:
    """Those that succeeded under another text than today's, and that no rebuild has replaced."""
    made = Q(stage=stage.name, status=Generation.Status.SUCCEEDED, trial=False, rebuild_ordered_at=None)
    # An index alone says which texts were used, so the rows that are up to date are never read.
    used = Generation.including_erased.filter(made).values_list("agent", "team", "content_hash").distinct()
    texts, earlier = list(used), Q(pk__in=[])
    owners: dict[UUID, Any] = {**Agent.objects.in_bulk(), **Team.objects.in_bulk()}
    for agent_id, team_id, text in texts:
        if text != resolve(stage, owners[agent_id or team_id]).content_hash:
            earlier |= Q(agent=agent_id, team=team_id, content_hash=text)
    return Generation.objects.filter(made, earlier)


def has_outdated(stage: Stage[Any, Any]) -> bool:
    return outdated_generations(stage).filter(space__isnull=False, space__erased_at=None).exists()


def is_outdated(generation: Generation) -> bool:
    owner = generation.agent or generation.team
    if not owner or generation.trial or not generation.output_refs:
        return False
    return generation.content_hash != resolve(stage_named(generation.stage), owner).content_hash
