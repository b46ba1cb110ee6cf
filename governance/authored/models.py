"""What personas and policies share: each is a document that people write, approve and roll out."""

from functools import cached_property
from typing import Any, ClassVar

from django.db import models
from django.utils.translation import gettext_lazy as _
from pydantic import BaseModel

from foundation.tenants.models import Agent, Team, TenantRecord
from foundation.versions import Head, Version, differences
from governance.reviews.models import Risk


class Authored(TenantRecord, Head):
    kind: ClassVar[str]
    schema: ClassVar[type[BaseModel]]
    risk: ClassVar[Risk]

    agent: Any

    class Meta:
        abstract = True

    def __str__(self) -> str:
        return str(self.owner)

    @property
    def owner(self) -> Agent | Team:
        return self.agent  # type: ignore[no-any-return]

    def agents(self) -> models.QuerySet[Agent]:
        """Those whose contexts it reaches."""
        owner = self.owner
        return owner.agents.all() if isinstance(owner, Team) else Agent.objects.filter(id=owner.id)

    def live_version(self) -> Any:
        return self.version(self.live) if self.live else None

    def in_force(self, document: Any) -> Any:
        """What a document of this head's would amount to if it were live."""
        return document


class AuthoredVersion(TenantRecord, Version):
    document = models.JSONField()
    note = models.CharField(_("what changed, and why"), max_length=300, blank=True)
    # The number of the version that a rollback brought back.
    restores = models.PositiveIntegerField(null=True)

    head: Any
    content_fields = ("document",)
    not_personal = ("document", "note")

    class Meta(Version.Meta):
        abstract = True

    @cached_property
    def parsed(self) -> Any:
        return self.head.schema.model_validate(self.document)

    @property
    def text(self) -> str:
        """As the model would read it today."""
        return str(self.head.in_force(self.parsed).render())

    def changes_since(self, older: "AuthoredVersion | None") -> dict[str, tuple[Any, Any]]:
        """By dotted path; from the defaults where there is no older version."""
        before = older.parsed if older else self.head.schema()
        return differences(before.model_dump(mode="json"), self.parsed.model_dump(mode="json"))

    def file_name(self, extension: str) -> str:
        return f"{self.head}-{self.head.kind}-{self.number}.{extension}"
