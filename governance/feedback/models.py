from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.encryption.fields import HexHash
from foundation.spaces.models import SpaceRecord
from foundation.spaces.personal import PersonalJSON, PersonalText
from foundation.tenants.models import Agent, User
from governance.runs.models import Run


class Verdict(models.TextChoices):
    APPROVED = "approved", _("Approved")
    EDITED = "edited", _("Edited")
    REJECTED = "rejected", _("Rejected")


class ActorRole(models.TextChoices):
    REVIEWER = "reviewer", _("Reviewer")
    END_USER = "end_user", _("End user")


class Feedback(SpaceRecord):
    """A person's verdict on an output."""

    agent = models.ForeignKey(
        Agent, models.PROTECT, related_name="+", db_index=False, verbose_name=_("agent")
    )
    run = models.ForeignKey(Run, models.SET_NULL, null=True, db_constraint=False, related_name="feedback")
    # Whether that run recalled anything. Kept here so that rates need not read the runs.
    had_recall = models.BooleanField(null=True)
    scene = models.CharField(_("scene"), max_length=64, blank=True)
    actor = PersonalText(_("person"))
    actor_role = models.CharField(_("role"), max_length=16, choices=ActorRole)
    # The member whose own session or token sent it.
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", db_index=False)
    verdict = models.CharField(_("verdict"), max_length=16, choices=Verdict)
    draft = PersonalText(_("draft"), blank=True)
    final = PersonalText(_("final text"), blank=True)
    comment = PersonalText(_("comment"), blank=True)
    tags = PersonalJSON(_("tags"), null=True)
    # Hashes of the normalised actor and draft; a person has one vote per draft. Blank for no draft.
    person_key = HexHash(max_length=32)
    draft_key = HexHash(max_length=32, blank=True)
    is_counted = models.BooleanField(default=False)
    is_read_by_model = models.BooleanField(default=False)

    not_personal = ("scene", "person_key", "draft_key")

    class Meta:
        verbose_name = _("feedback")
        verbose_name_plural = _("feedback")
        indexes = [
            models.Index(fields=["agent", "created_at"]),
            models.Index(
                fields=["agent", "created_at"], condition=Q(is_counted=False), name="feedback_to_count"
            ),
            models.Index(
                fields=["agent", "created_at"],
                condition=Q(is_read_by_model=False, verdict="edited"),
                name="edits_to_word",
            ),
            models.Index(fields=["tenant", "created_at"], name="feedback_by_time"),
            models.Index(fields=["tenant", "id"], name="newest_feedback"),
            models.Index(fields=["draft_key"], name="feedback_on_a_draft"),
            models.Index(fields=["person_key"], name="feedback_by_a_person"),
        ]

    def __str__(self) -> str:
        return f"{self.get_verdict_display()}, {self.created_at:%Y-%m-%d %H:%M}"

    @property
    def accepted(self) -> str:
        """The text that the person let through, if we know of one."""
        if self.verdict == Verdict.REJECTED:
            return ""
        return self.final or (self.draft if self.verdict == Verdict.APPROVED else "")
