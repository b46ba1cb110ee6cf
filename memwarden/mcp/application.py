"""The /mcp route: admits a request, and hands it to the MCP server."""

import asyncio
from functools import cached_property

from starlette.requests import Request
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from foundation.errors import Forbidden, Refusal
from memwarden.serving.admission import caller_of, check_host, is_our_host, with_database
from memwarden.serving.refusals import headers_for, refusal_for, sentence_for

_JSON_RPC_SERVER_ERROR = -32000


class McpApplication:
    def __init__(self, rest: ASGIApp) -> None:
        self._rest = rest

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await _admit(Request(scope))
        except Exception as error:
            answer: ASGIApp = rpc_error_response(refusal_for(error))
        else:
            answer = await asyncio.to_thread(lambda: self._server)
        await answer(scope, receive, send)

    @cached_property
    def _server(self) -> ASGIApp:
        # The library takes a second and 45 MB to import, so only a process that is asked pays.
        from memwarden.mcp.server import McpServer

        return McpServer(self._rest)


def rpc_error_response(refusal: Refusal) -> JSONResponse:
    fault = {"code": _JSON_RPC_SERVER_ERROR, "message": sentence_for(refusal)}
    return JSONResponse({"jsonrpc": "2.0", "id": None, "error": fault}, refusal.status, headers_for(refusal))


async def _admit(request: Request) -> None:
    check_host(request)
    origin = request.headers.get("origin")
    if origin is not None and not is_our_host(origin.partition("://")[2]):
        raise Forbidden("Pages of other sites may not call this server.", field="Origin")
    await with_database(lambda: caller_of(request))
