"""The MCP server. It keeps no session, so any web process can answer any request."""

from typing import Any

import httpx2
import mcp_types
import orjson
from django.conf import settings
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from mcp.server.streamable_http_manager import StreamableHTTPSessionManager
from mcp.shared.exceptions import MCPError
from starlette.requests import Request
from starlette.types import ASGIApp, Receive, Scope, Send

from foundation.errors import Forbidden, Invalid, NotFound
from foundation.logs import request_id
from foundation.spaces.models import Space
from foundation.tenants.current import use_tenant
from memory_core.memories.models import Memory
from memory_core.topics.models import Topic, TopicVersion
from memwarden.mcp.tools import INSTRUCTIONS, TOOLS, Concerning, Tool
from memwarden.serving.admission import caller_of, named_in_headers, with_database
from memwarden.serving.refusals import refusal_for, sentence_for

CallContext = ServerRequestContext[Any, Any]


class McpServer:
    """Tools call `rest` within this process, with the caller's key, so they have REST's rights and limits."""

    def __init__(self, rest: ASGIApp) -> None:
        self._rest = httpx2.AsyncClient(
            transport=httpx2.ASGITransport(rest), base_url="https://localhost/api/v1"
        )
        self._server = Server(
            "memwarden",
            version="1",
            instructions=INSTRUCTIONS,
            on_list_tools=self._list_tools,
            on_call_tool=self._call_tool,
        )

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        transport = StreamableHTTPSessionManager(
            self._server,
            stateless=True,
            json_response=True,
            max_request_body_size=settings.DATA_UPLOAD_MAX_MEMORY_SIZE,
        )
        async with transport.run():
            await transport.handle_request(scope, receive, send)

    async def _list_tools(self, context: CallContext, _: object) -> mcp_types.ListToolsResult:
        fixed = _fixed_by_host(_request_of(context))
        return mcp_types.ListToolsResult(
            tools=[
                mcp_types.Tool(
                    name=name,
                    description=tool.description,
                    input_schema=tool.input_schema(fixed),
                    annotations=mcp_types.ToolAnnotations(
                        read_only_hint=tool.read_only,
                        destructive_hint=tool.method == "DELETE",
                        open_world_hint=False,
                    ),
                )
                for name, tool in TOOLS.items()
            ]
        )

    async def _call_tool(
        self, context: CallContext, call: mcp_types.CallToolRequestParams
    ) -> mcp_types.CallToolResult:
        if call.name not in TOOLS:
            raise MCPError(mcp_types.INVALID_PARAMS, f"The tools are {', '.join(TOOLS)}.")
        try:
            answer = await self._ask_rest(_request_of(context), TOOLS[call.name], call.arguments or {})
        except Exception as error:
            return mcp_types.CallToolResult(content=_text(sentence_for(refusal_for(error))), is_error=True)
        return mcp_types.CallToolResult(
            content=_text(orjson.dumps(answer).decode()), structured_content=answer
        )

    async def _ask_rest(self, request: Request, tool: Tool, given: dict[str, Any]) -> dict[str, Any]:
        is_about_subject = issubclass(tool.arguments, Concerning)
        by_host = _fixed_by_host(request)
        fixed = by_host if is_about_subject else {}
        for name, value in fixed.items():
            if given.get(name, value) != value:
                raise Forbidden("The host has fixed this: leave it out.", field=name)
        arguments = tool.arguments.model_validate(given | fixed).model_dump(mode="json", exclude_none=True)
        if "id" in arguments and "subject" in by_host:
            await with_database(lambda: _require_about(request, arguments["id"], by_host))
        response = await self._rest.request(
            tool.method,
            tool.path.format(**arguments),
            json=arguments | named_in_headers(request, "agent") if is_about_subject else None,
            headers={
                "Authorization": request.headers["authorization"],
                "X-Request-Id": request_id.get() or "",
            },
        )
        answer: dict[str, Any] = response.json() if response.content else {"done": True}
        if response.is_error:
            first = next(iter(answer["errors"]), answer)
            raise Invalid(first["detail"], field=first.get("field", ""))
        return {name: answer[name] for name in tool.answer_fields} or answer


def _request_of(context: CallContext) -> Request:
    assert isinstance(context.request, Request)
    return context.request


def _fixed_by_host(request: Request) -> dict[str, str]:
    """A host that serves one person names them in a header, and the model can then name nobody else."""
    fixed = named_in_headers(request, *Concerning.model_fields)
    return {"subject_type": "user"} | fixed if "subject" in fixed else fixed


def _require_about(request: Request, id_: str, fixed: dict[str, str]) -> None:
    """REST holds an id to the agent, but knows nothing of the subject that the host has named."""
    with use_tenant(caller_of(request).tenant_id):
        spaces = Space.objects.filter(subject=fixed["subject"], subject_type=fixed["subject_type"])
        kinds = (Memory, Topic, TopicVersion)
        if not any(kind.objects.filter(id=id_, space__in=spaces).exists() for kind in kinds):
            raise NotFound("This subject has nothing with this id.")


def _text(text: str) -> list[mcp_types.ContentBlock]:
    return [mcp_types.TextContent(type="text", text=text)]
