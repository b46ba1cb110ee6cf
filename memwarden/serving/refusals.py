"""What any failure means to a caller. Each way in words it in its own protocol."""

import errno
import logging

from django.core import exceptions as django_errors
from django.db import InterfaceError, OperationalError
from django.http import Http404
from psycopg.errors import DiskFull
from pydantic import ValidationError

from foundation.access.rate import TooManyRequests
from foundation.errors import Invalid, NotFound, Refusal, TooLarge
from foundation.spaces.scope import SpaceErased, is_erasure

logger = logging.getLogger(__name__)


class Unauthorized(Refusal):
    status = 401


class Fault(Refusal):
    status = 500


class Unavailable(Refusal):
    status = 503


def field_refusals(invalid: ValidationError) -> list[Invalid]:
    return [
        Invalid(found["msg"].removeprefix("Value error, "), field=".".join(map(str, found["loc"])) or "body")
        for found in invalid.errors(include_input=False, include_url=False)
    ]


def refusal_for(error: Exception) -> Refusal:
    match SpaceErased() if is_erasure(error) else error:
        case Refusal() as refusal:
            return refusal
        case ValidationError() as invalid:
            return field_refusals(invalid)[0]
        case Http404() | django_errors.ObjectDoesNotExist():
            return NotFound("There is nothing with this id.")
        case django_errors.RequestDataTooBig():
            return TooLarge("The body is over the limit of 20 MB.")
        case django_errors.SuspiciousOperation():
            return Invalid("The request is malformed.")
        case OSError(errno=errno.ENOSPC) | OperationalError(__cause__=DiskFull()):
            logger.error("The disk is full: free some space. No restart is needed.")
            return Unavailable("The server's disk is full. Try again once its operator has freed space.")
        case OperationalError() | InterfaceError():
            logger.warning("The database failed a request.", exc_info=error)
            return Unavailable("The database is unavailable. Try again.")
    logger.error("A request failed.", exc_info=error)
    return Fault("The request failed because of a fault in Memwarden.")


def sentence_for(refusal: Refusal) -> str:
    return f"{refusal.field}: {refusal.detail}" if refusal.field else refusal.detail


def headers_for(refusal: Refusal) -> dict[str, str]:
    if isinstance(refusal, TooManyRequests):
        return {"Retry-After": str(refusal.wait_seconds)}
    return {401: {"WWW-Authenticate": "Bearer"}, 503: {"Retry-After": "2"}}.get(refusal.status, {})
