from django.db import models

from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalJSON


class StoredAnswer(SpaceRecord):
    """What a write with an `Idempotency-Key` answered. Once blanked, it still stops a second write."""

    space = space_key(null=True)
    # Keyed hashes: of the credential, route and key; and of the body.
    call = models.CharField(max_length=64, unique=True)
    request = models.CharField(max_length=64)
    answer = PersonalJSON(null=True)
    # What is left of it once blanked: its id, its status and its numbers.
    wordless = models.JSONField(default=dict)

    not_personal = ("call", "request", "wordless")
    outlives_erasure = True

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"])]
