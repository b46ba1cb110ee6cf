"""One port for every way in: the chat proxy and MCP beside Django."""

from typing import cast

from starlette.types import ASGIApp, Receive, Scope, Send

from memwarden.mcp.application import McpApplication
from memwarden.proxy.application import ROUTES, chat_proxy
from memwarden.site.asgi import DjangoApplication
from memwarden.site.monitoring import watched


def web_application(*, threads: int) -> ASGIApp:
    django = cast(ASGIApp, DjangoApplication(threads=threads))
    proxy = watched(chat_proxy, routes=ROUTES)
    mcp = watched(McpApplication(rest=django), routes=["mcp"])

    async def route(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["path"].startswith("/v1/"):
            await proxy(scope, receive, send)
        elif scope["path"] in ("/mcp", "/mcp/"):
            await mcp(scope, receive, send)
        else:
            await django(scope, receive, send)

    return route
