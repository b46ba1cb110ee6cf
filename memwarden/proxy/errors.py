"""Memwarden's own refusals, in the shape that OpenAI clients read."""

from typing import Any

from starlette.responses import JSONResponse, Response

from foundation.errors import Refusal
from foundation.spaces.scope import SpaceErased
from memwarden.proxy.upstream import Misconfigured, NoModel
from memwarden.serving.refusals import headers_for, sentence_for

_CODES = {401: "invalid_api_key", 403: "permission_denied", 404: "not_found", 413: "request_too_large"}


def error_document(refusal: Refusal) -> dict[str, Any]:
    return {
        "error": {
            "message": sentence_for(refusal),
            "type": "invalid_request_error" if refusal.status < 500 else "server_error",
            "param": refusal.field or None,
            "code": "no_model" if isinstance(refusal, NoModel) else _CODES.get(refusal.status),
        }
    }


def error_response(refusal: Refusal) -> Response:
    # OpenAI's clients repeat a 409 or a 5xx unasked, which would store an erased subject's history anew.
    is_final = isinstance(refusal, NoModel | Misconfigured | SpaceErased)
    headers = {"x-should-retry": "false"} if is_final else headers_for(refusal)
    return JSONResponse(error_document(refusal), refusal.status, headers)
