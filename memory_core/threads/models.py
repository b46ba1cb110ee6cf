from datetime import datetime, timedelta, timezone
from functools import cache

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalJSON, PersonalName, PersonalText


def on_own_clock(moment: datetime, utc_offset_minutes: int) -> datetime:
    """The speaker's clock decides what "yesterday" means."""
    return moment.astimezone(_zone(utc_offset_minutes))


@cache
def _zone(utc_offset_minutes: int) -> timezone:
    return timezone(timedelta(minutes=utc_offset_minutes))


class Thread(SpaceRecord):
    space = space_key(db_index=False)
    name = PersonalName(_("thread"))
    message_count = models.PositiveIntegerField(_("messages"), default=0)
    # The agent's own working state, which Memwarden never reads.
    checkpoint = PersonalJSON(null=True)
    checkpoint_version = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = _("thread")
        verbose_name_plural = _("threads")
        constraints = [models.UniqueConstraint(fields=["space", "name"], name="one_thread_per_name")]

    def __str__(self) -> str:
        return self.name


class Message(SpaceRecord):
    class Role(models.TextChoices):
        USER = "user", _("User")
        ASSISTANT = "assistant", _("Assistant")
        TOOL = "tool", _("Tool")
        SYSTEM = "system", _("System")
        DEVELOPER = "developer", _("Developer")

    class Reach(models.TextChoices):
        """Where the message may be served. Only what reaches everywhere is learned from."""

        EVERYWHERE = "everywhere", _("Recalled in any thread")
        THREAD = "thread", _("Recalled in its own thread only")
        TURN = "turn", _("Shown as a recent turn, never recalled")
        NOWHERE = "nowhere", _("Never served")

    space = space_key(db_index=False)
    thread = models.ForeignKey(
        Thread, models.DO_NOTHING, related_name="messages", db_index=False, db_constraint=False
    )
    seq = models.BigIntegerField()
    position = models.PositiveIntegerField()
    external_id = PersonalName(blank=True)
    role = models.CharField(_("role"), max_length=16, choices=Role)
    name = PersonalText(_("speaker"), blank=True)
    text = PersonalText(_("text"), blank=True)
    tool_calls = PersonalJSON(null=True)
    tool_call_id = PersonalText(blank=True)
    metadata = PersonalJSON(null=True)
    scene = models.CharField(_("scene"), max_length=64, blank=True)
    said_at = models.DateTimeField(_("said"))
    utc_offset_minutes = models.SmallIntegerField(default=0)
    # As a recalled line: see `count_quoted`.
    tokens = models.PositiveIntegerField()
    reach = models.CharField(max_length=16, choices=Reach, default=Reach.EVERYWHERE)
    redactions = models.PositiveIntegerField(default=0)
    # Rises when sentences are forgotten; a run that was served an earlier revision shows a gap.
    revision = models.PositiveIntegerField(default=0)
    superseded_at = models.DateTimeField(null=True)

    not_personal = ("scene",)

    class Meta:
        verbose_name = _("message")
        verbose_name_plural = _("messages")
        constraints = [
            models.UniqueConstraint(fields=["space", "seq"], name="one_message_per_seq"),
            models.UniqueConstraint(
                fields=["thread", "external_id"], condition=~Q(external_id=""), name="one_message_per_id"
            ),
        ]
        indexes = [
            models.Index(fields=["thread", "said_at", "position"]),
            models.Index(
                fields=["tenant", "created_at"],
                include=["space"],
                condition=Q(redactions__gt=0),
                name="message_redacted",
            ),
        ]

    def __str__(self) -> str:
        return self.text[:80]

    @property
    def said_at_local(self) -> datetime:
        return on_own_clock(self.said_at, self.utc_offset_minutes)
