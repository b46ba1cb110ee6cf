"""The web application. Django runs as WSGI, twice as fast as its ASGI, on a port that ASGI apps can share."""

import asyncio
import contextlib
import contextvars
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from a2wsgi.asgi_typing import HTTPScope, Receive, Send, SendEvent
from a2wsgi.wsgi import Body, build_environ
from django.core.handlers.wsgi import WSGIHandler

READ_AHEAD_BYTES = 1024 * 1024


class DjangoApplication:
    """Runs each request on a thread, with one trip there and back.

    a2wsgi's own middleware makes five, which costs half a millisecond, and lets a slow client hold a thread.
    """

    def __init__(self, *, threads: int) -> None:
        self._django = WSGIHandler()
        self._threads = ThreadPoolExecutor(threads, thread_name_prefix="request")

    async def __call__(self, scope: HTTPScope, receive: Receive, send: Send) -> None:
        loop = asyncio.get_running_loop()
        body = Body(loop, receive)
        while body._has_more and len(body.buffer) < READ_AHEAD_BYTES:
            event = await receive()
            if event["type"] != "http.request":  # The client has gone.
                return
            body.buffer += event["body"]
            body._has_more = event.get("more_body", False)
        environ = build_environ(scope, body)
        if not body._has_more:
            environ["CONTENT_LENGTH"] = str(len(body.buffer))  # Django takes a chunked body for an empty one.

        def send_from_thread(event: SendEvent) -> None:
            asyncio.run_coroutine_threadsafe(send(event), loop).result()  # type: ignore[arg-type]

        isolated = contextvars.Context().run
        for last in await loop.run_in_executor(
            self._threads, isolated, self._answer, environ, send_from_thread
        ):
            await send(last)

    def _answer(self, environ: Any, send_now: Callable[[SendEvent], None]) -> list[SendEvent]:
        """Returns the events still to be sent: all of them, unless the response streams."""
        unsent: list[SendEvent] = []

        def start_response(status: str, headers: list[tuple[str, str]]) -> Any:
            encoded = [(name.encode("latin1"), value.strip().encode("latin1")) for name, value in headers]
            unsent.append({"type": "http.response.start", "status": int(status[:3]), "headers": encoded})

        response: Any = self._django(environ, start_response)  # type: ignore[arg-type]
        with contextlib.closing(response):
            if not response.streaming:
                return [*unsent, {"type": "http.response.body", "body": response.content}]
            send_now(unsent.pop())
            for chunk in response:
                send_now({"type": "http.response.body", "body": chunk, "more_body": True})
            return [{"type": "http.response.body", "body": b""}]
