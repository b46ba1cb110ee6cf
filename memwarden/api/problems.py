"""Every error as an RFC 9457 problem document."""

from http import HTTPStatus

from django.http import HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from pydantic import BaseModel, ValidationError
from rest_framework.exceptions import APIException

from foundation.errors import NotFound, Refusal
from memwarden.serving.refusals import field_refusals, headers_for, refusal_for, sentence_for

MEDIA_TYPE = "application/problem+json"
MOST_ERRORS = 20


class FieldError(BaseModel):
    field: str
    detail: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str
    errors: list[FieldError]


def problem_for(error: Exception) -> HttpResponse:
    if isinstance(error, APIException):
        refusal = Refusal(str(error.detail))
        refusal.status = error.status_code
    else:
        refusal = refusal_for(error)
    is_input = isinstance(error, ValidationError)
    named = field_refusals(error)[:MOST_ERRORS] if isinstance(error, ValidationError) else [refusal]
    document = Problem(
        title=HTTPStatus(refusal.status).phrase,
        status=refusal.status,
        detail=sentence_for(refusal) if is_input else refusal.detail,
        errors=[FieldError(field=each.field, detail=each.detail) for each in named if each.field],
    )
    return HttpResponse(document.model_dump_json(), MEDIA_TYPE, refusal.status, headers=headers_for(refusal))


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem_for(NotFound("There is no such route or id. Paths have no trailing slash; see /api/docs."))
