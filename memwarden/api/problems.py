"""Every error as an RFC 9457 problem document."""

from collections.abc import Sequence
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
    if isinstance(error, ValidationError):
        named = field_refusals(error)[:MOST_ERRORS]
        return _problem(named, sentence_for(named[0]))
    if isinstance(error, APIException):
        refusal = Refusal(str(error.detail))
        refusal.status = error.status_code
    else:
        refusal = refusal_for(error)
    return _problem([refusal], refusal.detail)


def _problem(refusals: Sequence[Refusal], detail: str) -> HttpResponse:
    first = refusals[0]
    document = Problem(
        title=HTTPStatus(first.status).phrase,
        status=first.status,
        detail=detail,
        errors=[FieldError(field=each.field, detail=each.detail) for each in refusals if each.field],
    )
    return HttpResponse(document.model_dump_json(), MEDIA_TYPE, first.status, headers=headers_for(first))


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem_for(NotFound("There is no such route or id. Paths have no trailing slash; see /api/docs."))
