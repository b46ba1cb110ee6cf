from collections.abc import Sequence
from datetime import date, datetime
from typing import Annotated, Literal
from uuid import UUID

from django.db.models import Q
from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import EVERYONE, REVIEWERS, WRITERS, Actor
from foundation.errors import NotFound
from foundation.spaces.scope import readable_spaces, sharing_agent_ids
from memory_core.memories import decisions
from memory_core.memories.forgetting import forget_memory
from memory_core.memories.models import LONGEST_KEY, LONGEST_MEMORY, Memory, Source
from memory_core.memories.reading import Use, having_status, history_of, spans_behind, use_of, valid_at
from memory_core.memories.writing import write_memory
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.inputs import About, Input, Label, Moment

Kind = Literal["fact", "preference", "episode"]
Statement = Annotated[str, Field(min_length=1, max_length=LONGEST_MEMORY)]
Key = Annotated[str, Field(max_length=LONGEST_KEY)]

# The id keeps the order of memories from one message the same on every page.
_LATEST_FIRST = ("-said_at", "-id")


class NewMemory(About):
    text: Statement
    kind: Kind | None = Field(None, description="`fact` unless given. An episode expires by policy.")
    key: Key | None = Field(None, description="A profile field. A new value supersedes the old.")
    scene: Label | None = Field(None, description="Then it is served in this scene only.")
    importance: float = Field(0.6, ge=0, le=1)
    expires_at: Moment | None = None


class MemoryFilter(About, Paged):
    status: Literal["candidate", "active", "rejected", "retired"] | None = Field(
        None, description="`active` unless this or `as_of` is given. Superseded memories are `retired`."
    )
    as_of: Moment | None = Field(None, description="Those that were valid then.")
    kind: Kind | None = None
    key: Key | None = None
    scene: Label | None = Field(None, description="Only those written for this scene.")


class Correction(Input):
    text: Statement


class Pinning(Input):
    pinned: bool = True


class MemoryApproval(Input):
    keep_both: bool = Field(False, description="Leaves the memory that it conflicts with active too.")


class SourceRef(BaseModel):
    kind: Literal["message"] = "message"
    id: UUID
    external_id: str | None
    thread: str


class MemoryShown(BaseModel):
    id: UUID
    text: str
    kind: str
    key: str | None
    scene: str | None
    speaker: str | None
    status: str
    held_because: str | None
    retired_because: str | None
    superseded_by: UUID | None
    conflicts_with: UUID | None
    pinned: bool
    importance: float
    confidence: float
    confidence_method: str
    evidence_count: int
    source_refs: list[SourceRef]
    valid_from: datetime
    valid_until: datetime | None
    last_said_at: datetime
    happened_on: date | None
    expires_at: datetime | None
    origin: str
    generation_id: UUID | None
    policy_version_id: UUID | None
    creator: UUID | None = Field(description="The person who wrote it, if one did.")
    creator_key: UUID | None
    reviewer: UUID | None
    reviewed_at: datetime | None
    created_at: datetime
    served_count: int
    last_served_at: datetime | None


class MemoryInFull(MemoryShown):
    history: list[MemoryShown] = Field(description="What it replaced and what replaced it, newest first.")


def _shown(memory: Memory, sources: list[Source], use: Use) -> MemoryShown:
    same_name = MemoryShown.model_fields.keys() - {"superseded_by", "conflicts_with", "creator", "reviewer"}
    fields = {name: getattr(memory, name) for name in same_name if hasattr(memory, name)}
    return MemoryShown(
        **{name: None if value == "" else value for name, value in fields.items()},
        held_because=memory.hold or None,
        retired_because=memory.ending or None,
        superseded_by=memory.superseded_by_id,
        conflicts_with=memory.conflicts_with_id,
        source_refs=[
            SourceRef(id=message.id, external_id=message.external_id or None, thread=message.thread.name)
            for message in (source.message for source in sources)
        ],
        valid_from=memory.said_at_local,
        creator=memory.creator_id,
        creator_key=memory.creator_key_id,
        reviewer=memory.reviewer_id,
        served_count=use.times,
        last_served_at=use.last_at,
    )


def _all_shown(memories: Sequence[Memory]) -> list[MemoryShown]:
    sources, use = spans_behind([memory.id for memory in memories]), use_of(memories)
    return [_shown(memory, sources.get(memory.id, []), use[memory.id]) for memory in memories]


def _one_shown(memory: Memory) -> MemoryShown:
    return _all_shown([memory])[0]


def _find(actor: Actor, memory_id: UUID) -> Memory:
    visible = Memory.objects.all()
    if actor.agent:
        visible = visible.filter(space__agent__in=sharing_agent_ids(actor.agent.team_id) or [actor.agent.id])
    if memory := visible.filter(id=memory_id).first():
        return memory
    raise NotFound("There is no such memory.")


class Memories(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: MemoryFilter) -> Page[MemoryShown]:
        """A subject's memories, the latest said first."""
        wanted = Q(space__in=readable_spaces(query.scope(actor)))
        if query.as_of:
            wanted &= valid_at(query.as_of)
        if query.status or not query.as_of:
            wanted &= having_status(query.status or Memory.Status.ACTIVE)
        exact = query.model_dump(include={"kind", "key", "scene"}, exclude_none=True)
        rows = Memory.objects.filter(wanted, **exact)
        page = self.page(rows, query, lambda row: row, ordering=_LATEST_FIRST)
        return Page(results=_all_shown(page.results), next=page.next)

    @operation(WRITERS, status=201)
    def post(self, actor: Actor, body: NewMemory) -> MemoryShown:
        """Active at once from a trusted writer; otherwise it waits for review."""
        return _one_shown(
            write_memory(
                actor,
                body.scope(actor, body.scene),
                body.text,
                kind=body.kind or Memory.Kind.FACT,
                key=body.key or "",
                importance=body.importance,
                expires_at=body.expires_at,
            )
        )


class OneMemory(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, memory_id: UUID) -> MemoryInFull:
        """A memory with its history."""
        history = {shown.id: shown for shown in _all_shown(history_of(_find(actor, memory_id)))}
        return MemoryInFull(**dict(history.pop(memory_id)), history=list(history.values()))

    @operation(WRITERS, status=204)
    def delete(self, actor: Actor, memory_id: UUID) -> None:
        """Forgets it, the sentences that it came from, and everything built on it."""
        forget_memory(actor, _find(actor, memory_id))


class Correct(Endpoint):
    @operation(REVIEWERS, status=201)
    def post(self, actor: Actor, memory_id: UUID, body: Correction) -> MemoryShown:
        """Answers with a new memory, which supersedes this one."""
        return _one_shown(decisions.correct_memory(actor, _find(actor, memory_id), body.text))


class Pin(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, memory_id: UUID, body: Pinning) -> MemoryShown:
        """A pinned memory ranks higher, never expires, and is replaced only by a person."""
        return _one_shown(decisions.pin_memory(actor, _find(actor, memory_id), pinned=body.pinned))


class Approve(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, memory_id: UUID, body: MemoryApproval) -> MemoryShown:
        """Makes a candidate active, in place of the memory that it conflicts with."""
        return _one_shown(decisions.approve_memory(actor, _find(actor, memory_id), keep_both=body.keep_both))


class Reject(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, memory_id: UUID, body: Input) -> MemoryShown:
        """Turns a candidate down."""
        return _one_shown(decisions.reject_memory(actor, _find(actor, memory_id)))


class Retire(Endpoint):
    @operation(REVIEWERS)
    def post(self, actor: Actor, memory_id: UUID, body: Input) -> MemoryShown:
        """Stops serving an active memory, and keeps it as history."""
        return _one_shown(decisions.retire_memory(actor, _find(actor, memory_id)))


urlpatterns = [
    path("memories", Memories.as_view()),
    path("memories/<uuid:memory_id>", OneMemory.as_view()),
    path("memories/<uuid:memory_id>/correct", Correct.as_view()),
    path("memories/<uuid:memory_id>/pin", Pin.as_view()),
    path("memories/<uuid:memory_id>/approve", Approve.as_view()),
    path("memories/<uuid:memory_id>/reject", Reject.as_view()),
    path("memories/<uuid:memory_id>/retire", Retire.as_view()),
]
