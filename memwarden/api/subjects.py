from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, RootModel

from foundation.access.actors import EVERYONE, Actor
from foundation.spaces.scope import Subject
from foundation.tenants.models import Agent
from memwarden.api.endpoint import Endpoint, operation
from memwarden.serving.inputs import About
from memwarden.workflows.erasure import ERASERS, erase_subject
from memwarden.workflows.export import export_subject
from memwarden.workflows.models import Erasure


class Receipt(BaseModel):
    id: UUID
    status: Literal["pending", "done"]
    requested_at: datetime
    finished_at: datetime | None
    lag_seconds: float | None
    counts: dict[str, int]
    held_by_other_agents: bool

    @classmethod
    def of(cls, erasure: Erasure) -> "Receipt":
        finished = erasure.finished_at
        return cls(
            id=erasure.id,
            status="done" if finished else "pending",
            requested_at=erasure.created_at,
            finished_at=finished,
            lag_seconds=(finished - erasure.created_at).total_seconds() if finished else None,
            counts=erasure.counts,
            held_by_other_agents=erasure.held_by_other_agents,
        )


class SubjectExport(RootModel[dict[str, Any]]):
    """The subject, their `spaces`, and one list of rows for each kind of record."""


def _named_agent(actor: Actor, about: About) -> Agent | None:
    return actor.agent_named(about.agent) if about.agent else None


class Erase(Endpoint):
    @operation(ERASERS, status=202)
    def post(self, actor: Actor, body: About) -> Receipt:
        """Unreadable at once; gone when the jobs finish. An agent erases its own space, an admin all."""
        subject = Subject(body.subject, body.subject_type)
        return Receipt.of(erase_subject(actor, subject, agent=_named_agent(actor, body)))


class ErasureReceipt(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, erasure_id: UUID) -> Receipt:
        """How far an erasure has come, what it removed, and whether other agents still hold some."""
        return Receipt.of(actor.own(Erasure.objects.all()).get(id=erasure_id))


class Export(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: About) -> SubjectExport:
        """Everything that the caller may see of the subject."""
        subject = Subject(query.subject, query.subject_type)
        return SubjectExport.model_construct(export_subject(actor, subject, agent=_named_agent(actor, query)))


urlpatterns = [
    path("subjects/erase", Erase.as_view()),
    path("subjects/export", Export.as_view()),
    path("erasures/<uuid:erasure_id>", ErasureReceipt.as_view()),
]
