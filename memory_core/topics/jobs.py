from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from memory_core.topics.filing import file_next


@job("file_topics", priority=2, asks_model=True)
def file_topics(claimed: Job) -> None:
    """One step a job, so that a long history shares the workers and each step has its own retries."""
    assert claimed.space
    if file_next(claimed.space):
        enqueue(file_topics, space=claimed.space)
