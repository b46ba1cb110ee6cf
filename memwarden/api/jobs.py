from datetime import timedelta

from django.utils import timezone

from foundation.jobs.models import Job
from foundation.jobs.queue import job
from memwarden.api.models import StoredAnswer

KEPT_FOR = timedelta(hours=24)


@job("expire_stored_answers", every=timedelta(hours=1))
def expire_stored_answers(_: Job) -> None:
    StoredAnswer.including_erased.filter(created_at__lt=timezone.now() - KEPT_FOR).delete()
