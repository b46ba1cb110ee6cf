"""The language model: any OpenAI-compatible endpoint, set by MEMWARDEN_LLM_* and by nothing else."""

import os
import time
from dataclasses import dataclass, field
from datetime import timedelta
from typing import Any

from pydantic import BaseModel, Field, Json, ValidationError

from foundation.text.openai_client import openai_client, retry_after
from foundation.text.tokens import count_tokens

_PREFIX = "MEMWARDEN_LLM_"
_LARGEST_REPLY_BYTES = 2_000_000
_REFUSED_REQUEST = (400, 422)
_CAUSES = {
    "context_length_exceeded": " The material is too long for this model.",
    "insufficient_quota": " The account's quota is used up.",
    "invalid_api_key": f" Check {_PREFIX}API_KEY.",
    "model_not_found": f" Check {_PREFIX}MODEL.",
}


class ModelError(Exception):
    """The message is ours: an endpoint's own may quote the text it was sent."""

    def __init__(self, message: str, *, retry_after: timedelta | None = None, status: int = 0) -> None:
        super().__init__(message)
        self.retry_after = retry_after
        self.status = status


class ModelSettings(BaseModel):
    """Each field is the environment variable MEMWARDEN_LLM_<FIELD>."""

    base_url: str = Field(pattern=r"^https?://")
    model: str
    api_key: str = Field("", repr=False)
    params: Json[dict[str, Any]] = {}
    concurrency: int = Field(4, ge=1, le=256)
    daily_tokens: int = Field(5_000_000, ge=1)


@dataclass(frozen=True)
class Completion:
    text: str = field(repr=False)
    input_tokens: int
    output_tokens: int
    structured: bool
    shortfall: str
    """Why the text is not a whole answer, in our own words; empty if it is."""


def model_is_set() -> bool:
    return bool(os.environ.get(f"{_PREFIX}BASE_URL"))


def model_settings() -> ModelSettings:
    given = {name: os.environ.get(_PREFIX + name.upper()) for name in ModelSettings.model_fields}
    try:
        return ModelSettings.model_validate({name: value for name, value in given.items() if value})
    except ValidationError as error:
        fault = error.errors()[0]
        raise ModelError(f"{_PREFIX}{str(fault['loc'][0]).upper()}: {fault['msg']}.") from None


# The endpoint, model and stage for which a schema was refused and a plain request then answered.
_unstructured: set[tuple[str, str, str]] = set()


def complete(
    settings: ModelSettings, messages: list[dict[str, str]], *, name: str, schema: Any, timeout: float
) -> Completion:
    """One answer within `timeout` seconds in all, with structured output if the endpoint accepts it."""
    deadline = time.monotonic() + timeout
    route = (settings.base_url, settings.model, name)
    if route not in _unstructured:
        shape = {"type": "json_schema", "json_schema": {"name": name, "schema": schema}}
        try:
            return _ask(settings, messages, name, deadline, response_format=shape)
        except ModelError as error:
            if error.status not in _REFUSED_REQUEST:
                raise
    completion = _ask(settings, messages, name, deadline)
    _unstructured.add(route)
    return completion


def converse(settings: ModelSettings, messages: list[dict[str, Any]], *, timeout: float) -> Completion:
    """One answer in free text, within `timeout` seconds in all."""
    return _ask(settings, messages, "chat", time.monotonic() + timeout)


class _Part(BaseModel):
    text: str | None = None


class _Message(BaseModel):
    content: str | list[_Part] | None = None
    refusal: str | None = None

    @property
    def text(self) -> str:
        """Some providers answer in parts, of which reasoning has no `text`."""
        if isinstance(self.content, list):
            return "".join(part.text or "" for part in self.content)
        return self.content or ""


class _Choice(BaseModel):
    message: _Message
    finish_reason: str | None = None


class _Usage(BaseModel):
    prompt_tokens: int | None = Field(None, ge=0, le=10**9)
    completion_tokens: int | None = Field(None, ge=0, le=10**9)


class _Reply(BaseModel):
    choices: list[_Choice] = Field(min_length=1)
    usage: _Usage | None = None


def _ask(settings: ModelSettings, messages: Any, name: str, deadline: float, **options: Any) -> Completion:
    body = _post(settings, messages, name, deadline, options)
    try:
        reply = _Reply.model_validate_json(body)
    except ValidationError:
        raise ModelError("The endpoint's reply is not a chat completion.") from None
    [choice, *_], usage = reply.choices, reply.usage or _Usage()
    text = choice.message.text
    return Completion(
        text,
        usage.prompt_tokens or sum(count_tokens(message["content"] or "") for message in messages),
        usage.completion_tokens or count_tokens(text),
        structured=bool(options),
        shortfall=_shortfall(choice),
    )


def _shortfall(choice: _Choice) -> str:
    if choice.message.refusal or choice.finish_reason == "content_filter":
        return "The model or its provider declined to answer."
    if choice.finish_reason == "length":
        return "The model ran out of room before it finished."
    if choice.finish_reason == "error":
        return "The model failed before it finished."
    return "" if choice.message.text.strip() else "The model's answer is empty."


def _post(settings: ModelSettings, messages: Any, name: str, deadline: float, options: Any) -> bytes:
    import httpx2
    import openai

    too_slow = ModelError("The model did not answer in time.")
    body, client = bytearray(), openai_client(settings.base_url, settings.api_key)
    try:
        # Read in pieces: the client's timeout is per read, which a trickle never meets.
        with client.chat.completions.with_streaming_response.create(
            model=settings.model,
            messages=messages,
            timeout=max(deadline - time.monotonic(), 0.001),
            extra_headers={"X-Memwarden-Stage": name},
            extra_body=settings.params,
            **options,
        ) as response:
            for piece in response.iter_bytes():
                body += piece
                if time.monotonic() > deadline:
                    raise too_slow
                if len(body) > _LARGEST_REPLY_BYTES:
                    raise ModelError("The endpoint's reply is too large.")
    except openai.APIStatusError as error:
        raise ModelError(
            f"The endpoint answered {error.status_code}.{_cause(settings, error.code, error.param)}",
            retry_after=retry_after(error.response.headers),
            status=error.status_code,
        ) from None
    except (openai.APITimeoutError, httpx2.TimeoutException):
        raise too_slow from None
    except (openai.OpenAIError, httpx2.HTTPError):
        raise ModelError("The endpoint could not be reached.") from None
    return bytes(body)


def _cause(settings: ModelSettings, code: object, parameter: object) -> str:
    if str(parameter) in settings.params:
        return f" It refuses `{parameter}` in {_PREFIX}PARAMS."
    return _CAUSES.get(str(code), "")
