import time
from datetime import timedelta

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from memory_core.memories.expiry import retire_expired
from memory_core.memories.extraction import extract_batch

# A long history goes to the back of the queue this often, behind embedding and other spaces.
_TURN_SECONDS = 2


@job("memories.extract", priority=1)
def extract(claimed: Job) -> None:
    assert claimed.space is not None
    turn_ends = time.monotonic() + _TURN_SECONDS
    while extract_batch(claimed.space):
        if time.monotonic() > turn_ends:
            enqueue(extract, space=claimed.space, **claimed.args)
            return


@job("memories.expire", every=timedelta(seconds=30))
def expire(claimed: Job) -> None:
    retire_expired()
