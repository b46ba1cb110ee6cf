"""Declaring kinds of job (in an app's `jobs` module), and asking for one."""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

import orjson
from django.db import transaction
from django.db.models import Count, Q
from django.dispatch import Signal
from django.utils import timezone
from django.utils.translation import gettext as _

from foundation.access.actors import ADMINS, Actor
from foundation.audit.log import audit, change
from foundation.compiled import run_prepared
from foundation.errors import Conflict
from foundation.ids import new_id
from foundation.jobs.models import Job
from foundation.spaces.models import Space
from foundation.tenants.current import current_tenant_id

Handler = Callable[[Job], None]

job_ready = Signal()


class TryAgain(Exception):
    """A failure whose message is safe to show: it must quote no one's words."""

    def __init__(self, message: str, *, after: timedelta | None = None) -> None:
        super().__init__(message)
        self.after = after


@dataclass(frozen=True)
class JobKind:
    name: str
    handler: Handler
    lane: str
    priority: int
    every: timedelta | None
    asks_model: bool
    embeds: bool


KINDS: dict[str, JobKind] = {}


def job(
    name: str,
    *,
    lane: str = "",
    priority: int = 0,
    every: timedelta | None = None,
    asks_model: bool = False,
    embeds: bool = False,
) -> Callable[[Handler], JobKind]:
    """A handler runs in its job's tenant, outside any transaction, and may run twice.

    Kinds that share a `lane` take turns within a space (or within the tenant, for jobs without one).
    Lower `priority` goes first. `every` makes it a chore that each tenant runs at that interval.
    Kinds that may wait for the language model say `asks_model`, and those that wait for the embedder alone
    say `embeds`. They never get all of a worker's threads.
    """

    def register(handler: Handler) -> JobKind:
        KINDS[name] = JobKind(name, handler, lane or name, priority, every, asks_model, embeds)
        return KINDS[name]

    return register


# Updating a waiting twin also locks it, so no worker starts it before the caller's write is visible.
_ENQUEUE = """
    INSERT INTO jobs_job AS job
        (id, created_at, tenant_id, kind, space_id, args, lane, priority, run_at, idle,
         status, attempts, error)
    VALUES (%s, now(), %s, %s, %s, %s::jsonb, %s, %s, %s, %s, 'waiting', 0, '')
    ON CONFLICT (lane, kind, args) WHERE attempts = 0 DO UPDATE SET
        run_at = CASE WHEN job.idle AND excluded.idle THEN excluded.run_at
                      ELSE least(job.run_at, excluded.run_at) END,
        idle = job.idle AND excluded.idle
"""


def enqueue(
    kind: JobKind | str,
    *,
    space: Space | None = None,
    after: timedelta = timedelta(),
    idle: bool = False,
    **args: Any,
) -> None:
    """Joins the caller's transaction, and merges with an equal job that has not started.

    `args` takes our ids and numbers, never anyone's text. With `idle`, each call pushes the timer back.
    """
    kind = KINDS[kind] if isinstance(kind, str) else kind
    tenant_id, space_id = current_tenant_id(), space.id if space else None
    lane = f"{kind.lane}:{space_id or tenant_id}"
    encoded, run_at = orjson.dumps(args).decode(), timezone.now() + after
    run_prepared(
        _ENQUEUE, [new_id(), tenant_id, kind.name, space_id, encoded, lane, kind.priority, run_at, idle]
    )
    if not after:
        transaction.on_commit(lambda: job_ready.send(Job))


def job_counts() -> dict[str, int]:
    failed = Q(status=Job.Status.FAILED)
    return Job.objects.aggregate(
        pending_jobs=Count("id", filter=~failed & (Q(idle=False) | Q(run_at__lte=timezone.now()))),
        failed_jobs=Count("id", filter=failed),
    )


def retry_job(actor: Actor, failed: Job) -> None:
    with change(actor, ADMINS):
        if not Job.objects.filter(id=failed.id, status=Job.Status.FAILED).delete()[0]:
            raise Conflict(_("This job is not failed any more."))
        enqueue(failed.kind, space=failed.space, **failed.args)
        audit(actor, "job.retried", failed, kind=failed.kind)
