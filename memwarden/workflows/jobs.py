from foundation.jobs.models import Job
from foundation.jobs.queue import job
from memwarden.workflows import erasure
from memwarden.workflows.importing import uploads
from memwarden.workflows.models import Erasure, Import


@job("purge", priority=-1)
def purge(ordered: Job) -> None:
    for unfinished in Erasure.objects.filter(id=ordered.args["erasure"], finished_at=None):
        erasure.purge(unfinished)


@job("import", priority=1)
def import_some(ordered: Job) -> None:
    uploads.continue_import(Import.objects.get(id=ordered.args["upload"]))
