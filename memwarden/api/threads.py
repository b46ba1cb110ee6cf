from datetime import datetime
from typing import Annotated, Any, Literal
from uuid import UUID

from django.db.models import QuerySet
from django.urls import path
from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, model_validator

from foundation.access.actors import EVERYONE, WRITERS, Actor
from foundation.errors import NotFound
from foundation.spaces.scope import find_space
from memory_core.threads.checkpoints import save_checkpoint
from memory_core.threads.models import Message, Thread
from memory_core.threads.posting import Said, post_messages
from memwarden.api.endpoint import Endpoint, Page, Paged, operation
from memwarden.api.inputs import About, Count, Json, JsonObject, Label, Moment, Name, Text

MOST_MESSAGES = 5000

Short = Annotated[str, Field(max_length=256)]


class ContentPart(BaseModel):
    """Only text is kept. Images, audio and files are passed over."""

    type: str
    text: Text | None = None
    refusal: Text | None = None


_parts = TypeAdapter(list[ContentPart])


def _text_of_parts(content: Any) -> Any:
    if not isinstance(content, list):
        return content
    return "\n".join(text for part in _parts.validate_python(content) if (text := part.text or part.refusal))


class Function(BaseModel):
    name: Name
    arguments: Text = ""


class ToolCall(BaseModel):
    id: Name
    type: Literal["function"] = "function"
    function: Function


class ChatMessage(BaseModel):
    """An OpenAI chat message. Unknown fields are passed over."""

    role: Literal["user", "assistant", "tool", "system", "developer"]
    content: Annotated[Text | None, BeforeValidator(_text_of_parts, Text | list[ContentPart] | None)] = None
    refusal: Text | None = None
    id: Short | None = Field(None, description="Your own id. A repeat within the thread is stored once.")
    name: Short | None = None
    created_at: Moment | None = Field(None, description="When it was said. Left out: now.")
    tool_calls: Annotated[list[ToolCall], Field(max_length=128)] | None = None
    tool_call_id: Short | None = None
    metadata: JsonObject | None = None

    @model_validator(mode="after")
    def _says_something(self) -> "ChatMessage":
        if self.content is None and not self.tool_calls and not self.refusal:
            raise ValueError("Give `content` or `tool_calls`.")
        return self

    def said(self) -> Said:
        return Said(
            role=self.role,
            text=self.content or self.refusal or "",
            external_id=self.id or "",
            name=self.name or "",
            said_at=self.created_at,
            tool_calls=[call.model_dump() for call in self.tool_calls] if self.tool_calls else None,
            tool_call_id=self.tool_call_id or "",
            metadata=self.metadata,
        )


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
    tool_calls: list[ToolCall] | None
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
