from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import PEOPLE, Actor
from foundation.audit.caching import configuration_as_of_now
from memwarden.api.endpoint import Endpoint, Page, operation
from memwarden.api.prompts import OfStage
from memwarden.serving.inputs import Input, Label, Moment, Name
from memwarden.workflows.provenance import trace
from prompts_registry.models import Generation
from prompts_registry.outdated import is_outdated
from prompts_registry.refs import Ref


class GenerationQuery(OfStage):
    status: Literal["succeeded", "failed"] | None = None
    agent: Label | None = None
    prompt: UUID | None = None
    model: Name | None = None
    since: Moment | None = None
    until: Moment | None = None


class LineageQuery(Input):
    kind: Literal["message", "summary", "memory", "topic", "profile", "run"]
    id: UUID = Field(description="For a topic or a profile, its `version_id`.")
    limit: int = Field(200, ge=1, le=2000, description="Of each kind at each step; the newest are kept.")


class Reference(BaseModel):
    kind: str
    id: UUID


class GenerationOut(BaseModel):
    id: UUID
    created_at: datetime
    stage: str
    status: str
    agent: str | None
    team: str | None = Field(description="Set in place of `agent` for a shared profile or a doctrine.")
    prompt: UUID | None
    prompt_version: int | None
    prompt_source: str
    content_hash: str
    outdated: bool = Field(description="It made something under a prompt that is no longer in force.")
    trial: bool
    model: str = Field(description="`builtin` for the built-in engine.")
    params: dict[str, Any]
    input_refs: list[Reference]
    output_refs: list[Reference]
    input_tokens: int
    output_tokens: int
    duration_ms: int
    error: str


class LineageNode(Reference):
    text: str
    at: datetime
    generation_id: UUID | None


class LineageEdge(BaseModel):
    source: UUID
    output: UUID


class LineageOut(BaseModel):
    nodes: list[LineageNode]
    edges: list[LineageEdge]
    cut: list[str] = Field(description="The kinds of which there are more than `limit`.")


def _generations() -> QuerySet[Generation]:
    return Generation.objects.select_related("agent", "team")


def _present(generation: Generation) -> GenerationOut:
    named = {
        "agent": generation.agent.slug if generation.agent else None,
        "team": generation.team.slug if generation.team else None,
        "prompt": generation.prompt_id,
        "outdated": is_outdated(generation),
    }
    return GenerationOut.model_validate(vars(generation) | named)


class Generations(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: GenerationQuery) -> Page[GenerationOut]:
        """Every attempt to produce derived text, failed ones too. Newest first."""
        wanted = {
            "status": query.status,
            "agent": actor.agent_named(query.agent) if query.agent else None,
            "prompt": query.prompt,
            "model": query.model,
            "created_at__gte": query.since,
            "created_at__lt": query.until,
        }
        rows = query.narrow(_generations()).filter(**{name: value for name, value in wanted.items() if value})
        with configuration_as_of_now():
            return self.page(rows, query, _present)


class OneGeneration(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, generation_id: UUID) -> GenerationOut:
        """It names the prompt by id, version and hash, and never holds its text."""
        return _present(_generations().get(id=generation_id))


class Lineage(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: LineageQuery) -> LineageOut:
        """Back to the original messages, and forward to what was built on it and the runs served it."""
        found = trace(Ref(query.kind, query.id), most=query.limit)
        return LineageOut(
            nodes=[
                LineageNode(
                    kind=ref.kind, id=ref.id, text=node.text, at=node.at, generation_id=node.generation_id
                )
                for ref, node in sorted(found.nodes.items(), key=lambda pair: pair[0].id)
            ],
            edges=[LineageEdge(source=source.id, output=output.id) for source, output in sorted(found.edges)],
            cut=sorted(found.cut),
        )


urlpatterns = [
    path("generations", Generations.as_view()),
    path("generations/<uuid:generation_id>", OneGeneration.as_view()),
    path("lineage", Lineage.as_view()),
]
