from datetime import datetime
from typing import Any, Literal
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, Field, RootModel
from rest_framework.request import Request

from foundation.access.actors import ADMINS, EVERYONE, Actor
from foundation.errors import Invalid
from foundation.spaces.scope import Subject
from foundation.tenants.models import Agent, Tenant
from memwarden.api.endpoint import Endpoint, operation
from memwarden.serving.inputs import About, Input
from memwarden.workflows.erasure import ERASERS, erase_all, erase_subject
from memwarden.workflows.export import Export, as_download, subject_export, tenant_export
from memwarden.workflows.models import Erasure


class Receipt(BaseModel):
    id: UUID
    extent: Erasure.Extent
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
            extent=Erasure.Extent(erasure.extent),
            status="done" if finished else "pending",
            requested_at=erasure.created_at,
            finished_at=finished,
            lag_seconds=(finished - erasure.created_at).total_seconds() if finished else None,
            counts=erasure.counts,
            held_by_other_agents=erasure.held_by_other_agents,
        )


class ExportDocument(RootModel[dict[str, Any]]):
    """The subject or tenant, its `spaces`, and one list of rows for each kind of record."""


class NamedAgent(Input):
    agent: str = Field(min_length=1, max_length=64)


class NamedTenant(Input):
    tenant: str = Field(max_length=64, description="The name of the token's own tenant, to confirm.")


def _named_agent(actor: Actor, about: About) -> Agent | None:
    return actor.agent_named(about.agent) if about.agent else None


class Erase(Endpoint):
    @operation(ERASERS, status=202)
    def post(self, actor: Actor, body: About) -> Receipt:
        """Unreadable at once; gone when the jobs finish. An agent erases its own space, an admin all."""
        subject = Subject(body.subject, body.subject_type)
        return Receipt.of(erase_subject(actor, subject, agent=_named_agent(actor, body)))


class EraseAgent(Endpoint):
    @operation(ADMINS, status=202)
    def post(self, actor: Actor, body: NamedAgent) -> Receipt:
        """Erases every subject and document that the agent knows. Its persona, policy and keys stay."""
        return Receipt.of(erase_all(actor, actor.agent_named(body.agent)))


class EraseTenant(Endpoint):
    @operation(ADMINS, status=202)
    def post(self, actor: Actor, body: NamedTenant) -> Receipt:
        """Erases every subject and document of the tenant. Its settings, members and audit log stay."""
        if not Tenant.objects.filter(id=actor.tenant_id, slug=body.tenant).exists():
            raise Invalid("This is not the name of the token's tenant.", field="tenant")
        return Receipt.of(erase_all(actor, None))


class ErasureReceipt(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, erasure_id: UUID) -> Receipt:
        """How far an erasure has come, what it removed, and whether other agents still hold some."""
        return Receipt.of(actor.own(Erasure.objects.all()).get(id=erasure_id))


class Download(Endpoint):
    """An operation checks the call and describes the answer; the export itself streams after it."""

    _export: Export | None = None

    def streaming(self, export: Export) -> ExportDocument:
        self._export = export
        return ExportDocument({})

    def finalize_response(self, request: Request, response: Any, *args: Any, **kwargs: Any) -> Any:
        answer: Any = as_download(self._export) if self._export else response
        return super().finalize_response(request, answer, *args, **kwargs)


class ExportTenant(Download):
    @operation(ADMINS)
    def get(self, actor: Actor) -> ExportDocument:
        """The whole tenant, which `memwarden load` imports into another installation."""
        return self.streaming(tenant_export(actor))


class ExportSubject(Download):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: About) -> ExportDocument:
        """Everything that the caller may see of the subject."""
        subject = Subject(query.subject, query.subject_type)
        return self.streaming(subject_export(actor, subject, agent=_named_agent(actor, query)))


urlpatterns = [
    path("subjects/erase", Erase.as_view()),
    path("subjects/export", ExportSubject.as_view()),
    path("agents/erase", EraseAgent.as_view()),
    path("tenant/erase", EraseTenant.as_view()),
    path("tenant/export", ExportTenant.as_view()),
    path("erasures/<uuid:erasure_id>", ErasureReceipt.as_view()),
]
