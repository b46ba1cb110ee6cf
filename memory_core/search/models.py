from django.db import models
from pgvector.django import HalfVectorField

from foundation.encryption.fields import Hash32, Hash64, SealedBytes
from foundation.spaces.models import SpaceRecord, space_key
from memory_core.search.space_index import KINDS


class Passage(SpaceRecord):
    """What search knows of one item, whose id it shares. The words stay in the item's own table."""

    space = space_key(db_index=False)
    # Taken afresh from the space at every change, so that a process can ask for what it has not seen.
    seq = models.BigIntegerField()
    kind = models.CharField(max_length=16, choices=[(kind, kind) for kind in KINDS])
    thread_id = models.UUIDField(null=True)
    position = models.BigIntegerField()
    thread_only = models.BooleanField()
    by_assistant = models.BooleanField()
    said_at = models.DateTimeField()
    # The ordinal of the date on the speaker's own calendar.
    day = models.IntegerField()
    valid_from = models.DateTimeField()
    valid_until = models.DateTimeField(null=True)
    importance = models.FloatField()
    trust = models.FloatField()
    tokens = models.IntegerField()

    analyzer = models.SmallIntegerField()
    terms = SealedBytes()
    labels = SealedBytes()
    scene = Hash64()
    speaker = Hash32()
    traits = models.SmallIntegerField()
    wording = Hash64()

    # Blank until a worker has been here. The vector stays null where the model cannot read the text.
    embedder = models.TextField(default="")
    vector = HalfVectorField(null=True)

    not_personal = ("embedder",)

    class Meta:
        indexes = [
            models.Index(fields=["space", "seq"], name="passage_changes"),
            models.Index(fields=["tenant", "embedder", "space"], name="passage_embedder"),
        ]
