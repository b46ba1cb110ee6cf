import time

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from memory_core.summaries.rolling import roll, threads_behind

_TURN_SECONDS = 2


@job("summaries.summarise", priority=2, asks_model=True)
def summarise(claimed: Job) -> None:
    """Of every thread that is `behind` messages on; or, given a `thread`, of that one."""
    space = claimed.space
    assert space is not None
    turn_ends = time.monotonic() + _TURN_SECONDS
    threads = threads_behind(space, claimed.args["behind"])
    if "thread" in claimed.args:
        threads = threads.filter(id=claimed.args["thread"])
    behind = list(threads.values_list("id", flat=True))
    while behind := roll(space, behind):
        if time.monotonic() > turn_ends:
            enqueue(summarise, space=space, **claimed.args)
            return
