"""A write with an `Idempotency-Key` happens once: the record of it commits with the write."""

from collections.abc import Callable
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Q
from django.utils.crypto import salted_hmac
from rest_framework.request import Request

from foundation.access.actors import Actor
from foundation.errors import Conflict, Invalid
from foundation.spaces.models import Space, spaces_being_erased
from foundation.spaces.scope import find_space
from memwarden.api.models import StoredAnswer
from memwarden.serving.inputs import MaybeAbout

HEADER = "Idempotency-Key"
MOST_KEY_CHARACTERS = 255


def once(request: Request, actor: Actor, body: object, write: Callable[[], Any]) -> Any:
    key = request.headers[HEADER]
    if not 0 < len(key) <= MOST_KEY_CHARACTERS:
        raise Invalid(f"Give from 1 to {MOST_KEY_CHARACTERS} characters.", field=HEADER)
    claim = StoredAnswer(
        call=_digest([actor.key_id, request.method, request.path, key]),
        request=_digest(orjson.loads(request.body) if body else None),
    )
    with transaction.atomic():
        # A twin in flight makes this wait on the unique index until it commits or gives up.
        StoredAnswer.objects.bulk_create([claim], ignore_conflicts=True)
        stored = StoredAnswer.including_erased.get(call=claim.call)
        if stored.request != claim.request:
            raise Conflict("This key was already used with another body.", field=HEADER)
        if stored.id != claim.id:
            return stored.answer or stored.wordless
        answer = write()
        stored.answer, stored.wordless = answer, _wordless(answer or {})
        if isinstance(body, MaybeAbout) and (actor.agent or body.agent):
            scope = body.scope(actor)
            stored.space = find_space(scope.agent, scope.subject)  # type: ignore[assignment]
        stored.save()
        return answer


def blank_answers(space: Space | None, **_: Any) -> None:
    """With no space, for all that are being erased. A call that named no subject may have quoted any."""
    about = Q(space=space) if space else Q(space__in=spaces_being_erased())
    StoredAnswer.including_erased.filter(about | Q(space=None), answer__isnull=False).update(answer=None)


def _wordless(answer: dict[str, Any]) -> dict[str, Any]:
    ours = ("id", "ids", "status")
    return {name: value for name, value in answer.items() if name in ours or isinstance(value, int | float)}


def _digest(value: object) -> str:
    encoded = orjson.dumps(value, option=orjson.OPT_SORT_KEYS)
    return salted_hmac("idempotency", encoded, algorithm="sha256").hexdigest()
