"""The call to the language model. Bytes pass through unparsed, so nothing that a provider adds is lost."""

import asyncio
import re
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING, Any
from urllib.parse import urlsplit
from urllib.request import getproxies, proxy_bypass

import orjson

from foundation.errors import Refusal
from memwarden.serving.refusals import Unavailable
from prompts_registry.endpoint import ModelError, ModelSettings, model_is_set, model_settings

if TYPE_CHECKING:
    from aiohttp import ClientResponse, ClientSession

LONGEST_SILENCE_SECONDS = 600
LONGEST_REPLY_SECONDS = 3600
LARGEST_REPLY_BYTES = 64 * 2**20
MOST_OPEN_CALLS = 400

_open_calls = asyncio.Semaphore(MOST_OPEN_CALLS)
_PASSED_ON = re.compile(r"content-type|retry-after(-ms)?|x-model-request-id|x-should-retry|x-ratelimit-.*")
_RENAMED = {"x-request-id": "x-model-request-id"}


class NoModel(Unavailable):
    """Trying again will not help."""


class BadGateway(Refusal):
    status = 502


class Misconfigured(BadGateway):
    """The operator's to mend, so trying again will not help."""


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
def _session() -> "ClientSession":
    """aiohttp parses in C and hands over all that has arrived at once, so a token costs REST little."""
    import aiohttp  # Slow to import, and many installations never chat.

    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(limit=0),
        cookie_jar=aiohttp.DummyCookieJar(),
        timeout=aiohttp.ClientTimeout(LONGEST_REPLY_SECONDS, connect=10, sock_read=LONGEST_SILENCE_SECONDS),
    )


@cache
def _http_proxy(url: str) -> str | None:
    """aiohttp's own `trust_env` would send credentials from ~/.netrc too."""
    parts = urlsplit(url)
    return None if proxy_bypass(parts.netloc) else getproxies().get(parts.scheme)


@asynccontextmanager
async def ask(model: ModelSettings, body: dict[str, Any]) -> AsyncIterator["ClientResponse"]:
    from aiohttp import ClientError

    if _open_calls.locked():
        raise Unavailable("Too many chats are open. Try again.")
    headers = {"Content-Type": "application/json"}
    if model.api_key:
        headers["Authorization"] = f"Bearer {model.api_key}"
    url = f"{model.base_url.rstrip('/')}/chat/completions"
    try:
        async with (
            _open_calls,
            _session().post(
                url, data=orjson.dumps(body), headers=headers, proxy=_http_proxy(url), allow_redirects=False
            ) as response,
        ):
            # Passed on, a 401 would blame the caller's key, and its body may quote the operator's.
            if response.status in (401, 407) or 300 <= response.status < 400:
                raise Misconfigured(
                    f"The model answered {response.status}: "
                    "the operator should check MEMWARDEN_LLM_BASE_URL and MEMWARDEN_LLM_API_KEY."
                )
            yield response
    except TimeoutError:
        raise GatewayTimeout("The model did not answer in time.") from None
    except ClientError:
        raise BadGateway("The connection to the model failed.") from None


async def chunks_of(response: "ClientResponse") -> AsyncIterator[bytes]:
    size = 0
    async for chunk in response.content.iter_any():
        if (size := size + len(chunk)) > LARGEST_REPLY_BYTES:
            raise BadGateway("The model's reply is too large.")
        yield chunk


def headers_of(response: "ClientResponse") -> dict[str, str]:
    raw = ((name.decode("latin1").lower(), value.decode("latin1")) for name, value in response.raw_headers)
    renamed = ((_RENAMED.get(name, name), value) for name, value in raw)
    return {name: value for name, value in renamed if _PASSED_ON.fullmatch(name)}


def is_stream(response: "ClientResponse") -> bool:
    return response.status == 200 and response.content_type == "text/event-stream"
