from datetime import datetime, timedelta
from uuid import UUID

from foundation.jobs.models import Job
from foundation.jobs.queue import enqueue, job
from memwarden.workflows import orphans, purging, rebuilding, retention
from memwarden.workflows.importing import uploads
from memwarden.workflows.models import Erasure, Import, Listener, Notice
from memwarden.workflows.notifications import digest, webhooks


@job("purge", priority=-1)
def purge(ordered: Job) -> None:
    for unfinished in Erasure.objects.filter(id=ordered.args["erasure"], finished_at=None):
        purging.purge(unfinished)


@job("scan_for_orphans", priority=2, every=timedelta(days=1))
def scan_for_orphans(_: Job) -> None:
    orphans.scan()


@job("apply_retention", priority=2, every=timedelta(days=1))
def apply_retention(_: Job) -> None:
    retention.apply()


@job("start_rebuild", priority=1)
def start_rebuild(ordered: Job) -> None:
    stage, ordered_at, after_id = (ordered.args[name] for name in ("stage", "ordered_at", "after_id"))
    rebuilding.start_some(stage, datetime.fromisoformat(ordered_at), UUID(after_id))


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
