from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent, TenantRecord, User
from governance.personas.models import PersonaVersion
from governance.rollouts.models import Rollout


class Alert(TenantRecord):
    """Something moved that a person should look at. It holds figures and ids, and nobody's words."""

    class Kind(models.TextChoices):
        DRIFT = "drift", _("Drift")
        REGRESSION = "regression", _("Regression")

    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    persona_version = models.ForeignKey(PersonaVersion, models.PROTECT, null=True, related_name="+")
    scene = models.CharField(_("scene"), max_length=64, blank=True)
    rollout = models.ForeignKey(Rollout, models.PROTECT, null=True, related_name="+")
    # Each has a `measure`, and its value `before` and `after`; see governance.drift.findings.
    findings = models.JSONField()
    before_run_ids = ArrayField(models.UUIDField(), default=list)
    after_run_ids = ArrayField(models.UUIDField(), default=list)
    # For a regression: whether the test showed it, and whether the system then stopped the rollout.
    proven = models.BooleanField(default=False)
    stopped = models.BooleanField(default=False)
    closed_at = models.DateTimeField(_("closed"), null=True)
    closed_by = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)

    not_personal = ("scene", "findings")

    class Meta:
        verbose_name = _("alert")
        verbose_name_plural = _("alerts")
        constraints = [
            models.CheckConstraint(
                condition=Q(persona_version__isnull=True) ^ Q(rollout__isnull=True),
                name="alert_has_one_cause",
            )
        ]

    def __str__(self) -> str:
        return f"{self.get_kind_display()}, {self.created_at:%Y-%m-%d}"
