from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import SealedBytes
from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalJSON, PersonalText
from foundation.tenants.models import Agent


class Run(SpaceRecord):
    """The snapshot of one assembled context: references to what was served, never copies of it."""

    space = space_key(db_index=False)
    agent = models.ForeignKey(
        Agent, models.PROTECT, related_name="+", db_index=False, db_constraint=False, verbose_name=_("agent")
    )
    in_thread = models.BooleanField(default=False)
    # Null also for a thread that had no message yet.
    thread_id = models.UUIDField(null=True)
    scene = models.CharField(_("scene"), max_length=64, blank=True)
    query = PersonalText(_("query"))
    # The caller's own workflow, prompt and tool-schema versions.
    caller_versions = PersonalJSON(null=True)
    # The unit of assignment, and the arm that it fell in for each rollout, by the rollout's id.
    unit = models.UUIDField()
    arms = models.JSONField(default=dict)
    persona_version_id = models.UUIDField(null=True)
    policy_version_ids = ArrayField(models.UUIDField(), default=list)
    rule_version_ids = ArrayField(models.UUIDField(), default=list)
    shadow_rule_version_ids = ArrayField(models.UUIDField(), default=list)
    # Only for a run that came in a subject's export: the policy, persona and rules that it was served there.
    carried_texts = PersonalJSON(null=True)
    # The memories, document chunks and profile versions that were served.
    served_ids = ArrayField(models.UUIDField(), default=list)
    # See memwarden.serving.pieces.
    manifest = SealedBytes()
    budget = models.PositiveIntegerField(_("budget"))
    total_tokens = models.PositiveIntegerField(_("tokens"))
    slot_tokens = models.JSONField(default=dict)
    cut_count = models.PositiveIntegerField(default=0)

    not_personal = ("scene", "arms", "slot_tokens")
    outlives_erasure = True

    class Meta:
        verbose_name = _("run")
        verbose_name_plural = _("runs")
        indexes = [
            models.Index(fields=["space", "created_at"]),
            models.Index(fields=["agent", "created_at"]),
        ]

    def __str__(self) -> str:
        return f"{self.created_at:%Y-%m-%d %H:%M:%S}"

    @property
    def has_recall(self) -> bool:
        return any(self.slot_tokens.get(slot) for slot in ("memories", "documents"))


class Outcome(SpaceRecord):
    """What came of a run, as the agent reported it."""

    class Status(models.TextChoices):
        OK = "ok", _("Succeeded")
        FAILED = "failed", _("Failed")

    space = space_key(db_index=False)
    run = models.OneToOneField(Run, models.CASCADE, related_name="outcome")
    status = models.CharField(_("status"), max_length=8, choices=Status, default=Status.OK)
    output = PersonalText(_("output"), blank=True)
    error = PersonalText(_("error"), blank=True)
    model = PersonalText(_("model"), blank=True)
    params = PersonalJSON(null=True)
    approvals = PersonalJSON(null=True)
    receipts = PersonalJSON(null=True)
    # The `source` and `reference` of each violation of the policy and of the rules served.
    violations = models.JSONField(default=list)
    # Shown in later contexts: an output that no thread holds, and that the write gate lets travel.
    is_episode = models.BooleanField(default=False)

    not_personal = ("violations",)

    class Meta:
        verbose_name = _("outcome")
        verbose_name_plural = _("outcomes")
        indexes = [
            models.Index(fields=["space", "is_episode", "created_at"]),
            models.Index(fields=["tenant", "id"], name="newest_outcomes"),
            models.Index(fields=["run"], condition=Q(status="failed"), name="failed_outcomes"),
            models.Index(fields=["run"], condition=Q(violations__gt=[]), name="violating_outcomes"),
        ]
