"""Running jobs: claiming, leases, retries, and the sweep that recovers what a crash left."""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, IntegrityError, connection, transaction
from django.db.models import Count, Exists, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from foundation.errors import Refusal
from foundation.jobs.models import Job
from foundation.jobs.queue import KINDS, TryAgain, enqueue
from foundation.spaces.scope import is_erasure
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Tenant

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
MOST_ATTEMPTS = 8
Status = Job.Status


def run_due_jobs() -> None:
    while claimed := _claim():
        with use_tenant(claimed.tenant_id), _lease_renewed(claimed):
            _run(claimed)


def run_tenant_jobs_now() -> None:
    """Runs the open tenant's jobs here, timers too, once each. For a tenant that no worker can see yet."""
    while waiting := Job.objects.filter(attempts=0).order_by("idle", "priority", "run_at").first():
        _run(_taken(waiting))


def sweep() -> bool:
    """Recovers the jobs of dead workers, schedules chores, and says whether any job is due."""
    for abandoned in Job.across_tenants.filter(status=Status.RUNNING, lease_until__lt=timezone.now()):
        _record_failure(abandoned, "The worker stopped while running it.", timedelta())
    _schedule_chores()
    return _due().exists()


def _due() -> QuerySet[Job]:
    busy_lane = Job.across_tenants.filter(status=Status.RUNNING, lane=OuterRef("lane"))
    return Job.across_tenants.filter(~Exists(busy_lane), status=Status.WAITING, run_at__lte=timezone.now())


def _claim() -> Job | None:
    running = Job.across_tenants.filter(status=Status.RUNNING, tenant=OuterRef("tenant"))
    load = Subquery(running.values("tenant").annotate(count=Count("id")).values("count"))
    # The tenant with the fewest jobs running goes first, so that one's import starves no other.
    queue = _due().order_by(load.asc(nulls_first=True), "priority", "run_at")
    while True:
        with suppress(IntegrityError), transaction.atomic():  # Another worker took the lane first.
            claimed = queue.select_for_update(skip_locked=True).first()
            return _taken(claimed) if claimed else None


def _taken(job: Job) -> Job:
    job.attempts += 1
    Job.across_tenants.filter(id=job.id).update(
        status=Status.RUNNING, attempts=job.attempts, idle=False, lease_until=timezone.now() + LEASE
    )
    return job


def _still_ours(claimed: Job) -> QuerySet[Job]:
    return Job.across_tenants.filter(id=claimed.id, status=Status.RUNNING, attempts=claimed.attempts)


@contextmanager
def _lease_renewed(claimed: Job) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError):  # The next renewal may get through.
                _still_ours(claimed).update(lease_until=timezone.now() + LEASE)
            connection.close()

    threading.Thread(target=renew, name="lease", daemon=True).start()
    try:
        yield
    finally:
        finished.set()


def _run(claimed: Job) -> None:
    try:
        if not (claimed.space and claimed.space.erased_at):
            KINDS[claimed.kind].handler(claimed)
    except Exception as error:
        if not (claimed.space_id and is_erasure(error)):
            is_ours = isinstance(error, TryAgain | Refusal)
            # Any other exception's message may quote the text that it choked on.
            reason = str(error) if is_ours else type(error).__name__
            logger.warning("Job %s (%s) failed: %s", claimed.id, claimed.kind, reason, exc_info=not is_ours)
            asked = error.after if isinstance(error, TryAgain) else None
            _record_failure(claimed, reason, asked or timedelta(seconds=2 ** (claimed.attempts - 1)))
            return
    _still_ours(claimed).delete()
    # This run did the work of any equal job that had given up.
    Job.objects.filter(status=Status.FAILED, lane=claimed.lane, kind=claimed.kind, args=claimed.args).delete()


def _record_failure(claimed: Job, reason: str, wait: timedelta) -> None:
    _still_ours(claimed).update(
        status=Status.FAILED if claimed.attempts >= MOST_ATTEMPTS else Status.WAITING,
        run_at=timezone.now() + wait,
        lease_until=None,
        error=reason,
    )


def _schedule_chores() -> None:
    chores = {kind.name: kind.every for kind in KINDS.values() if kind.every}
    scheduled = Job.across_tenants.filter(~Q(status=Status.FAILED), kind__in=chores, space=None)
    known = set(scheduled.values_list("tenant", "kind"))
    for tenant_id in Tenant.objects.values_list("id", flat=True):
        for name, every in chores.items():
            if (tenant_id, name) not in known:
                with use_tenant(tenant_id):
                    enqueue(name, after=every, idle=True)
