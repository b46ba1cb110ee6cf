import time
from datetime import timedelta

from django.db import transaction

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from foundation.spaces.scope import lock_space
from memory_core.memories.expiry import retire_expired
from memory_core.memories.extraction import extract_batch
from memory_core.topics.triggers import consolidate_now

# A long history goes to the back of the queue this often, behind embedding and other spaces.
_TURN_SECONDS = 2


@job("memories.extract", priority=1, asks_model=True)
def extract(claimed: Job) -> None:
    assert claimed.space is not None
    turn_ends = time.monotonic() + _TURN_SECONDS
    while extract_batch(claimed.space):
        if time.monotonic() > turn_ends:
            enqueue(extract, space=claimed.space, **claimed.args)
            return
    if claimed.args.get("consolidate"):
        with transaction.atomic():
            consolidate_now(lock_space(claimed.space.id), claimed.args["rebuild"])


@job("memories.expire", every=timedelta(seconds=30))
def expire(claimed: Job) -> None:
    retire_expired()
