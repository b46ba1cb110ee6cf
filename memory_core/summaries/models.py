from django.db import models
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import SpaceRecord
from foundation.spaces.personal import PersonalText
from memory_core.threads.models import Thread


class Summary(SpaceRecord):
    """A thread up to one of its messages. Earlier summaries stay, because runs were served them."""

    thread = models.ForeignKey(Thread, models.DO_NOTHING, related_name="summaries", db_constraint=False)
    text = PersonalText(_("summary"), blank=True)
    # The `seq` of the last message that it covers, how many it covers, and when the latest was said.
    through = models.BigIntegerField()
    message_count = models.PositiveIntegerField(_("messages"))
    said_at = models.DateTimeField()
    current = models.BooleanField(default=True)
    # It may state what has since been corrected, so nothing is built on it.
    outdated = models.BooleanField(default=False)
    generation_id = models.UUIDField(null=True)

    class Meta:
        verbose_name = _("summary")
        verbose_name_plural = _("summaries")
        constraints = [
            models.UniqueConstraint(fields=["thread"], condition=Q(current=True), name="one_current_summary")
        ]

    def __str__(self) -> str:
        return self.text[:80]
