from datetime import datetime
from typing import Annotated, Literal
from uuid import UUID

from django.urls import path
from pydantic import BaseModel, ConfigDict, Field

from foundation.access.actors import EVERYONE, Actor
from foundation.errors import Invalid
from foundation.spaces.scope import Scope, find_space
from memory_core.search.finding import Filters, Hit, search
from memory_core.search.space_index import KINDS
from memory_core.threads.posting import find_thread
from memwarden.api.endpoint import Endpoint, operation
from memwarden.serving.inputs import JsonObject, Label, MaybeAbout, Moment, Name, Words

Kind = Literal["message", "memory", "summary", "topic", "document"]


class SearchRequest(MaybeAbout):
    query: Words
    limit: Annotated[int, Field(ge=1, le=1000)] = 10
    kinds: Annotated[list[Kind], Field(min_length=1, max_length=len(KINDS))] | None = None
    scene: Label | None = Field(None, description="Adds what was written with this scene.")
    thread: Name | None = Field(None, description="Adds what stays within this thread, such as tool results.")
    since: Moment | None = Field(None, description="Said at or after.")
    until: Moment | None = Field(None, description="Said at or before.")
    as_of: Moment | None = Field(None, description="Finds what had been said, and was valid, then.")
    metadata: Annotated[JsonObject, Field(max_length=32)] | None = Field(
        None, description="Keys and values that an item must all have."
    )
    explain: bool = Field(False, description="Adds each result's `signals`.")


class SearchResult(BaseModel):
    """Each kind adds fields of its own; a message has the caller's id as `external_id`."""

    model_config = ConfigDict(extra="allow")

    id: UUID
    kind: Kind
    text: str
    score: float
    said_at: datetime
    role: str
    speaker: str
    signals: dict[str, float] | None = Field(description="What each signal added, if `explain` was set.")


class SearchResults(BaseModel):
    results: list[SearchResult]
    next: None = None


class Search(Endpoint):
    @operation(EVERYONE, writes=False)
    def post(self, actor: Actor, body: SearchRequest) -> SearchResults:
        """What the agent knows of a subject that bears on the query, best first; nothing if nothing does."""
        if body.since and body.until and body.since > body.until:
            raise Invalid("This is before `since`.", field="until")
        if [] in (body.metadata or {}).values():
            raise Invalid("An empty list matches nothing.", field="metadata")
        scope = body.scope(actor, body.scene)
        filters = Filters(
            kinds=body.kinds or KINDS,
            thread_id=_thread_id(scope, body.thread) if body.thread else None,
            since=body.since,
            until=body.until,
            as_of=body.as_of,
            metadata=body.metadata or {},
        )
        hits = search(scope, body.query, limit=body.limit, filters=filters, explain=body.explain)
        return SearchResults(results=[_result(hit) for hit in hits])


def _thread_id(scope: Scope, name: str) -> UUID | None:
    space = find_space(scope.agent, scope.subject)
    thread = find_thread(space, name) if space else None
    return thread.id if thread else None


def _result(hit: Hit) -> SearchResult:
    ranked, shown = hit
    return SearchResult.model_validate(
        {
            **shown.details,
            "id": ranked.id,
            "kind": ranked.kind,
            "text": shown.text,
            "score": ranked.score,
            "said_at": shown.said_at,
            "role": shown.role,
            "speaker": shown.speaker,
            "signals": ranked.signals,
        }
    )


urlpatterns = [path("search", Search.as_view())]
