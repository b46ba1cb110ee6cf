from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalText
from foundation.tenants.history import history
from foundation.tenants.models import Agent, Team, TenantRecord
from foundation.versions import Head, Version

LONGEST_PROMPT = 10_000
BUILTIN_ENGINE = "builtin"


class Level(models.TextChoices):
    """In order of precedence."""

    AGENT = "agent", _("Agent")
    TEAM = "team", _("Team")
    INSTANCE = "instance", _("Instance")


class Source(models.TextChoices):
    AGENT = "agent", _("Agent")
    TEAM = "team", _("Team")
    INSTANCE = "instance", _("Instance")
    BUILTIN = "builtin", _("Built-in")
    DRAFT = "draft", _("Draft")


class Prompt(Head, TenantRecord):
    """An admin's focus text for one stage."""

    name = models.CharField(_("name"), max_length=100)
    stage = models.CharField(_("stage"), max_length=32)
    archived_at = models.DateTimeField(_("archived"), null=True, blank=True)

    not_personal = ("name", "stage")
    history = history()

    class Meta:
        verbose_name = _("prompt")
        verbose_name_plural = _("prompts")

    def __str__(self) -> str:
        return self.name


class PromptVersion(Version, TenantRecord):
    head = models.ForeignKey(Prompt, models.CASCADE, related_name="versions", db_index=False)
    text = models.TextField(_("text"))

    content_fields = ("text",)
    not_personal = ("text",)

    class Meta(Version.Meta):
        verbose_name = _("prompt version")


class Binding(TenantRecord):
    """Where a prompt applies. It follows the latest version unless it pins one."""

    prompt = models.ForeignKey(Prompt, models.PROTECT, related_name="bindings", verbose_name=_("prompt"))
    stage = models.CharField(_("stage"), max_length=32)
    level = models.CharField(_("level"), max_length=16, choices=Level)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", verbose_name=_("team"))
    pinned = models.PositiveIntegerField(_("pinned version"), null=True)

    not_personal = ("stage",)
    history = history()

    class Meta:
        verbose_name = _("binding")
        verbose_name_plural = _("bindings")
        constraints = [
            models.UniqueConstraint(
                fields=["tenant", "stage", "agent", "team"],
                nulls_distinct=False,
                name="one_binding_per_target",
            ),
            models.CheckConstraint(
                condition=Q(level="agent", agent__isnull=False, team=None)
                | Q(level="team", agent=None, team__isnull=False)
                | Q(level="instance", agent=None, team=None),
                name="binding_names_its_target",
            ),
        ]

    def __str__(self) -> str:
        return f"{self.stage}: {self.agent or self.team or self.get_level_display()}"


class Generation(SpaceRecord):
    """One attempt to produce derived text. It holds references and a hash, never the prompt or the text."""

    class Status(models.TextChoices):
        SUCCEEDED = "succeeded", _("Succeeded")
        FAILED = "failed", _("Failed")

    space = space_key(null=True)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", verbose_name=_("team"))
    stage = models.CharField(_("stage"), max_length=32)
    status = models.CharField(_("status"), max_length=16, choices=Status)
    prompt = models.ForeignKey(Prompt, models.PROTECT, null=True, related_name="+", verbose_name=_("prompt"))
    prompt_version = models.PositiveIntegerField(_("version"), null=True)
    prompt_source = models.CharField(_("level"), max_length=16, choices=Source)
    content_hash = models.CharField(_("content hash"), max_length=64)
    model = models.TextField(_("model"))
    params = models.JSONField(_("parameters"), default=dict)
    input_refs = models.JSONField(default=list)
    output_refs = models.JSONField(default=list)
    input_tokens = models.PositiveIntegerField(_("tokens in"), default=0)
    output_tokens = models.PositiveIntegerField(_("tokens out"), default=0)
    duration_ms = models.PositiveIntegerField(_("milliseconds"), default=0)
    error = PersonalText(_("error"), blank=True)
    # The endpoint asked for no calls before this.
    retry_at = models.DateTimeField(null=True)
    # Made to try a draft: nothing came of it.
    trial = models.BooleanField(_("trial"), default=False)
    # When what it made was ordered to be made again from scratch.
    rebuild_ordered_at = models.DateTimeField(null=True)

    not_personal = ("stage", "content_hash", "model", "params", "input_refs", "output_refs")
    # What was spent still counts against the day's cap.
    outlives_erasure = True

    class Meta:
        verbose_name = _("generation")
        verbose_name_plural = _("generations")
        indexes = [
            models.Index(
                fields=["tenant", "created_at"],
                include=["agent", "stage", "model", "input_tokens", "output_tokens"],
                name="generation_spend",
            ),
            models.Index(fields=["tenant", "model", "created_at"], name="generation_by_model"),
            models.Index(
                fields=["tenant", "stage", "agent", "team", "content_hash"],
                condition=Q(status="succeeded", trial=False, rebuild_ordered_at=None),
                name="generation_in_service",
            ),
            models.Index(
                fields=["tenant", "rebuild_ordered_at", "stage", "space"],
                condition=Q(rebuild_ordered_at__isnull=False),
                name="generation_replaced",
            ),
            models.Index(fields=["retry_at"], condition=Q(retry_at__isnull=False), name="generation_pause"),
        ]

    def __str__(self) -> str:
        return f"{self.stage} {self.created_at:%Y-%m-%d %H:%M:%S}"


class Derivation(SpaceRecord):
    """One output came of one source. It belongs to the output's space."""

    space = space_key(null=True)
    source_kind = models.CharField(max_length=16)
    source_id = models.UUIDField(db_index=True)
    output_kind = models.CharField(max_length=16)
    output_id = models.UUIDField()
    # None where a person made the output.
    generation = models.ForeignKey(
        Generation, models.DO_NOTHING, null=True, db_constraint=False, related_name="+"
    )

    not_personal = ("source_kind", "output_kind")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["output_id", "source_id"], name="one_derivation_per_pair")
        ]
