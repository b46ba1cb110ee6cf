"""A stand-in language model, in a process of its own, that streams its first token at once.

Up to `max_tokens` more follow, at TOKENS_A_SECOND, until someone posts to /stop.
"""

import asyncio
import contextlib
import json
import multiprocessing
import socket
from collections.abc import AsyncIterator, Iterator
from itertools import takewhile

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import JSONResponse, Response, StreamingResponse
from starlette.routing import Route

TOKENS_A_SECOND = 50

# For the generations that new messages set off.
_GENERATED = {"l1": {"memories": []}, "summary": {"summary": "The user asked some questions."}}
_TOKEN = f"data: {json.dumps({'choices': [{'index': 0, 'delta': {'content': ' word'}}]})}\n\n"

_stopped = asyncio.Event()


async def _tokens(count: int) -> AsyncIterator[str]:
    yield _TOKEN
    for _ in takewhile(lambda _: not _stopped.is_set(), range(count)):
        await asyncio.sleep(1 / TOKENS_A_SECOND)
        yield _TOKEN
    yield "data: [DONE]\n\n"


async def _complete(request: Request) -> Response:
    if stage := request.headers.get("X-Memwarden-Stage"):
        return JSONResponse({"choices": [{"message": {"content": json.dumps(_GENERATED[stage])}}]})
    return StreamingResponse(_tokens((await request.json())["max_tokens"]), media_type="text/event-stream")


async def _stop(request: Request) -> Response:
    _stopped.set()
    return Response()


def _serve(listener: socket.socket) -> None:
    routes = {"/v1/chat/completions": _complete, "/stop": _stop}
    application = Starlette(routes=[Route(path, view, methods=["POST"]) for path, view in routes.items()])
    uvicorn.Server(uvicorn.Config(application, log_level="error", timeout_keep_alive=600)).run([listener])


@contextlib.contextmanager
def streaming_model() -> Iterator[str]:
    """Gives its address, without /v1."""
    with socket.create_server(("127.0.0.1", 0)) as listener:
        process = multiprocessing.Process(target=_serve, args=[listener], daemon=True)
        process.start()
        try:
            yield f"http://127.0.0.1:{listener.getsockname()[1]}"
        finally:
            process.kill()
