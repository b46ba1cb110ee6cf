from datetime import datetime
from typing import Annotated, Any
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from pydantic import BaseModel, Field

from foundation.access.actors import EVERYONE, WRITERS, Actor
from foundation.errors import NotFound
from foundation.spaces.scope import find_space
from memory_core.threads.checkpoints import save_checkpoint
from memory_core.threads.models import Message, Thread
from memory_core.threads.posting import post_messages
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.serving.chat_messages import MOST_MESSAGES, ChatMessage, ToolCall
from memwarden.serving.inputs import About, Count, Json, Label, Name


class NewMessages(About):
    thread: Name
    scene: Label | None = None
    messages: Annotated[list[ChatMessage], Field(min_length=1, max_length=MOST_MESSAGES)]


class Stored(BaseModel):
    ids: list[UUID] = Field(description="Memwarden's id for each message given, in order.")
    stored: int
    duplicates: int


class InThread(About):
    thread: Name


class ThreadPage(InThread, Paged):
    pass


class SubjectPage(About, Paged):
    pass


class StoredMessage(BaseModel):
    id: UUID
    external_id: str | None
    role: str
    name: str | None
    content: str
    created_at: datetime
    tool_calls: list[ToolCall | dict[str, Any]] | None
    tool_call_id: str | None
    metadata: dict[str, Any] | None

    @classmethod
    def of(cls, message: Message) -> "StoredMessage":
        return cls(
            id=message.id,
            external_id=message.external_id or None,
            role=message.role,
            name=message.name or None,
            content=message.text,
            created_at=message.said_at_local,
            tool_calls=message.tool_calls,
            tool_call_id=message.tool_call_id or None,
            metadata=message.metadata,
        )


class ThreadSummary(BaseModel):
    thread: str
    messages: int
    created_at: datetime


class Checkpoint(BaseModel):
    version: int
    state: Any


class NewCheckpoint(InThread):
    version: Count = Field(description="The version last read, or 0 for the first save.")
    state: Json


def _threads(actor: Actor, about: About) -> QuerySet[Thread]:
    scope = about.scope(actor)
    return Thread.objects.filter(space=find_space(scope.agent, scope.subject))


def _thread(actor: Actor, named: InThread) -> Thread:
    if thread := _threads(actor, named).filter(name=named.thread).first():
        return thread
    raise NotFound("The subject has no such thread.", field="thread")


class Messages(Endpoint):
    @operation(WRITERS, status=201)
    def post(self, actor: Actor, body: NewMessages) -> Stored:
        """Stores messages. They are found by keyword at once."""
        said = [message.said() for message in body.messages]
        posted = post_messages(actor, body.scope(actor, body.scene), thread=body.thread, messages=said)
        ids = [message.id for message in posted.messages]
        return Stored(ids=ids, stored=len(posted.new), duplicates=len(ids) - len(posted.new))

    @operation(EVERYONE)
    def get(self, actor: Actor, query: ThreadPage) -> Page[StoredMessage]:
        """A thread's messages, in the order posted."""
        return self.page(_thread(actor, query).messages.all(), query, StoredMessage.of, ordering="position")


class Threads(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: SubjectPage) -> Page[ThreadSummary]:
        """A subject's threads, newest first."""
        return self.page(
            _threads(actor, query).defer("checkpoint"),
            query,
            lambda row: ThreadSummary(thread=row.name, messages=row.message_count, created_at=row.created_at),
        )


class ThreadCheckpoint(Endpoint):
    @operation(EVERYONE)
    def get(self, actor: Actor, query: InThread) -> Checkpoint:
        """The agent's own saved state for a thread."""
        thread = _thread(actor, query)
        return Checkpoint(version=thread.checkpoint_version, state=thread.checkpoint)

    @operation(WRITERS)
    def put(self, actor: Actor, body: NewCheckpoint) -> Checkpoint:
        """Saves the agent's own state for a thread; 409 if someone else saved first."""
        thread = save_checkpoint(
            actor, body.scope(actor), thread=body.thread, version=body.version, state=body.state
        )
        return Checkpoint(version=thread.checkpoint_version, state=thread.checkpoint)


urlpatterns = [
    path("messages", Messages.as_view()),
    path("threads", Threads.as_view()),
    path("threads/checkpoint", ThreadCheckpoint.as_view()),
]
