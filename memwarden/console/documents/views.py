"""The agents' and teams' libraries."""

from collections.abc import Sequence
from typing import Any
from uuid import UUID

from django import forms
from django.conf import settings
from django.contrib.admin import display
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponseBase, HttpResponseRedirect
from django.urls import reverse, reverse_lazy
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from foundation.access.actors import REVIEWERS
from foundation.errors import TooLarge
from foundation.tenants.models import Agent, Team
from memory_core.documents.library import live_documents, put_document, remove_document
from memory_core.documents.models import Chunk, Document, DocumentVersion
from memory_core.documents.reading import format_of
from memwarden.console.shell.access import actor_of
from memwarden.console.shell.forms import Form, Narrowing
from memwarden.console.shell.lists import ReadOnlyList
from memwarden.console.shell.markup import badge, moment, page_of
from memwarden.console.shell.pages import Action, ConsoleView, Crumb, FormPage, Page

LIBRARY: Any = reverse_lazy("admin:documents_documentversion_changelist")


def _reader(owner: Agent | Team | None) -> str:
    return (gettext("Team %s") if isinstance(owner, Team) else gettext("Agent %s")) % owner


class Library(ReadOnlyList):
    title = _("Documents")
    intro = _("Reference content that agents search and cite.")
    empty_text = _("The library is empty.")
    list_display = ("name", "source", "read_by", "format", "number", "expiry", "created_at")
    list_filter = ("space__agent", "space__team", "format")
    search_fields = ("title", "head__source")
    buttons = [(_("Upload"), "admin:upload_document", REVIEWERS)]

    def get_queryset(self, request: HttpRequest) -> QuerySet[DocumentVersion]:
        return live_documents(actor_of(request)).defer("text")

    def link(self, row: DocumentVersion) -> str:
        return page_of(Document, row.head_id)

    @display(description=_("title"))
    def name(self, version: DocumentVersion) -> str:
        return version.title

    @display(description=_("source"))
    def source(self, version: DocumentVersion) -> str:
        return version.head.source

    @display(description=_("read by"))
    def read_by(self, version: DocumentVersion) -> str:
        return _reader(version.space.agent or version.space.team)

    @display(description=_("expires"), ordering="expires_at")
    def expiry(self, version: DocumentVersion) -> str:
        is_over = version.expires_at and version.expires_at <= timezone.now()
        return badge(_("Expired"), "warn") if is_over else moment(version.expires_at)


class VersionForm(Form):
    file = forms.FileField(
        label=_("File"),
        max_length=600,
        help_text=_("Text, Markdown, HTML or PDF."),
        widget=forms.FileInput({"accept": ".txt,.md,.markdown,.html,.htm,.pdf"}),
    )
    title = forms.CharField(label=_("Title"), required=False, max_length=256)
    scene = forms.CharField(
        label=_("Scene"),
        required=False,
        max_length=64,
        help_text=_("If given, it is served in that scene only."),
    )
    expires_at = forms.DateTimeField(label=_("Expires"), required=False)


class DocumentForm(VersionForm):
    owner = forms.ChoiceField(label=_("Read by"), choices=lambda: [(o.id, _reader(o)) for o in _owners()])
    field_order = ["file", "owner"]


def _owners() -> list[Agent | Team]:
    return [*Agent.objects.order_by("slug"), *Team.objects.order_by("slug")]


class Upload(FormPage):
    roles = REVIEWERS
    title: Any = _("Upload a document")
    submit_label = _("Upload")
    intro = _("A file with the name of one that is already there becomes its next version.")
    crumbs: Sequence[Crumb] = [(_("Documents"), LIBRARY)]
    form_class: type[VersionForm] = DocumentForm

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        [owner] = [owner for owner in _owners() if str(owner.id) == data["owner"]]
        return self.store(owner, data["file"].name, data)

    def store(self, owner: Any, source: str, data: dict[str, Any]) -> HttpResponseBase:
        file, most = data["file"], settings.DATA_UPLOAD_MAX_MEMORY_SIZE
        if file.size > most:
            raise TooLarge(gettext("A file may have %d MB at most.") % (most // 2**20), field="file")
        details = {name: data[name] for name in ("title", "scene", "expires_at")}
        version = put_document(
            self.actor, owner, source=source, content=file.read(), format=format_of(file.name), **details
        )
        notice = gettext("Version %d is being served.") % version.number
        return self.done(notice, page_of(Document, version.head_id))


class UploadVersion(Upload):
    title = _("Upload a new version")
    intro = _("It replaces the one being served at once.")
    form_class = VersionForm

    def load(self, document_id: UUID) -> None:
        self.live = live_documents(self.actor).defer("text").get(head=document_id)
        self.crumbs = [*Upload.crumbs, (self.live.title, page_of(Document, document_id))]

    def form_arguments(self) -> dict[str, Any]:
        return {"initial": vars(self.live)}

    def perform(self, data: dict[str, Any]) -> HttpResponseBase:
        return self.store(self.live.space.agent or self.live.space.team, self.live.head.source, data)


class Which(Narrowing):
    version = forms.IntegerField(label=_("Version"), required=False, min_value=1)


class DocumentPage(Page):
    template_name = "console/documents/document.html"
    crumbs = [(_("Documents"), LIBRARY)]

    def load(self, document_id: UUID) -> None:
        self.document = Document.objects.get(id=document_id)
        self.version = self.document.version(
            Which(self.request.GET).chosen("version") or self.document.latest
        )
        self.title = self.version.title

    def context(self) -> dict[str, Any]:
        document, version = self.document, self.version
        return {
            "document": document,
            "version": version,
            "read_by": _reader(document.space.agent or document.space.team),
            "changes": version.changes_from(document.version(version.number - 1))
            if version.number > 1
            else {},
            "versions": document.versions.select_related("author").defer("text").order_by("-number")[:50],
        }


class Remove(Action):
    def load(self, document_id: UUID) -> None:
        self.document = Document.objects.get(id=document_id)

    def perform(self) -> HttpResponseBase:
        remove_document(self.actor, self.document)
        return self.done(_("The document is removed."), LIBRARY)


class ChunkInItsDocument(ConsoleView):
    def get(self, request: HttpRequest, chunk_id: UUID) -> HttpResponseBase:
        document_id, number = Chunk.objects.values_list("version__head", "version__number").get(id=chunk_id)
        return HttpResponseRedirect(reverse("admin:document", args=[document_id], query={"version": number}))
