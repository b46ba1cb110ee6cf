"""OpenAI chat messages as callers send them."""

from operator import not_
from typing import Annotated, Any, Literal

from pydantic import BaseModel, BeforeValidator, Field, TypeAdapter, model_validator

from memory_core.threads.posting import Said
from memwarden.serving.inputs import JsonObject, Moment, Name, Text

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


class Custom(BaseModel):
    name: Name
    input: Text = ""


class ToolCall(BaseModel):
    id: Name
    type: Literal["function", "custom"] = "function"
    function: Function | None = Field(None, exclude_if=not_)
    custom: Custom | None = Field(None, exclude_if=not_)

    @model_validator(mode="after")
    def _names_its_tool(self) -> "ToolCall":
        if not getattr(self, self.type):
            raise ValueError(f"Give `{self.type}`.")
        return self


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
