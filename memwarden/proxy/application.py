"""The OpenAI-compatible routes under /v1. An open stream holds no thread and no database connection."""

from starlette.requests import ClientDisconnect, Request
from starlette.responses import JSONResponse, Response
from starlette.types import Receive, Scope, Send

from foundation.access.denials import log_denial
from foundation.errors import Forbidden, NotFound
from memwarden.proxy.errors import error_response
from memwarden.proxy.exchange import Exchange, begin
from memwarden.proxy.relay import Relay
from memwarden.proxy.request import Addressed
from memwarden.proxy.upstream import chat_model
from memwarden.serving.admission import body_of, caller_of, check_host, named_in_headers, with_database
from memwarden.serving.refusals import refusal_for

ROUTES = ("v1/chat/completions", "v1/models")


async def chat_proxy(scope: Scope, receive: Receive, send: Send) -> None:
    try:
        answer = await _route(Request(scope, receive))
    except ClientDisconnect:
        return
    except Exception as error:
        answer = error_response(refusal_for(error))
    if isinstance(answer, Exchange):
        await Relay(answer, send).run(chat_model())
    else:
        await answer(scope, receive, send)


async def _route(request: Request) -> Exchange | Response:
    check_host(request)
    match request.method, request.scope["path"]:
        case "POST", "/v1/chat/completions":
            content = await body_of(request)
            return await with_database(lambda: _begin(request, content))
        case "GET", "/v1/models":
            await with_database(lambda: caller_of(request))
            model = {"id": chat_model().model, "object": "model", "created": 0, "owned_by": "memwarden"}
            return JSONResponse({"object": "list", "data": [model]})
    raise NotFound("The chat proxy serves POST /v1/chat/completions and GET /v1/models.")


def _begin(request: Request, content: bytes) -> Exchange:
    actor, model = caller_of(request), chat_model()
    headers = named_in_headers(request, *Addressed.model_fields)
    try:
        return begin(actor, headers, content, default_model=model.model)
    except Forbidden:
        ids = {"tenant": actor.tenant_id, "key": actor.key_id, "user": actor.user_id}
        log_denial("not allowed", method=request.method, route="v1/chat/completions", **ids)
        raise
