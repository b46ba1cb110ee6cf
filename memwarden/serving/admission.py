"""What Django's middleware and handler do for REST, for the ways in that are served outside Django."""

import asyncio
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from django.conf import settings
from django.db import close_old_connections
from django.http.request import split_domain_port, validate_host
from starlette.requests import Request

from foundation.access.actors import Actor
from foundation.access.keys import authenticate
from foundation.errors import Invalid, TooLarge
from foundation.logs import request_id
from memwarden.serving.refusals import Unauthorized

MOST_BYTES_FROM_A_STRANGER = 1024 * 1024

T = TypeVar("T")

# Apart from Django's threads, so that a burst of chats does not queue ahead of REST.
_threads = ThreadPoolExecutor(4, thread_name_prefix="outside-django")


async def with_database(work: Callable[[], T]) -> T:
    """Runs on a thread, and gives the connection back to the pool. Cancelling does not stop it."""
    asking = request_id.get()

    def run() -> T:
        request_id.set(asking)
        try:
            return work()
        finally:
            close_old_connections()

    loop = asyncio.get_running_loop()
    return await asyncio.shield(loop.run_in_executor(_threads, contextvars.Context().run, run))


def is_our_host(host: str) -> bool:
    return validate_host(split_domain_port(host)[0], settings.ALLOWED_HOSTS)


def check_host(request: Request) -> None:
    if not is_our_host(request.headers.get("host", "")):
        raise Invalid("This host name is not in MEMWARDEN_ALLOWED_HOSTS.", field="Host")


def caller_of(request: Request) -> Actor:
    scheme, _, secret = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() != "bearer":
        raise Unauthorized("Send a Memwarden key as `Authorization: Bearer KEY`.")
    if actor := authenticate(secret.strip()):
        return actor
    raise Unauthorized("The key is unknown, revoked or expired.")


async def body_of(request: Request) -> bytes:
    most, body = settings.DATA_UPLOAD_MAX_MEMORY_SIZE, bytearray()
    async for chunk in request.stream():
        if len(body) <= MOST_BYTES_FROM_A_STRANGER < len(body) + len(chunk):
            await with_database(lambda: caller_of(request))
        body += chunk
        if len(body) > most:
            raise TooLarge(f"The body is over the limit of {most // 2**20} MB.")
    return bytes(body)


def named_in_headers(request: Request, *fields: str) -> dict[str, str]:
    """`subject_type` is read from X-Memwarden-Subject-Type, and so on. Values are UTF-8."""
    named = {}
    for field in fields:
        header = f"X-Memwarden-{field.replace('_', '-').title()}"
        if not (values := request.headers.getlist(header)):
            continue
        if len(values) > 1:
            raise Invalid("Give this once.", field=header)
        try:
            named[field] = values[0].encode("latin1").decode()
        except UnicodeDecodeError:
            raise Invalid("This is not UTF-8.", field=header) from None
    return named
