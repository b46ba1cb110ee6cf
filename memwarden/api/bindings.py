from typing import Literal
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import ADMINS, PEOPLE, Actor
from foundation.errors import Invalid, NotFound
from foundation.tenants.models import Agent, Team
from memwarden.api.endpoint import Endpoint, Page, operation
from memwarden.api.prompts import OfStage, StageName
from memwarden.serving.inputs import Count, Input, Label
from prompts_registry import prompts
from prompts_registry.models import Binding, Prompt
from prompts_registry.resolver import resolve
from prompts_registry.stages import stage_named


class Resolving(Input):
    agent: Label
    stage: StageName


class NewBinding(Input):
    prompt: UUID
    level: Literal["agent", "team", "instance"]
    agent: Label | None = None
    team: Label | None = None
    version: Count | None = Field(None, description="Pins this version. Left out: follows the latest.")

    def target(self, actor: Actor) -> Agent | Team | None:
        for level, slug in (("agent", self.agent), ("team", self.team)):
            if bool(slug) != (self.level == level):
                raise Invalid(f"Name the {level} at the {level} level, and at no other.", field=level)
        if self.team and not (team := Team.objects.filter(slug=self.team).first()):
            raise NotFound("There is no such team.", field="team")
        return actor.agent_named(self.agent) if self.agent else team if self.team else None


class BindingOut(BaseModel):
    id: UUID
    prompt: UUID
    stage: str
    level: str
    agent: str | None
    team: str | None
    version: int | None = Field(description="The pinned version, or null where it follows the latest.")


class Resolution(BaseModel):
    source: str = Field(description="`agent`, `team`, `instance` or `builtin`.")
    prompt: UUID | None
    version: int | None
    content_hash: str
    binding: UUID | None
    text: str


def _present_binding(binding: Binding) -> BindingOut:
    return BindingOut(
        id=binding.id,
        prompt=binding.prompt_id,
        stage=binding.stage,
        level=binding.level,
        agent=binding.agent.slug if binding.agent else None,
        team=binding.team.slug if binding.team else None,
        version=binding.pinned,
    )


class Resolve(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: Resolving) -> Resolution:
        """The prompt in force for an agent and a stage, and the level that it comes from."""
        found = resolve(stage_named(query.stage), actor.agent_named(query.agent))
        return Resolution(
            source=found.source,
            prompt=found.prompt.id if found.prompt else None,
            version=found.version,
            content_hash=found.content_hash,
            binding=found.binding.id if found.binding else None,
            text=found.text,
        )


class Bindings(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: OfStage) -> Page[BindingOut]:
        """Those of archived prompts too, which are passed over."""
        return self.page(
            query.narrow(Binding.objects.select_related("agent", "team")), query, _present_binding
        )

    @operation(ADMINS, status=201)
    def post(self, actor: Actor, body: NewBinding) -> BindingOut:
        """Replaces the target's binding for the prompt's stage."""
        if not (prompt := Prompt.objects.filter(id=body.prompt).first()):
            raise NotFound("There is no such prompt.", field="prompt")
        return _present_binding(prompts.bind(actor, prompt, body.target(actor), pinned=body.version))


class OneBinding(Endpoint):
    @operation(ADMINS, status=204)
    def delete(self, actor: Actor, binding_id: UUID) -> None:
        """The target falls back to the next level."""
        prompts.unbind(actor, Binding.objects.get(id=binding_id))


urlpatterns = [
    path("prompts/resolve", Resolve.as_view()),
    path("bindings", Bindings.as_view()),
    path("bindings/<uuid:binding_id>", OneBinding.as_view()),
]
