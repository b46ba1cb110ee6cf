"""How fast one key may call. Each process counts for itself, so that a request pays no round trip."""

import math
import threading
from uuid import UUID

from django.conf import settings

from foundation.errors import Refusal

BURST_SECONDS = 10


class TooManyRequests(Refusal):
    status = 429

    def __init__(self, *, wait_seconds: int) -> None:
        super().__init__(
            f"This key is over its limit of {settings.KEY_REQUESTS_PER_SECOND:,} requests a second."
        )
        self.wait_seconds = wait_seconds


_lock = threading.Lock()
# When each key's calls so far will have been paid for, at the allowed rate.
_paid_up_at: dict[UUID, float] = {}


def count_request(key_id: UUID, *, now: float) -> None:
    """A refused call is not counted, so a client that waits as told is served."""
    with _lock:
        paid_up_at = max(_paid_up_at.get(key_id, now), now) + 1 / settings.KEY_REQUESTS_PER_SECOND
        if (excess := paid_up_at - now - BURST_SECONDS) > 0:
            raise TooManyRequests(wait_seconds=math.ceil(excess))
        _paid_up_at[key_id] = paid_up_at
