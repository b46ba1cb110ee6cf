from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import Space
from foundation.tenants.models import TenantRecord


class Job(TenantRecord):
    """Work still to do. It is written with what caused it, and deleted when done."""

    class Status(models.TextChoices):
        WAITING = "waiting", _("Waiting")
        RUNNING = "running", _("Running")
        FAILED = "failed", _("Failed")

    kind = models.CharField(_("kind"), max_length=64)
    space = models.ForeignKey(Space, models.DO_NOTHING, null=True, db_constraint=False, related_name="+")
    args = models.JSONField(default=dict)
    # Jobs of one lane never run at the same time.
    lane = models.CharField(max_length=200)
    priority = models.SmallIntegerField(default=0)
    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.WAITING)
    run_at = models.DateTimeField(_("due"))
    # Waits for a timer that new activity may push back; not counted as pending until it is due.
    idle = models.BooleanField(default=False)
    attempts = models.PositiveIntegerField(_("attempts"), default=0)
    # Those of its attempts that were cut short from outside, and so do not count as failures.
    interruptions = models.PositiveIntegerField(db_default=0, default=0)
    lease_until = models.DateTimeField(null=True)
    error = models.TextField(_("error"), blank=True)

    not_personal = ("kind", "args", "lane", "error")

    class Meta:
        verbose_name = _("job")
        verbose_name_plural = _("jobs")
        constraints = [
            models.UniqueConstraint(
                fields=["lane", "kind", "args"], condition=Q(attempts=0), name="one_fresh_job_per_task"
            ),
            models.UniqueConstraint(fields=["lane"], condition=Q(status="running"), name="one_job_per_lane"),
        ]
        indexes = [models.Index(fields=["status", "run_at"]), models.Index(fields=["tenant", "status"])]

    def __str__(self) -> str:
        return self.kind
