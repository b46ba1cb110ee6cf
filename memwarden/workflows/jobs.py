from foundation.jobs.models import Job
from foundation.jobs.queue import job
from memwarden.workflows import erasure
from memwarden.workflows.models import Erasure


@job("purge", priority=-1)
def purge(ordered: Job) -> None:
    for unfinished in Erasure.objects.filter(id=ordered.args["erasure"], finished_at=None):
        erasure.purge(unfinished)
