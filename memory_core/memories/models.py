from datetime import datetime

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import Hash64
from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalName, PersonalText
from foundation.tenants.models import User
from memory_core.threads.models import Message, on_own_clock

LONGEST_MEMORY = 10_000
LONGEST_KEY = 128


def _other_memory() -> "models.ForeignKey[Memory | None, Memory | None]":
    return models.ForeignKey(
        "self", models.DO_NOTHING, null=True, db_constraint=False, db_index=False, related_name="+"
    )


class Memory(SpaceRecord):
    """One atomic statement about a subject. Its text never changes: a correction is a new row."""

    class Kind(models.TextChoices):
        FACT = "fact", _("Fact")
        PREFERENCE = "preference", _("Preference")
        EPISODE = "episode", _("Episode")

    class Status(models.TextChoices):
        CANDIDATE = "candidate", _("Waiting for review")
        ACTIVE = "active", _("Active")
        REJECTED = "rejected", _("Rejected")
        RETIRED = "retired", _("Retired")

    class Origin(models.TextChoices):
        EXTRACTED = "extracted", _("Drawn from conversation")
        WRITTEN = "written", _("Written directly")
        CORRECTED = "corrected", _("A person's correction")

    class Method(models.TextChoices):
        """What the confidence rests on."""

        QUOTED = "quoted", _("The subject's own words")
        PARAPHRASED = "paraphrased", _("A model's wording of the subject's words")
        ASSERTED = "asserted", _("Its writer's word")
        REVIEWED = "reviewed", _("A person's decision")

    class Hold(models.TextChoices):
        """Why it waits, or waited, for review."""

        UNTRUSTED = "untrusted", _("Its writer is not a trusted one")
        CONFLICT = "conflict", _("It conflicts with another memory")
        UNSUPPORTED = "unsupported", _("The subject's words do not bear it out")
        LIVE_STATE = "live_state", _("It reads like a balance, a permission or an order's state")
        AUTHORITY = "authority", _("It asks for more authority, which only a policy can give")

    class Ending(models.TextChoices):
        SUPERSEDED = "superseded", _("Superseded")
        EXPIRED = "expired", _("Expired")
        WITHDRAWN = "withdrawn", _("Retired by a person")
        REBUILT = "rebuilt", _("Left out by a rebuild")

    space = space_key(db_index=False)
    text = PersonalText(_("memory"))
    kind = models.CharField(_("kind"), max_length=16, choices=Kind, default=Kind.FACT)
    key = PersonalName(_("key"), blank=True)
    scene = models.CharField(_("scene"), max_length=64, blank=True)
    speaker = PersonalText(_("speaker"), blank=True)

    status = models.CharField(_("status"), max_length=16, choices=Status, default=Status.ACTIVE)
    hold = models.CharField(max_length=16, choices=Hold, blank=True)
    ending = models.CharField(max_length=16, choices=Ending, blank=True)
    superseded_by = _other_memory()
    conflicts_with = _other_memory()
    pinned = models.BooleanField(_("pinned"), default=False)
    # Taken from the space whenever the memory becomes active or is pinned.
    seq = models.BigIntegerField(default=0)

    importance = models.FloatField(_("importance"), default=0.5)
    evidence_count = models.PositiveIntegerField(_("times said"), default=1)
    confidence_method = models.CharField(max_length=16, choices=Method)

    # It is valid from when it was first said.
    said_at = models.DateTimeField(_("said"))
    utc_offset_minutes = models.SmallIntegerField(default=0)
    last_said_at = models.DateTimeField(_("last said"))
    valid_until = models.DateTimeField(null=True)
    expires_at = models.DateTimeField(_("expires"), null=True)
    happened_on = models.DateField(_("happened"), null=True)

    origin = models.CharField(max_length=16, choices=Origin)
    generation_id = models.UUIDField(null=True)
    policy_version_id = models.UUIDField(null=True)
    creator = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    creator_key_id = models.UUIDField(null=True)
    reviewer = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    reviewed_at = models.DateTimeField(null=True)
    # The extraction's epoch in which it was last found.
    epoch = models.PositiveIntegerField(default=0)

    # Hashes by which its repeats and its rivals are found.
    wording = Hash64()
    slot = Hash64(null=True)

    not_personal = ("scene",)

    class Meta:
        verbose_name = _("memory")
        verbose_name_plural = _("memories")
        indexes = [
            models.Index(fields=["space", "seq"], name="memory_changes"),
            models.Index(fields=["space", "wording"], name="memory_repeats"),
            models.Index(fields=["space", "slot"], name="memory_rivals"),
            models.Index(fields=["tenant", "status", "id"], name="memory_lists"),
            models.Index(fields=["tenant", "expires_at"], condition=Q(status="active"), name="memory_expiry"),
        ]

    def __str__(self) -> str:
        return self.text[:80]

    @property
    def said_at_local(self) -> datetime:
        return on_own_clock(self.said_at, self.utc_offset_minutes)

    @property
    def standing(self) -> str:
        """Its status in words; for a retired one, why."""
        return self.get_ending_display() or self.get_status_display()

    @property
    def lapses_at(self) -> datetime | None:
        return None if self.pinned else self.expires_at

    @property
    def confidence(self) -> float:
        """The method's starting doubt, halved by each repeat. A model's own confidence never counts."""
        return round(1 - _DOUBT[self.confidence_method] * 0.5 ** (self.evidence_count - 1), 3)


_DOUBT: dict[str, float] = {
    Memory.Method.QUOTED: 0.2,
    Memory.Method.PARAPHRASED: 0.3,
    Memory.Method.ASSERTED: 0.2,
    Memory.Method.REVIEWED: 0.0,
}


class Source(SpaceRecord):
    """Where in a message a memory was said. The span is empty once those words are forgotten."""

    memory = models.ForeignKey(Memory, models.DO_NOTHING, related_name="sources", db_constraint=False)
    message = models.ForeignKey(Message, models.DO_NOTHING, related_name="+", db_constraint=False)
    start = models.PositiveIntegerField()
    end = models.PositiveIntegerField()

    def overlaps(self, other: "Source") -> bool:
        """Both must be of one message."""
        return self.start < other.end and other.start < self.end


class Progress(SpaceRecord):
    """How far extraction has read in a space."""

    space = space_key(db_index=False)
    checkpoint = models.BigIntegerField(default=0)
    # Rises with each rebuild, which reads every message again.
    epoch = models.PositiveIntegerField(default=0)
    rebuilding = models.BooleanField(default=False)

    class Meta:
        verbose_name_plural = _("extraction progress")
        constraints = [models.UniqueConstraint(fields=["space"], name="one_progress_per_space")]
