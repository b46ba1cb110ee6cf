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
    for thread in threads.filter(id=claimed.args["thread"]) if "thread" in claimed.args else threads:
        is_behind = True
        while is_behind:
            if time.monotonic() > turn_ends:
                enqueue(summarise, space=space, **claimed.args)
                return
            is_behind = roll(space, thread)
