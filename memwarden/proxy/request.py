"""The caller's chat request: what Memwarden reads of it. Everything else passes through unread."""

import hashlib
from typing import Annotated, Any

import orjson
from pydantic import BaseModel, Field, model_validator

from memwarden.proxy.call_ids import stored_id
from memwarden.serving.chat_messages import MOST_MESSAGES, ChatMessage
from memwarden.serving.inputs import About, Label, Name

INSTRUCTING_ROLES = ("system", "developer")

_NOT_SAMPLING = {"model", "stream", "user", "safety_identifier", "prompt_cache_key"}
_LONGEST_PARAMETER = 256


class Turn(ChatMessage):
    """Frameworks add fields of their own, and providers kinds of tool call. Those are sent on, not stored."""

    @model_validator(mode="before")
    @classmethod
    def _only_what_is_stored(cls, given: Any) -> Any:
        if not isinstance(given, dict):
            return given
        kept = {name: given[name] for name in ("role", "refusal", "name") if name in given}
        if kept.get("role") == "function":  # The older name, which the protocol still has.
            kept["role"] = "tool"
        if kept.get("role") == "tool":
            kept["tool_call_id"] = stored_id(given.get("tool_call_id"))
        if isinstance(calls := given.get("tool_calls"), list):
            calls = [
                call | {"id": stored_id(call.get("id"))} if isinstance(call, dict) else call
                for call in calls
                if not isinstance(call, dict) or call.get("function") or call.get("custom")
            ]
        content = given.get("content")
        return kept | {"content": "" if content is None else content, "tool_calls": calls}


class ChatRequest(BaseModel):
    messages: Annotated[list[Turn], Field(min_length=1, max_length=MOST_MESSAGES)]
    model: Name | None = None
    user: Name | None = None
    safety_identifier: Name | None = None


class Addressed(About):
    """From the X-Memwarden-* headers."""

    thread: Name | None = None
    scene: Label | None = None
    budget: Annotated[int, Field(ge=1, le=10_000_000)] | None = None


def caller_versions(body: dict[str, Any]) -> dict[str, str]:
    """Hashes of the caller's own instructions and tools, so that a diff of two runs can name them."""
    parts = {
        "prompt": [each.get("content") for each in body["messages"] if each["role"] in INSTRUCTING_ROLES],
        "tool_schema": body.get("tools"),
    }
    return {
        name: hashlib.sha256(orjson.dumps(part, option=orjson.OPT_SORT_KEYS)).hexdigest()
        for name, part in parts.items()
        if part
    }


def sampling_parameters(body: dict[str, Any]) -> dict[str, Any]:
    """Such as the temperature: the short, plain values, which the outcome keeps."""
    return {
        name: value
        for name, value in body.items()
        if name not in _NOT_SAMPLING
        and isinstance(value, str | int | float)
        and len(f"{name}{value}") <= _LONGEST_PARAMETER
    }
