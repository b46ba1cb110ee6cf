"""Running jobs: claiming, leases, retries, and the sweep that recovers what a crash left."""

import logging
import math
import threading
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta

from django.db import DatabaseError, IntegrityError, InterfaceError, OperationalError, connection, transaction
from django.db.models import Count, Exists, F, OuterRef, Q, QuerySet, Subquery
from django.utils import timezone

from foundation.errors import Refusal
from foundation.jobs.models import Job
from foundation.jobs.queue import KINDS, TryAgain, enqueue
from foundation.spaces.scope import is_erasure
from foundation.tenants.current import use_tenant
from foundation.tenants.models import Tenant
from foundation.text.embedder import EmbedderSettings

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=15)
MOST_ATTEMPTS = 8
# Enough for any run of bad luck; a job that gets this far is probably what kills its workers.
MOST_INTERRUPTIONS = 25
# A failed job is still tried now and then for this long, so that an outage needs no clearing up.
LATE_TRIES_FOR = timedelta(days=1)
LONGEST_WAIT_SECONDS = 3600
Status = Job.Status

_under_way: set[Job] = set()
_claiming = threading.Lock()


def run_due_jobs(stopping: threading.Event | None = None, *, model_threads: float = math.inf) -> None:
    """Returns when none is due, or after the job under way once `stopping` is set.

    While `model_threads` of this process run jobs that wait for a remote model, it takes other kinds only.
    """
    while not (stopping and stopping.is_set()) and (claimed := _begin_next(model_threads)):
        with use_tenant(claimed.tenant_id), _leased(claimed):
            _run(claimed)


def hand_back_jobs() -> None:
    """For a process about to exit: others may take its jobs at once, without waiting for the leases."""
    for claimed in list(_under_way):
        _record_interruption(claimed, "The worker was shut down while running it.")


def run_tenant_jobs_now() -> None:
    """Runs the open tenant's jobs here, timers too, once each. For a tenant that no worker can see yet."""
    while waiting := Job.objects.filter(attempts=0).order_by("idle", "priority", "run_at").first():
        _run(_taken(waiting))


def sweep() -> bool:
    """Recovers the jobs of dead workers, schedules chores, and says whether any job is due."""
    now = timezone.now()
    for abandoned in Job.across_tenants.filter(status=Status.RUNNING, lease_until__lt=now):
        _record_interruption(abandoned, "The worker stopped while running it.")
    Job.across_tenants.filter(
        status=Status.FAILED,
        run_at__lte=now,
        run_at__lt=F("created_at") + LATE_TRIES_FOR,
        interruptions__lt=MOST_INTERRUPTIONS,
    ).update(status=Status.WAITING)
    _schedule_chores()
    return _due().exists()


def _due() -> QuerySet[Job]:
    busy_lane = Job.across_tenants.filter(status=Status.RUNNING, lane=OuterRef("lane"))
    return Job.across_tenants.filter(~Exists(busy_lane), status=Status.WAITING, run_at__lte=timezone.now())


def _begin_next(model_threads: float) -> Job | None:
    with _claiming:
        if claimed := _claim(but=_kinds_without_room(model_threads)):
            _under_way.add(claimed)
        return claimed


def _kinds_without_room(model_threads: float) -> set[str]:
    """Where there are two remote models, each leaves the other a thread: only one of them may be hanging."""
    by_model = [{kind.name for kind in KINDS.values() if kind.asks_model}]
    if EmbedderSettings.from_environment().base_url:
        by_model.append({kind.name for kind in KINDS.values() if kind.embeds})
    share = max(1, model_threads - len(by_model) + 1)
    limits = [(set[str]().union(*by_model), model_threads), *((kinds, share) for kinds in by_model)]
    running = [job.kind for job in list(_under_way)]
    return {
        name for kinds, most in limits if sum(kind in kinds for kind in running) >= most for name in kinds
    }


def _claim(but: Collection[str] = ()) -> Job | None:
    running = Job.across_tenants.filter(status=Status.RUNNING, tenant=OuterRef("tenant"))
    load = Subquery(running.values("tenant").annotate(count=Count("id")).values("count"))
    # The tenant with the fewest jobs running goes first, so that one's import starves no other.
    queue = _due().exclude(kind__in=but).order_by(load.asc(nulls_first=True), "priority", "run_at")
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
def _leased(claimed: Job) -> Iterator[None]:
    finished = threading.Event()

    def renew() -> None:
        while not finished.wait(LEASE.total_seconds() / 4):
            with suppress(DatabaseError):  # The next renewal may get through.
                _still_ours(claimed).update(lease_until=timezone.now() + LEASE)
            connection.close()

    try:
        threading.Thread(target=renew, name="lease", daemon=True).start()
        yield
    finally:
        _under_way.discard(claimed)
        finished.set()


def _run(claimed: Job) -> None:
    try:
        if not (claimed.space and claimed.space.erased_at):
            KINDS[claimed.kind].handler(claimed)
    except (OperationalError, InterfaceError):
        logger.warning("Job %s (%s) lost the database.", claimed.id, claimed.kind, exc_info=True)
        if not connection.in_atomic_block:
            connection.close()
        _record_interruption(claimed, "The database failed while it ran.")
        return
    except Exception as error:
        if not (claimed.space_id and is_erasure(error)):
            is_ours = isinstance(error, TryAgain | Refusal)
            # Any other exception's message may quote the text that it choked on.
            reason = str(error) if is_ours else type(error).__name__
            logger.warning("Job %s (%s) failed: %s", claimed.id, claimed.kind, reason, exc_info=not is_ours)
            _record_failure(claimed, reason, error.after if isinstance(error, TryAgain) else None)
            return
    _still_ours(claimed).delete()
    _failed_twins(claimed).delete()  # This run did their work.


def _failed_twins(claimed: Job) -> QuerySet[Job]:
    equal = Job.objects.filter(lane=claimed.lane, kind=claimed.kind, args=claimed.args)
    return equal.filter(status=Status.FAILED).exclude(id=claimed.id)


def _record_failure(claimed: Job, reason: str, asked: timedelta | None) -> None:
    failures = claimed.attempts - claimed.interruptions
    wait = max(asked or timedelta(), timedelta(seconds=min(2 ** (failures - 1), LONGEST_WAIT_SECONDS)))
    gives_up = failures >= MOST_ATTEMPTS
    if _release(claimed, reason, wait, gives_up=gives_up) and gives_up:
        _failed_twins(claimed).delete()  # A long outage leaves one failed job for each task.


def _record_interruption(claimed: Job, reason: str) -> None:
    count, wait = claimed.interruptions + 1, timedelta(seconds=claimed.interruptions)
    _release(claimed, reason, wait, gives_up=count >= MOST_INTERRUPTIONS, interruptions=count)


def _release(claimed: Job, reason: str, wait: timedelta, *, gives_up: bool, **changes: int) -> int:
    return _still_ours(claimed).update(
        status=Status.FAILED if gives_up else Status.WAITING,
        run_at=timezone.now() + wait,
        lease_until=None,
        error=reason,
        **changes,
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
