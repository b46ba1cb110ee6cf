"""An uploaded import waits in the database, each batch in its subject's space, and is stored by jobs."""

from collections import Counter
from contextlib import suppress
from itertools import islice

from django.db import transaction
from django.utils import timezone

from foundation.access.actors import ADMINS, Actor
from foundation.audit.log import audit, change
from foundation.errors import Refusal
from foundation.jobs.queue import enqueue
from foundation.spaces.scope import SpaceErased, ensure_space, lock_space
from foundation.tenants.models import Agent
from foundation.text.json_strings import map_strings
from foundation.text.redaction import redact
from memwarden.workflows.importing.batches import CONTENT, Batch, acting_as, store
from memwarden.workflows.importing.spool import Spool
from memwarden.workflows.models import Import, WaitingBatch

BATCHES_PER_JOB = 20
MOST_PROBLEMS = 50


def try_import(actor: Actor, agent: Agent, batches: Spool) -> Counter[str]:
    actor.require_write(ADMINS)
    return sum((store(agent, batch, dry_run=True) for batch in batches), Counter[str]())


def start_import(actor: Actor, agent: Agent, batches: Spool) -> Import:
    with change(actor, ADMINS):
        started = Import.objects.create(agent=agent, size=batches.size)
        waiting = (
            WaitingBatch(
                space=ensure_space(agent, batch.scope(acting_as(agent)).subject),
                upload=started,
                payload=map_strings(batch.model_dump(mode="json", include=CONTENT), redact)
                | batch.model_dump(mode="json", exclude=CONTENT),
            )
            for batch in batches
        )
        while some := list(islice(waiting, BATCHES_PER_JOB)):
            WaitingBatch.objects.bulk_create(some)
        enqueue("import", upload=started.id)
        audit(actor, "import.started", started, agent=agent, size=started.size)
    return started


def continue_import(upload: Import) -> None:
    """Stores a few batches, each with its progress in one transaction, then lets other jobs have a turn."""
    waiting = WaitingBatch.objects.filter(upload=upload).order_by("id")
    for row in waiting[:BATCHES_PER_JOB]:
        batch = Batch.model_validate(row.payload)
        with suppress(SpaceErased), transaction.atomic():
            lock_space(row.space_id)  # Storing finds a space by name, and would start an erased one anew.
            if not waiting.filter(id=row.id).delete()[0]:
                continue
            try:
                counts = store(upload.agent, batch)
            except Refusal as refusal:
                counts = Counter(refused=batch.size)
                upload.problems = [*upload.problems, refusal.detail][:MOST_PROBLEMS]
            upload.counts = dict(Counter(upload.counts) + counts)
            upload.save()
    if waiting.exists():
        enqueue("import", upload=upload.id)
    else:
        upload.finished_at = timezone.now()
        upload.save()
