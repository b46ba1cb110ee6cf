"""Every error as an RFC 9457 problem document."""

import errno
import logging
from http import HTTPStatus

from django.core import exceptions as django_errors
from django.db import InterfaceError, OperationalError
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.csrf import csrf_exempt
from psycopg.errors import DiskFull
from pydantic import BaseModel, ValidationError
from rest_framework.exceptions import APIException

from foundation.access.rate import TooManyRequests
from foundation.errors import Refusal
from foundation.spaces.scope import SpaceErased, is_erasure

logger = logging.getLogger(__name__)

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


def problem(status: int, detail: str, errors: list[FieldError] | None = None) -> HttpResponse:
    document = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, errors=errors or [])
    response = HttpResponse(document.model_dump_json(), content_type=MEDIA_TYPE, status=status)
    if status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    if status == HTTPStatus.SERVICE_UNAVAILABLE:
        response["Retry-After"] = "2"
    return response


def problem_for(error: Exception) -> HttpResponse:
    match SpaceErased() if is_erasure(error) else error:
        case TooManyRequests(status=status, detail=detail, wait_seconds=seconds):
            response = problem(status, detail)
            response["Retry-After"] = seconds
            return response
        case Refusal(status=status, detail=detail, field=field):
            return problem(status, detail, [FieldError(field=field, detail=detail)] if field else [])
        case ValidationError() as invalid:
            errors = [
                FieldError(
                    field=".".join(map(str, found["loc"])) or "body",
                    detail=found["msg"].removeprefix("Value error, "),
                )
                for found in invalid.errors(include_input=False, include_url=False)[:MOST_ERRORS]
            ]
            return problem(400, f"{errors[0].field}: {errors[0].detail}", errors)
        case APIException(status_code=status, detail=message):
            return problem(status, str(message))
        case Http404() | django_errors.ObjectDoesNotExist():
            return problem(404, "There is nothing with this id.")
        case django_errors.RequestDataTooBig():
            return problem(413, "The body is over the limit of 20 MB.")
        case django_errors.SuspiciousOperation():
            return problem(400, "The request is malformed.")
        case OSError(errno=errno.ENOSPC) | OperationalError(__cause__=DiskFull()):
            logger.error("The disk is full: free some space. No restart is needed.")
            return problem(503, "The server's disk is full. Try again once its operator has freed space.")
        case OperationalError() | InterfaceError():
            logger.warning("The database failed a request.", exc_info=error)
            return problem(503, "The database is unavailable. Try again.")
    logger.error("A request failed.", exc_info=error)
    return problem(500, "The request failed because of a fault in Memwarden.")


@csrf_exempt
def no_such_route(request: HttpRequest) -> HttpResponse:
    return problem(404, "There is no such route or id. Paths have no trailing slash; /api/docs lists them.")
