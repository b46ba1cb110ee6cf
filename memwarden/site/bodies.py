"""Refuses a body that is too large, or holds too many values, before any of it is parsed."""

import asyncio
from collections.abc import Callable

from django.conf import settings
from django.http import HttpRequest, HttpResponseBase
from django.urls import reverse
from starlette.requests import ClientDisconnect, Request
from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from foundation.errors import Refusal, TooLarge
from memwarden.api.middleware import Handler
from memwarden.api.problems import problem_for
from memwarden.serving.admission import body_of
from memwarden.serving.refusals import refusal_for
from memwarden.workflows.importing.reading import MOST_BYTES

# Twenty for each message of the largest batch. Three bytes can make a value whose error takes a thousand.
MOST_JSON_VALUES = 100_000
_ROOM_FOR_THE_FORM = 2**20


def refuse_large_forms(get_response: Handler) -> Handler:
    """Django's own limit leaves files out, so anyone could otherwise fill the disk from the sign-in page."""

    def checked(request: HttpRequest) -> HttpResponseBase:
        stated, most = request.META.get("CONTENT_LENGTH", ""), settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if not stated.isdecimal() or int(stated) <= most:
            return get_response(request)
        if request.path == reverse("admin:new_import") and request.user.is_authenticated:
            most = MOST_BYTES
            if int(stated) <= most + _ROOM_FOR_THE_FORM:
                return get_response(request)
        return problem_for(TooLarge(f"The body is over the limit of {most // 2**20} MB."))

    return checked


def as_problem(refusal: Refusal) -> Response:
    problem = problem_for(refusal)
    return Response(problem.content, problem.status_code, dict(problem.headers))


def screened(application: ASGIApp, *, refuse: Callable[[Refusal], Response]) -> ASGIApp:
    """Reads a JSON body first if it is long, or comes in chunks, which Django would take for empty."""

    async def screen(scope: Scope, receive: Receive, send: Send) -> None:
        if _is_short(scope):
            return await application(scope, receive, send)
        try:
            body = await body_of(Request(scope, receive))
            if await asyncio.to_thread(has_too_many_values, body):
                raise TooLarge(f"The body is over the limit of {MOST_JSON_VALUES:,} values.")
        except ClientDisconnect:
            return None
        except Exception as error:
            return await refuse(refusal_for(error))(scope, receive, send)
        unread: list[Message] = [{"type": "http.request", "body": body}]

        async def receive_again() -> Message:
            return unread.pop() if unread else await receive()

        return await application(scope, receive_again, send)

    return screen


def _is_short(scope: Scope) -> bool:
    return not any(
        name == b"transfer-encoding" or (name == b"content-length" and int(value) > MOST_JSON_VALUES)
        for name, value in scope["headers"]
    )


def has_too_many_values(json: bytes) -> bool:
    if _separators(json) <= MOST_JSON_VALUES:
        return False
    unescaped = json.replace(b"\\\\", b"").replace(b'\\"', b"")
    if unescaped.count(b'"') > 4 * MOST_JSON_VALUES:  # A name and a string take four.
        return True
    return _separators(b"".join(unescaped.split(b'"')[::2])) > MOST_JSON_VALUES


def _separators(json: bytes) -> int:
    """One of these comes before each value."""
    return json.count(b",") + json.count(b"[") + json.count(b"{")
