from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalText
from foundation.versions import Head, Version
from prompts_registry.models import Generation
from prompts_registry.refs import Ref


class Topic(Head, SpaceRecord):
    """One strand of a subject's life or work. Merged into another, or withdrawn, it has no live version."""

    class Meta:
        verbose_name = _("topic")
        verbose_name_plural = _("topics")


class TopicVersion(Version, SpaceRecord):
    head = models.ForeignKey(
        Topic, models.DO_NOTHING, related_name="versions", db_index=False, db_constraint=False
    )
    # Both are blank once something in them has been forgotten.
    title = PersonalText(_("title"))
    text = PersonalText(_("text"))
    # Why L2 asked for the profile to be updated, if it did.
    profile_request = PersonalText(_("reason for a profile update"), blank=True)
    seq = models.BigIntegerField()
    generation = models.ForeignKey(
        Generation, models.DO_NOTHING, related_name="+", db_index=False, db_constraint=False
    )

    content_fields = ("title", "text")

    class Meta(Version.Meta):
        verbose_name = _("topic version")

    def __str__(self) -> str:
        return self.title

    @property
    def ref(self) -> Ref:
        return Ref("topic", self.id)


class Filing(SpaceRecord):
    """L2's checkpoint: this memory has been read. It is a set, so that a withdrawal can reopen part of it."""

    memory_id = models.UUIDField(unique=True)
    # The memory's own, which rises when it is pinned or made active again.
    seq = models.BigIntegerField()


class Consolidation(SpaceRecord):
    """Where L2 stands in a space."""

    space = space_key(db_index=False)
    # Rises with each withdrawal and rebuild. Work begun in an earlier epoch is thrown away.
    epoch = models.PositiveIntegerField(default=0)
    # The next step starts from no topics, and replaces the old ones only when it succeeds.
    restart = models.BooleanField(default=False)
    unprofiled_memories = models.PositiveIntegerField(default=0)
    profile_requested = models.BooleanField(default=False)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["space"], name="one_consolidation_per_space")]
