from urllib.parse import urlsplit

from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import HexHash
from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalJSON
from foundation.tenants.models import Agent, TenantRecord


class Erasure(TenantRecord):
    """The receipt for an erasure. It does not say whom it was about."""

    class Extent(models.TextChoices):
        SUBJECT = "subject", _("One subject")
        AGENT = "agent", _("All that an agent knew")
        TENANT = "tenant", _("All that the tenant knew")
        ORPHANS = "orphans", _("Orphans that the scan found")

    extent = models.CharField(_("extent"), max_length=16, choices=Extent, default=Extent.SUBJECT)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    space_ids = ArrayField(models.UUIDField())
    held_by_other_agents = models.BooleanField(_("other agents still hold some"))
    counts = models.JSONField(default=dict)
    finished_at = models.DateTimeField(_("finished"), null=True)

    not_personal = ("counts",)

    class Meta:
        verbose_name = _("erasure")
        verbose_name_plural = _("erasures")

    def __str__(self) -> str:
        return f"{self.created_at:%Y-%m-%d %H:%M:%S}"


class Import(TenantRecord):
    """An uploaded file's progress."""

    agent = models.ForeignKey(Agent, models.PROTECT, related_name="+", verbose_name=_("agent"))
    size = models.PositiveIntegerField(_("records"))
    counts = models.JSONField(default=dict)
    problems = models.JSONField(default=list)
    finished_at = models.DateTimeField(_("finished"), null=True)

    not_personal = ("counts", "problems")

    class Meta:
        verbose_name = _("import")
        verbose_name_plural = _("imports")

    def __str__(self) -> str:
        return f"{self.created_at:%Y-%m-%d %H:%M:%S}"

    @property
    def done(self) -> int:
        return sum(self.counts.values())


class WaitingBatch(SpaceRecord):
    upload = models.ForeignKey(Import, models.CASCADE, related_name="+")
    payload = PersonalJSON(null=True)

    class Meta:
        verbose_name_plural = _("batches waiting for import")


class ImportedItem(SpaceRecord):
    """The hash of a memory or review that was imported."""

    space = space_key(db_index=False)
    digest = HexHash(max_length=32)

    not_personal = ("digest",)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space", "digest"], name="one_import_per_item")]


class Listener(TenantRecord):
    """A webhook's URL, or an address that gets the daily digest."""

    address = models.CharField(_("address"), max_length=2000)
    # The digest covers what happened after this.
    told_until = models.DateTimeField(default=timezone.now)

    not_personal = ("address",)

    class Meta:
        verbose_name = _("notification")
        verbose_name_plural = _("notifications")

    def __str__(self) -> str:
        # A webhook's path is often its secret.
        return urlsplit(self.address).hostname or "" if self.is_webhook else self.address

    @property
    def is_webhook(self) -> bool:
        return "://" in self.address


class Notice(TenantRecord):
    """Something that listeners are told of. It names a row, and quotes nobody."""

    class Kind(models.TextChoices):
        RULE_READY = "rule.ready", _("A rule is ready for review")
        REGRESSION = "alert.regression", _("A rollout made things worse")
        DRIFT = "alert.drift", _("An agent's style has drifted")
        ERASURE_FINISHED = "erasure.finished", _("An erasure has finished")

    kind = models.CharField(max_length=32, choices=Kind)
    target_id = models.UUIDField()
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+")

    class Meta:
        indexes = [models.Index(fields=["tenant", "created_at"])]
