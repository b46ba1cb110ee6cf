from django.contrib.postgres.fields import ArrayField
from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalText
from foundation.versions import Head, Version
from prompts_registry.models import Generation
from prompts_registry.refs import Ref


class Profile(Head, SpaceRecord):
    """A subject's portrait, in an agent's space or a sharing team's; or a team's doctrine, in the team's."""

    class Kind(models.TextChoices):
        PORTRAIT = "portrait", _("Profile")
        DOCTRINE = "doctrine", _("Operating doctrine")

    space = space_key(db_index=False)
    kind = models.CharField(_("kind"), max_length=16, choices=Kind)
    # The version that the next one builds on; with none, L3 starts afresh.
    basis = models.PositiveIntegerField(null=True)
    # The versions that rest on something since retired, corrected or forgotten. They never come back.
    withdrawn = ArrayField(models.PositiveIntegerField(), default=list)
    # Rises with every change. Work begun in an earlier epoch is thrown away.
    epoch = models.PositiveIntegerField(default=0)

    class Meta:
        verbose_name = _("profile")
        verbose_name_plural = _("profiles")
        constraints = [models.UniqueConstraint(fields=["space", "kind"], name="one_profile_per_space")]

    def __str__(self) -> str:
        return str(self.get_kind_display())

    @property
    def is_doctrine(self) -> bool:
        return self.kind == self.Kind.DOCTRINE

    @property
    def awaits_review(self) -> bool:
        return self.basis is not None and self.basis != self.live


class ProfileVersion(Version, SpaceRecord):
    class Status(models.TextChoices):
        LIVE = "live", _("Live")
        WAITING = "waiting", _("Waiting for review")
        WITHDRAWN = "withdrawn", _("Withdrawn")
        EARLIER = "earlier", _("Not in use")

    head = models.ForeignKey(
        Profile, models.DO_NOTHING, related_name="versions", db_index=False, db_constraint=False
    )
    # Blank once something in it has been forgotten.
    text = PersonalText(_("text"))
    # The version whose words it may carry: the one that it updated, or that it brought back.
    based_on = models.PositiveIntegerField(null=True)
    generation = models.ForeignKey(
        Generation, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )

    content_fields = ("text", "generation_id")

    class Meta(Version.Meta):
        verbose_name = _("profile version")

    @property
    def ref(self) -> Ref:
        return Ref("profile", self.id)

    @property
    def status(self) -> "ProfileVersion.Status":
        if self.number in self.head.withdrawn:
            return self.Status.WITHDRAWN
        if self.number == self.head.live:
            return self.Status.LIVE
        return self.Status.WAITING if self.number == self.head.basis else self.Status.EARLIER


class Checkpoint(SpaceRecord):
    """How far a profile has read the topics of one space."""

    profile = models.ForeignKey(
        Profile, models.DO_NOTHING, related_name="checkpoints", db_index=False, db_constraint=False
    )
    source = space_key()
    seq = models.BigIntegerField()

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["profile", "source"], name="one_checkpoint_per_source")
        ]
