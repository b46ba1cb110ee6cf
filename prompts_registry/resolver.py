"""Which prompt is in force for a stage: Agent, else Team, else Instance, else the built-in one."""

import hashlib
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db.models import OuterRef, Subquery
from django.db.models.functions import Coalesce

from foundation.audit.caching import until_next_change
from foundation.tenants.models import Agent, Team
from prompts_registry.models import Binding, Prompt, PromptVersion, Source
from prompts_registry.stages import Stage


@dataclass(frozen=True)
class ResolvedPrompt:
    source: Source
    text: str
    prompt: Prompt | None = None
    version: int | None = None
    binding: Binding | None = None

    @property
    def content_hash(self) -> str:
        return content_hash(self.text)


def content_hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


def resolve(stage: Stage[Any, Any], owner: Agent | Team) -> ResolvedPrompt:
    return precedence(stage, owner)[0]


def precedence(stage: Stage[Any, Any], owner: Agent | Team) -> list[ResolvedPrompt]:
    """Every prompt that applies, the one in force first. What a team owns resolves from the team downward."""
    targets = [owner.id, owner.team_id, None] if isinstance(owner, Agent) else [owner.id, None]
    bound = _bound_prompts()
    found = [bound[stage.name, target] for target in targets if (stage.name, target) in bound]
    return [*found, ResolvedPrompt(Source.BUILTIN, stage.builtin_prompt)]


@until_next_change
def _bound_prompts() -> dict[tuple[str, UUID | None], ResolvedPrompt]:
    version = PromptVersion.objects.filter(head=OuterRef("prompt"), number=OuterRef("number"))
    bindings = (
        Binding.objects.filter(prompt__archived_at=None)
        .select_related("prompt", "agent", "team")
        .annotate(number=Coalesce("pinned", "prompt__latest"))
        .annotate(text=Subquery(version.values("text")))
    )
    return {
        (binding.stage, binding.agent_id or binding.team_id): ResolvedPrompt(
            Source(binding.level), binding.text, binding.prompt, binding.number, binding
        )
        for binding in bindings
    }
