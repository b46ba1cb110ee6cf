import hashlib

import orjson
import pgtrigger
from django.core.serializers.json import DjangoJSONEncoder
from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.tenants.models import Agent, TenantRecord, User


class AuditEntry(TenantRecord):
    """One decision or change. It holds our own ids and no one's words, so erasure never touches it."""

    number = models.BigIntegerField()
    role = models.CharField(_("role"), max_length=16)
    user = models.ForeignKey(User, models.PROTECT, null=True, related_name="+", verbose_name=_("person"))
    key_id = models.UUIDField(null=True)
    action = models.CharField(_("action"), max_length=64)
    target_kind = models.CharField(max_length=64)
    target_id = models.UUIDField(db_index=True)
    agent = models.ForeignKey(Agent, models.PROTECT, null=True, related_name="+", verbose_name=_("agent"))
    details = models.JSONField(default=dict, encoder=DjangoJSONEncoder)
    hash = models.CharField(max_length=64)

    not_personal = ("role", "action", "target_kind", "details", "hash")

    class Meta:
        verbose_name = _("audit entry")
        verbose_name_plural = _("audit log")
        constraints = [models.UniqueConstraint(fields=["tenant", "number"], name="one_entry_per_number")]
        indexes = [models.Index(fields=["tenant", "target_kind"], name="entries_of_a_kind")]
        triggers = [pgtrigger.Protect(name="append_only", operation=pgtrigger.Update | pgtrigger.Delete)]

    def __str__(self) -> str:
        return f"{self.number}: {self.action}"

    def hash_after(self, previous: str) -> str:
        fields = [self.id, self.created_at, self.number, self.role, self.user_id, self.key_id, self.action]
        fields += [self.target_kind, self.target_id, self.agent_id, self.details]
        return hashlib.sha256(orjson.dumps([previous, *fields], option=orjson.OPT_SORT_KEYS)).hexdigest()
