"""How hard the model is pressed. The limits live in the database, so they hold across all processes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from django.db.models import F, Max, Sum
from django.utils import timezone

from foundation.compiled import run_prepared
from foundation.jobs.queue import TryAgain
from prompts_registry.endpoint import ModelError, ModelSettings
from prompts_registry.models import Generation

_SLOT_LOCKS = 0x4D57  # The first half of each slot's advisory lock key.
_POLL_SECONDS = 0.1
_WORTH_WAITING_OUT = timedelta(seconds=5)


def wait_out_pause() -> None:
    """A `Retry-After` given to one call holds for all of them."""
    now = timezone.now()
    if until := Generation.across_tenants.filter(retry_at__gt=now).aggregate(last=Max("retry_at"))["last"]:
        if until - now > _WORTH_WAITING_OUT:
            raise TryAgain("The model's endpoint asked for a pause.", after=until - now)
        time.sleep((until - now).total_seconds())


def tokens_used_today() -> int:
    midnight = timezone.now().replace(hour=0, minute=0, second=0, microsecond=0)
    today = Generation.including_erased.filter(created_at__gte=midnight)
    return today.aggregate(used=Sum(F("input_tokens") + F("output_tokens")))["used"] or 0


def require_allowance(settings: ModelSettings) -> None:
    if tokens_used_today() >= settings.daily_tokens:
        now = timezone.now()
        tomorrow = now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
        raise ModelError(
            f"The daily cap of {settings.daily_tokens:,} tokens is used up; work resumes at midnight UTC.",
            retry_after=tomorrow - now,
        )


@contextmanager
def turn(settings: ModelSettings, *, patience_seconds: float) -> Iterator[None]:
    """All the limits, around one call to the model."""
    wait_out_pause()
    require_allowance(settings)
    with slot(settings, patience_seconds=patience_seconds):
        yield


@contextmanager
def slot(settings: ModelSettings, *, patience_seconds: float) -> Iterator[None]:
    """One of `concurrency` turns at the model. PostgreSQL frees the turn of a process that dies."""
    deadline = time.monotonic() + patience_seconds
    while (taken := next(filter(_take, range(settings.concurrency)), None)) is None:
        if time.monotonic() > deadline:
            raise TryAgain("The model is busy with other work.")
        time.sleep(_POLL_SECONDS)
    try:
        yield
    finally:
        run_prepared("SELECT pg_advisory_unlock(%s::int, %s::int)", [_SLOT_LOCKS, taken])


def _take(number: int) -> bool:
    return bool(run_prepared("SELECT pg_try_advisory_lock(%s::int, %s::int)", [_SLOT_LOCKS, number])[0][0])
