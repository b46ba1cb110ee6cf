"""Reading the model's reply, whole or streamed, out of the bytes that were passed on. Pure."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby
from typing import Any

from pydantic import BaseModel, Field, ValidationError

from memory_core.threads.posting import Said
from memwarden.proxy.call_ids import stored_id
from memwarden.serving.inputs import MOST_TEXT_CHARACTERS

_BAD_FINISHES = {
    "content_filter": "The model's provider withheld some or all of the reply.",
    "error": "The model reported an error in its reply.",
}


class _Function(BaseModel):
    name: str | None = None
    arguments: str | None = None


class _Custom(BaseModel):
    name: str | None = None
    arguments: str | None = Field(None, alias="input")


class _Call(BaseModel):
    index: int | None = None
    id: str | None = None
    function: _Function | None = None
    custom: _Custom | None = None

    @property
    def tool(self) -> _Function | _Custom | None:
        return self.custom or self.function


class _Part(BaseModel):
    text: str | None = None


class _Words(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None
    tool_calls: list[_Call] | None = None

    @property
    def text(self) -> str:
        if isinstance(self.content, list):
            return "".join(part.text or "" for part in self.content)
        return self.content or self.refusal or ""


class _Choice(BaseModel):
    index: int | None = None
    message: _Words | None = None
    delta: _Words | None = None
    finish_reason: str | None = None


class _Completion(BaseModel):
    model: str | None = None
    choices: list[_Choice] | None = None
    error: object = None


@dataclass
class _CallSoFar:
    id: str
    name: str = ""
    arguments: list[str] = field(default_factory=list)
    is_custom: bool = False

    def stored(self) -> dict[str, Any]:
        kind, given = ("custom", "input") if self.is_custom else ("function", "arguments")
        tool = {"name": _storable(self.name), given: _storable("".join(self.arguments))}
        return {"id": stored_id(_storable(self.id)), "type": kind, kind: tool}


class Reply(BaseModel):
    """The first choice. `error` is in our own words: the model's may quote what it was sent."""

    text: str = ""
    tool_calls: list[dict[str, Any]] = []
    model: str = ""
    error: str = ""

    def said(self) -> list[Said]:
        if not (self.text.strip() or self.tool_calls):
            return []
        return [Said("assistant", self.text, tool_calls=self.tool_calls or None)]


def read_whole(body: bytes) -> Reply:
    completions = list(_completions([body]))
    if not any(completion.choices for completion in completions):
        return Reply(error="The model's reply is not a chat completion.")
    return _joined(completions)


def read_stream(body: bytes) -> Reply:
    events = list(_events(body))
    completions = list(_completions(events))
    reply = _joined(completions)
    finishes = (choice.finish_reason for each in completions for choice in each.choices or ())
    if any(completion.error for completion in completions):
        reply.error = "The model reported an error in its stream."
    elif b"[DONE]" not in events and not any(finishes):
        reply.error = "The model's stream broke off."
    return reply


def _events(body: bytes) -> Iterator[bytes]:
    """An event's data may run over several lines, up to a blank one."""
    for is_event, lines in groupby(body.splitlines(), key=bool):
        if is_event:
            yield b"\n".join(line[5:] for line in lines if line.startswith(b"data:")).strip()


def _completions(documents: list[bytes]) -> Iterator[_Completion]:
    for document in documents:
        try:
            yield _Completion.model_validate_json(document)
        except ValidationError:
            continue  # The closing [DONE], or an event of the provider's own.


def _joined(completions: list[_Completion]) -> Reply:
    first = [choice for completion in completions for choice in completion.choices or () if not choice.index]
    said = [words for choice in first if (words := choice.message or choice.delta)]
    errors = (_BAD_FINISHES.get(choice.finish_reason or "") for choice in first)
    calls = _joined_calls([call for words in said for call in words.tool_calls or ()])
    return Reply(
        text=_storable("".join(words.text for words in said)),
        tool_calls=[call.stored() for call in calls if call.name],
        model=_storable(next((each.model for each in completions if each.model), "")),
        error=next(filter(None, errors), ""),
    )


def _joined_calls(fragments: list[_Call]) -> list[_CallSoFar]:
    """A new id opens a call: some providers give every call the same index, or none."""
    calls, open_at = [], dict[int | None, _CallSoFar]()
    for fragment in fragments:
        call = open_at.get(fragment.index)
        if not call or _opens_another(fragment, call):
            calls.append(call := _CallSoFar(fragment.id or ""))
            open_at[fragment.index] = call
        if tool := fragment.tool:
            call.name = call.name or tool.name or ""
            call.arguments.append(tool.arguments or "")
            call.is_custom |= tool is fragment.custom
    return calls


def _opens_another(fragment: _Call, call: _CallSoFar) -> bool:
    if fragment.id or call.id:
        return bool(fragment.id) and fragment.id != call.id
    return bool(call.name and fragment.tool and fragment.tool.name)


def _storable(text: str) -> str:
    return text.replace("\0", "")[:MOST_TEXT_CHARACTERS]
