"""One port for every way in: the chat proxy and MCP beside Django."""

from typing import cast

from starlette.types import ASGIApp, Receive, Scope, Send

from memwarden.mcp.application import McpApplication, rpc_error_response
from memwarden.proxy.application import ROUTES, chat_proxy
from memwarden.proxy.errors import error_response
from memwarden.site.asgi import DjangoApplication
from memwarden.site.bodies import as_problem, screened
from memwarden.site.monitoring import watched


def web_application(*, threads: int) -> ASGIApp:
    django = cast(ASGIApp, DjangoApplication(threads=threads))
    rest = screened(django, refuse=as_problem)
    proxy = watched(screened(chat_proxy, refuse=error_response), routes=ROUTES)
    mcp = watched(screened(McpApplication(rest=django), refuse=rpc_error_response), routes=["mcp"])

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].startswith("/api/v1/"):
            await rest(scope, receive, send)
        elif scope["path"].startswith("/v1/"):
            await proxy(scope, receive, send)
        elif scope["path"] in ("/mcp", "/mcp/"):
            await mcp(scope, receive, send)
        else:
            await django(scope, receive, send)

    return route
