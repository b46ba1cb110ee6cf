from datetime import datetime
from typing import Literal

from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import ADMINS, PEOPLE, Actor
from foundation.tenants.models import Agent
from memwarden.api.endpoint import Endpoint, Page, operation
from memwarden.serving.inputs import ForAgent
from memwarden.workflows import rebuilding


class Layer(ForAgent):
    stage: Literal["l1", "l2", "l3"]

    def chosen_agent(self, actor: Actor) -> Agent | None:
        return actor.agent_named(self.agent) if self.agent else None


class RebuildSize(BaseModel, from_attributes=True):
    stage: str
    subjects: int
    items: int = Field(description="What is read again: messages for l1, memories for l2, topics for l3.")


class RebuildProgress(BaseModel, from_attributes=True):
    stage: str
    ordered_at: datetime
    subjects: int
    done: int
    remaining: int
    failed: int


class OutdatedSize(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor, query: Layer) -> RebuildSize:
        """How much was made under a prompt that is no longer in force."""
        return RebuildSize.model_validate(rebuilding.outdated(query.stage, query.chosen_agent(actor)))


class Rebuilds(Endpoint):
    @operation(PEOPLE)
    def get(self, actor: Actor) -> Page[RebuildProgress]:
        """The latest rebuilds, and how far each has come."""
        return Page(
            results=list(map(RebuildProgress.model_validate, rebuilding.recent_rebuilds())), next=None
        )

    @operation(ADMINS, status=202)
    def post(self, actor: Actor, body: Layer) -> RebuildSize:
        """Makes what is outdated again from scratch, and the layers above it."""
        return RebuildSize.model_validate(
            rebuilding.rebuild_outdated(actor, body.stage, body.chosen_agent(actor))
        )


urlpatterns = [
    path("prompts/outdated", OutdatedSize.as_view()),
    path("rebuilds", Rebuilds.as_view()),
]
