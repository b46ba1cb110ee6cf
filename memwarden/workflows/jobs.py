from datetime import timedelta

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from memwarden.workflows import erasure
from memwarden.workflows.importing import uploads
from memwarden.workflows.models import Erasure, Import, Listener, Notice
from memwarden.workflows.notifications import digest, webhooks


@job("purge", priority=-1)
def purge(ordered: Job) -> None:
    for unfinished in Erasure.objects.filter(id=ordered.args["erasure"], finished_at=None):
        erasure.purge(unfinished)


@job("import", priority=1)
def import_some(ordered: Job) -> None:
    uploads.continue_import(Import.objects.get(id=ordered.args["upload"]))


@job("call_webhook")
def call_webhook(ordered: Job) -> None:
    for listener in Listener.objects.filter(id=ordered.args["listener"]):
        webhooks.call(listener, Notice.objects.get(id=ordered.args["notice"]), attempt=ordered.attempts)


@job("send_digests", every=timedelta(days=1))
def send_digests(_: Job) -> None:
    for listener in Listener.objects.all():
        if not listener.is_webhook:
            enqueue(send_digest, listener=listener.id)


@job("send_digest")
def send_digest(ordered: Job) -> None:
    for listener in Listener.objects.filter(id=ordered.args["listener"]):
        digest.send_digest(listener)
