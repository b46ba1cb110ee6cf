from typing import ClassVar, Self

from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.compiled import run_prepared
from foundation.spaces.personal import PersonalName
from foundation.tenants.current import Row, TenantManager
from foundation.tenants.models import Agent, Team, TenantRecord

LIBRARY = "library"


class Keyring(models.Model):
    """One row, read through `foundation.encryption.keyring`. Data keys are wrapped by the operator's key."""

    id = models.SmallIntegerField(primary_key=True)
    # Null where the data is plain.
    data_key = models.BinaryField(null=True)
    # During a rewrite, the rows up to this table and id are under the next key and the others under the old.
    is_rewriting = models.BooleanField()
    next_data_key = models.BinaryField(null=True)
    rewritten_table = models.TextField()
    rewritten_id = models.UUIDField(null=True)

    def __str__(self) -> str:
        return "encrypted" if self.data_key else "plain"


class LiveSpaceManager(TenantManager["Space"]):
    def get_queryset(self) -> models.QuerySet["Space"]:
        return super().get_queryset().filter(erased_at=None)


class Space(TenantRecord):
    """What one agent, or one team together, knows of one subject. The row outlives erasure, nameless."""

    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    team = models.ForeignKey(Team, models.PROTECT, null=True, related_name="+", verbose_name=_("team"))
    subject_type = models.CharField(_("type"), max_length=32)
    subject = PersonalName(_("subject"))
    # Progress within the space. Ids commit out of order and timestamps tie; this does neither.
    seq = models.BigIntegerField(default=0)
    # Rises when passages are removed, so that whoever holds a copy of them reads it afresh.
    resets = models.IntegerField(default=0)
    erased_at = models.DateTimeField(null=True)
    purged_at = models.DateTimeField(null=True)

    not_personal = ("subject_type",)
    objects: ClassVar[LiveSpaceManager] = LiveSpaceManager()
    including_erased: ClassVar[TenantManager[Self]] = TenantManager()

    class Meta:
        verbose_name = _("subject")
        verbose_name_plural = _("subjects")
        constraints = [
            models.CheckConstraint(
                condition=Q(agent__isnull=True) ^ Q(team__isnull=True), name="space_has_one_owner"
            ),
            models.UniqueConstraint(
                fields=["tenant", "subject_type", "subject", "agent", "team"],
                condition=Q(erased_at=None),
                nulls_distinct=False,
                name="one_space_per_subject",
            ),
        ]
        indexes = [
            models.Index(
                fields=["id"], condition=Q(erased_at__isnull=False, purged_at=None), name="space_being_erased"
            )
        ]

    def __str__(self) -> str:
        return self.subject

    @property
    def is_library(self) -> bool:
        """A library holds documents. Its subject is blank, which no caller can name."""
        return self.subject_type == LIBRARY and not self.subject

    def advance(self, count: int = 1) -> int:
        """Allocates `count` sequence numbers, under the space's lock, and returns the first."""
        [(self.seq,)] = run_prepared(
            "UPDATE spaces_space SET seq = seq + %s WHERE id = %s RETURNING seq", [count, self.id]
        )
        return int(self.seq) - count + 1


def spaces_being_erased() -> models.QuerySet[Space]:
    return Space.across_tenants.filter(erased_at__isnull=False, purged_at=None)


class SpaceManager(TenantManager[Row]):
    """Hides what an erasure has ordered gone but not yet reached."""

    def get_queryset(self) -> models.QuerySet[Row]:
        return super().get_queryset().exclude(space__in=spaces_being_erased())


def space_key(*, null: bool = False, db_index: bool = True) -> "models.ForeignKey[Space, Space]":
    # A trigger stands in for the constraint: it also refuses rows for an erased space.
    return models.ForeignKey(
        Space, models.DO_NOTHING, null=null, db_index=db_index, db_constraint=False, related_name="+"
    )


class SpaceRecord(TenantRecord):
    """A row that belongs to a subject. Override `space` with `space_key(null=True)` where only some do."""

    space = space_key()

    # Erasure deletes the row, unless others must still point at it: then it blanks its personal fields.
    outlives_erasure: ClassVar[bool] = False

    objects: ClassVar[SpaceManager[Self]] = SpaceManager()
    including_erased: ClassVar[TenantManager[Self]] = TenantManager()

    class Meta:
        abstract = True
