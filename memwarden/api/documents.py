from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.urls import path
from pydantic import Base64Bytes, BaseModel, Field

from foundation.access.actors import EVERYONE, WRITERS, Actor
from foundation.errors import Invalid, NotFound
from foundation.tenants.models import Agent, Team
from memory_core.documents.library import live_documents, put_document, remove_document
from memory_core.documents.models import DocumentVersion
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.inputs import ForAgent, JsonObject, Label, Moment, Name


class NewDocument(ForAgent):
    source: Annotated[str, Field(min_length=1, max_length=600)] = Field(
        description="A file name or URL that identifies the document. It is never fetched."
    )
    text: str | None = None
    file: Base64Bytes | None = Field(None, description="The file's bytes in base64, in place of `text`.")
    format: Literal["text", "markdown", "html", "pdf"] | None = Field(
        None, description="Left out: by the ending of `source`."
    )
    title: Name | None = None
    team: Label | None = Field(None, description="Puts it in this team's library. Needs a person's token.")
    scene: Label | None = None
    expires_at: Moment | None = None
    metadata: JsonObject | None = None

    def owner(self, actor: Actor) -> Agent | Team:
        if not self.team:
            return actor.agent_named(self.agent)
        if self.agent:
            raise Invalid("Name an agent or a team, not both.", field="team")
        if team := Team.objects.filter(slug=self.team).first():
            return team
        raise NotFound("There is no such team.", field="team")


class DocumentSummary(BaseModel):
    id: UUID
    source: str
    title: str
    format: str
    version: int
    agent: str | None
    team: str | None
    scene: str
    expires_at: datetime | None
    metadata: dict[str, Any] | None

    @classmethod
    def of(cls, version: DocumentVersion) -> "DocumentSummary":
        agent, team = version.space.agent, version.space.team
        return cls(
            id=version.head_id,
            source=version.head.source,
            title=version.title,
            format=version.format,
            version=version.number,
            agent=agent.slug if agent else None,
            team=team.slug if team else None,
            scene=version.scene,
            expires_at=version.expires_at,
            metadata=version.metadata,
        )


class WholeDocument(DocumentSummary):
    text: str


class DocumentFilter(ForAgent, Paged):
    pass


class Documents(Endpoint):
    @operation(WRITERS, status=201)
    def post(self, actor: Actor, body: NewDocument) -> DocumentSummary:
        """Adds a document. A known `source` gets a new version, which replaces the old at once."""
        content = body.file if body.text is None else body.text
        if content is None or (body.text is not None and body.file is not None):
            raise Invalid("Give either `text` or `file`.", field="text")
        version = put_document(
            actor,
            body.owner(actor),
            source=body.source,
            content=content,
            format=body.format,
            title=body.title or "",
            scene=body.scene or "",
            expires_at=body.expires_at,
            metadata=body.metadata,
        )
        return DocumentSummary.of(version)

    @operation(EVERYONE)
    def get(self, actor: Actor, query: DocumentFilter) -> Page[DocumentSummary]:
        """The documents that an agent reads: its own and its team's."""
        versions = live_documents(actor, actor.agent_named(query.agent) if query.agent else None)
        return self.page(versions.defer("text"), query, DocumentSummary.of)


class OneDocument(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, document_id: UUID) -> WholeDocument:
        """The live version, with its plain text."""
        version = live_documents(actor).get(head=document_id)
        return WholeDocument(**dict(DocumentSummary.of(version)), text=version.text)

    @operation(WRITERS, status=204)
    def delete(self, actor: Actor, document_id: UUID) -> None:
        """Removes every version."""
        remove_document(actor, live_documents(actor).get(head=document_id).head)


urlpatterns = [
    path("documents", Documents.as_view()),
    path("documents/<uuid:document_id>", OneDocument.as_view()),
]
