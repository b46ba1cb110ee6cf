"""The call to the language model. Bytes pass through unparsed, so nothing that a provider adds is lost."""

import asyncio
import re
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager
from functools import cache
from typing import Any

import httpx2
import orjson

from foundation.errors import Refusal
from memwarden.serving.admission import Unavailable
from prompts_registry.endpoint import ModelError, ModelSettings, model_is_set, model_settings

LONGEST_SILENCE_SECONDS = 600
LONGEST_REPLY_SECONDS = 3600
LARGEST_REPLY_BYTES = 64 * 2**20
MOST_OPEN_CALLS = 400

_PASSED_ON = re.compile(r"content-type|retry-after(-ms)?|x-request-id|x-should-retry|x-ratelimit-.*")


class NoModel(Unavailable):
    """Trying again will not help."""


class BadGateway(Refusal):
    status = 502


class GatewayTimeout(Refusal):
    status = 504


def chat_model() -> ModelSettings:
    if not model_is_set():
        raise NoModel(
            "Memwarden has no language model to chat with: start it with MEMWARDEN_LLM_BASE_URL, "
            "MEMWARDEN_LLM_MODEL and MEMWARDEN_LLM_API_KEY set."
        )
    try:
        return model_settings()
    except ModelError as error:
        raise NoModel(str(error)) from None


@cache
def _client() -> httpx2.AsyncClient:
    return httpx2.AsyncClient(
        timeout=httpx2.Timeout(LONGEST_SILENCE_SECONDS, connect=10, pool=1),
        limits=httpx2.Limits(max_connections=MOST_OPEN_CALLS, max_keepalive_connections=20),
    )


@asynccontextmanager
async def ask(model: ModelSettings, body: dict[str, Any]) -> AsyncIterator[httpx2.Response]:
    headers = {"Content-Type": "application/json"}
    if model.api_key:
        headers["Authorization"] = f"Bearer {model.api_key}"
    url = f"{model.base_url.rstrip('/')}/chat/completions"
    with _in_our_words():
        async with (
            asyncio.timeout(LONGEST_REPLY_SECONDS),
            _client().stream("POST", url, content=orjson.dumps(body), headers=headers) as response,
        ):
            yield response


async def chunks_of(response: httpx2.Response) -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.aiter_bytes():
        if (size := size + len(chunk)) > LARGEST_REPLY_BYTES:
            raise BadGateway("The model's reply is too large.")
        yield chunk


def headers_of(response: httpx2.Response) -> dict[str, str]:
    raw = ((name.decode("latin1").lower(), value.decode("latin1")) for name, value in response.headers.raw)
    return {name: value for name, value in raw if _PASSED_ON.fullmatch(name)}


def is_stream(response: httpx2.Response) -> bool:
    return response.is_success and "text/event-stream" in response.headers.get("content-type", "")


@contextmanager
def _in_our_words() -> Iterator[None]:
    try:
        yield
    except httpx2.PoolTimeout:
        raise Unavailable("Too many chats are open. Try again.") from None
    except (httpx2.TimeoutException, TimeoutError):
        raise GatewayTimeout("The model did not answer in time.") from None
    except httpx2.HTTPError:
        raise BadGateway("The connection to the model failed.") from None
