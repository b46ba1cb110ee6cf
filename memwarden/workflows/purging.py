"""Deleting the rows of erased spaces, which nobody can read any more."""

from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from foundation.access.actors import SYSTEM, Actor
from foundation.audit.log import audit, change
from foundation.jobs.models import Job
from foundation.spaces.models import Space, SpaceRecord
from foundation.spaces.personal import personal_fields
from memwarden.workflows.holdings import id_batches, plural_name, space_models
from memwarden.workflows.models import Erasure, Notice
from memwarden.workflows.notifications.listeners import notify

BATCH = 2000
SPACES_AT_ONCE = 500


def purge_unfinished() -> None:
    for unfinished in Erasure.objects.filter(finished_at=None).order_by("id"):
        purge(unfinished)


def purge(erasure: Erasure) -> None:
    """Works in short transactions, and carries on from wherever an earlier try stopped."""
    for start in range(0, len(erasure.space_ids), SPACES_AT_ONCE):
        for model in space_models():
            rows = unpurged(model).filter(space__in=erasure.space_ids[start : start + SPACES_AT_ONCE])
            for ids in id_batches(rows, BATCH):
                _purge_batch(erasure, model, ids)
    with change(system := Actor.system(), SYSTEM):
        erasure.refresh_from_db()
        if erasure.finished_at:
            return
        Job.objects.filter(space__in=erasure.space_ids).delete()
        erasure.finished_at = timezone.now()
        Space.including_erased.filter(id__in=erasure.space_ids).update(purged_at=erasure.finished_at)
        erasure.save(update_fields=["finished_at"])
        audit(system, "erasure.finished", erasure, agent=erasure.agent)
        notify(Notice.Kind.ERASURE_FINISHED, erasure.id, erasure.agent_id)


def unpurged(model: type[SpaceRecord]) -> QuerySet[SpaceRecord]:
    """The rows that a purge would delete or blank, were their space erased."""
    rows = model.including_erased.all()
    if not model.outlives_erasure:
        return rows
    is_blank = [
        Q(**{field.name: ""} if field.erased_value == "" else {f"{field.name}__isnull": True})
        for field in personal_fields(model)
    ]
    return rows.exclude(*is_blank) if is_blank else rows.none()


@transaction.atomic
def _purge_batch(erasure: Erasure, model: type[SpaceRecord], ids: list[UUID]) -> None:
    # A command and a worker may be purging at the same time.
    erasure.refresh_from_db(fields=["counts"], from_queryset=Erasure.objects.select_for_update())
    batch = unpurged(model).filter(id__in=ids)
    if model.outlives_erasure:
        count = batch.update(**{field.name: field.erased_value for field in personal_fields(model)})
    else:
        count = batch.delete()[1].get(model._meta.label, 0)
    name = plural_name(model)
    erasure.counts[name] = erasure.counts.get(name, 0) + count
    erasure.save(update_fields=["counts"])
