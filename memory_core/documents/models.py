from django.db import models
from django.utils.translation import gettext_lazy as _

from foundation.spaces.models import SpaceRecord, space_key
from foundation.spaces.personal import PersonalJSON, PersonalName, PersonalText
from foundation.versions import Head, Version


class Document(SpaceRecord, Head):
    """Reference content in an agent's or a team's library, known by its source."""

    space = space_key(db_index=False)
    source = PersonalName(_("source"))

    class Meta:
        verbose_name = _("document")
        verbose_name_plural = _("documents")
        constraints = [models.UniqueConstraint(fields=["space", "source"], name="one_document_per_source")]

    def __str__(self) -> str:
        return self.source


class DocumentVersion(SpaceRecord, Version):
    class Format(models.TextChoices):
        TEXT = "text", _("Text")
        MARKDOWN = "markdown", _("Markdown")
        HTML = "html", _("HTML")
        PDF = "pdf", _("PDF")

    head = models.ForeignKey(Document, models.CASCADE, related_name="versions")
    title = PersonalText(_("title"))
    format = models.CharField(_("format"), max_length=16, choices=Format)
    text = PersonalText(_("text"))
    scene = models.CharField(_("scene"), max_length=64, blank=True)
    expires_at = models.DateTimeField(_("expires"), null=True, blank=True)
    metadata = PersonalJSON(null=True)

    content_fields = ("title", "format", "text", "scene", "expires_at", "metadata")
    not_personal = ("scene",)

    class Meta(Version.Meta):
        abstract = False

    def __str__(self) -> str:
        return self.title


class Chunk(SpaceRecord):
    version = models.ForeignKey(DocumentVersion, models.CASCADE, related_name="chunks")
    position = models.PositiveIntegerField()
    text = PersonalText()
